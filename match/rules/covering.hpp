// Which nodes give a job its totals of cores, GPUs and memory, and how much each gives.
#pragma once

#include <span>
#include <vector>

#include "planner/time.hpp"

namespace canopy {

using Amounts = std::vector<Amount>;  // one for each type of resource

// The rising positions of `count` supplies that together reach the totals, or none.
std::vector<std::size_t> cover(std::span<const Amounts> supplies, const Amounts& totals,
                               Amount count);

// The most even parts of `total` that the supplies allow. The first get what does not divide.
Amounts share_evenly(const Amounts& supplies, Amount total);

}  // namespace canopy
