// A quick way to share many parts of a machine out among a few competing demands.
#pragma once

#include <span>
#include <vector>

#include "planner/time.hpp"

namespace canopy {

// What one part, such as a node, can do: each option gives an amount to every demand.
using Options = std::vector<std::span<const Amount>>;

struct Apportionment {
  enum class Verdict : std::uint8_t { met, impossible, unknown } verdict;
  std::vector<std::size_t> choices;  // if met: an option for each of the first parts
};

// The verdict is never unknown if each part serves one demand with one vertex, and there are no
// more than six demands.
Apportionment apportion(std::span<const Options> parts, std::vector<Amount> demands);

}  // namespace canopy
