// Adds up what an index says of single vertices, to the times at which a whole job may start.
#pragma once

#include <vector>

#include "match/request/spanning.hpp"

namespace canopy {

// These members of a block may be free for a job that starts in this range.
struct Offer {
  Window starts;
  Amount weight;  // the most that they give together
  Mask members;
  BlockId block;
};

// The ranges of start times, rising, at which the offers reach the need.
std::vector<Window> starts_with_enough(std::vector<Offer> offers, Amount need);
// Those at which one rack or switch has its share of a job that may span only so many. The offers
// must be of vertices that hold no vertex of that level.
std::vector<Window> starts_within_span(const Tree& tree, std::span<const Offer> offers, Amount need,
                                       const Spanning& spanning);

}  // namespace canopy
