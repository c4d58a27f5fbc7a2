// The text formats: one line a vertex, indented by its depth.
#pragma once

#include <string>

#include "graphs/writers.hpp"

namespace canopy {

void write_simple(const Listing& listing, std::string& out);
void write_pretty_simple(const Listing& listing, std::string& out);

}  // namespace canopy
