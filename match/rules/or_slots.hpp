// How a host mixes the shapes of an or-slot.
#pragma once

#include <span>
#include <vector>

#include "match/rules/candidate.hpp"

namespace canopy {

// How many slots of each shape make the most slots that the supplies cover, with earlier shapes
// preferred. `supplies` follows the slot's list. Throws SearchTooLong if the search passes its
// limit.
std::vector<Amount> longest_mix(const Entry& slot, std::span<const Amount> supplies);

}  // namespace canopy
