// Slots. A host cuts what lies beneath it into as many slots as that makes, each with one bundle of
// every entry in the slot. Those are then the candidates of the slot entry.
#pragma once

#include "match/rules/bundles.hpp"
#include "match/rules/finder.hpp"

namespace canopy {

// Adds the host's slots to the candidates of the query's entry.
void offer_slots(Attempt& attempt, const CandidateQuery& query, TreePosition host);

// The same from candidates that are at hand: a list for each entry in the slot. `caps` is as in
// CandidateQuery. With `lists_overlap`, one vertex may be in several lists or beneath another.
void cut_slots(Attempt& attempt, const Entry& slot, TreePosition host,
               std::span<CandidateList> lists, std::span<const Amount> caps, bool lists_overlap);

// Finds the slots that the hosts in the scope offer if the ranges in the slot are capped at the
// largest counts that still give `slots` of them. Returns false if no counts do.
bool find_capped_slots(Attempt& attempt, const CandidateQuery& query, TreePosition scope,
                       Amount slots);

}  // namespace canopy
