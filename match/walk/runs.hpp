// Under a policy that ranks by runs, a candidate's rank depends on the keys of all others. Those
// are remembered for each subtree, so that only the subtrees that have changed are searched again.
#pragma once

#include "match/walk/pruner.hpp"

namespace canopy {

// Tells the ranker the keys of all candidates of a top entry, and leaves none in Attempt::found.
// Returns false, and does nothing, if they cannot be remembered.
bool note_all_keys(Attempt& attempt, Pruner& pruner, const CandidateQuery& query);

}  // namespace canopy
