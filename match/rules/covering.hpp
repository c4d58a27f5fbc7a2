// Which nodes give a job its totals of cores, GPUs and memory, and how much each gives.
#pragma once

#include <span>
#include <vector>

#include "match/request/entry.hpp"

namespace canopy {

using Amounts = boost::container::small_vector<Amount, 4>;  // one for each type of resource

// What the entries of Variant::totals ask for, in their own counts.
Amounts totals_of(std::span<const Entry> entries);
// Of so many of the amounts, which it reorders.
Amount sum_of_largest(std::span<Amount> amounts, Amount count);

// The rising positions of `count` supplies that together reach the totals, or none.
std::vector<std::size_t> cover(std::span<const Amounts> supplies, const Amounts& totals,
                               Amount count);

// False only if there are none. The other also gives up where they are too hard to find.
bool may_cover(std::span<const Amounts> supplies, const Amounts& totals, Amount count);

// The most even parts of `total` that the supplies allow. The first get what does not divide.
Amounts share_evenly(const Amounts& supplies, Amount total);

}  // namespace canopy
