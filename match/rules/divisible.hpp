// Which divisible pools an amount comes from. A candidate's weight is the room left in it.
#pragma once

#include "match/rules/ranker.hpp"

namespace canopy {

struct Draw {
  std::size_t candidate;
  Amount weight;
};

// The candidates are in the policy's order. The result is empty if the amount cannot be drawn.
std::vector<Draw> draw_parts(const Ranker& ranker, const Entry& entry,
                             std::span<const Candidate> candidates, Amount amount);

// The largest weight, up to `cap`, that the entry's count allows and that can be drawn.
std::optional<Amount> largest_drawable(const Tree& tree, const Entry& entry,
                                       std::span<const Candidate> candidates, Amount cap);

}  // namespace canopy
