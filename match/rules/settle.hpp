// To settle entries is to pick vertices and slots that meet all their counts. There is one way for
// each kind of request, and each returns nothing if a count cannot be met.
#pragma once

#include "match/rules/attempt.hpp"

namespace canopy {

// lists.cpp: sibling entries, beneath a scope that is `nowhere` for the top of a request.
// `only_counts` is as in CandidateQuery.
std::optional<Picks> settle_list(Attempt& attempt, const EntryList& list, TreePosition scope,
                                 bool only_counts);

// tasks.cpp: the one top entry of a request whose nodes the policy chooses itself.
std::optional<Picks> settle_task(Attempt& attempt, const Entry& task);

// totals.cpp: a number of nodes that together have so many cores, GPUs and memory.
std::optional<Picks> settle_totals(Attempt& attempt, const Variant& variant);

// placement.cpp: all that a job with these picks holds and shares, or nothing if it holds nothing.
std::optional<Placement> make_placement(const Attempt& attempt, Picks picks);

}  // namespace canopy
