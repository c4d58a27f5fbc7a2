// The top of the rules: the three tries, and then the last resort. docs/matching.md states the
// rules in words.
#pragma once

#include "match/rules/finder.hpp"

namespace canopy {

// The placement from the first try that succeeds, in the window of `availability`.
std::optional<Placement> run_tries(Search& search, const Availability& availability,
                                   CandidateFinder& finder, const CompiledResources& resources);

// For when nothing was placed. Throws SearchTooLong if a try that might have succeeded gave up.
void throw_if_unsure(const Search& search);

// Whether the hosts at or beneath `scope` can give that many slots on any try.
bool can_give_slots(Search& search, const Availability& availability, CandidateFinder& finder,
                    const Entry& slot, TreePosition scope, Amount slots);

}  // namespace canopy
