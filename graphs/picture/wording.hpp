// The words that the picture and the outline share. All of them are printable and short.
#pragma once

#include <string>
#include <string_view>

#include "graphs/picture/view.hpp"

namespace canopy::picture {

std::string_view state_name(State state);

// "node[0-3,7,...]" for a long list.
std::string shortened(std::string_view list, std::size_t width = 32);
// "640,000" or "0.5".
std::string amount_text(Amount amount, Amount scale = 1);
// "core" or "memory GB".
std::string measure_text(const Measure& measure);
// "job 3", "jobs 1-2, later 7" or "212 jobs, later 7,9". Empty if there are none.
std::string jobs_text(const Jobs& jobs);
// "a100, partition=gpu".
std::string properties_text(const Properties& properties);

}  // namespace canopy::picture
