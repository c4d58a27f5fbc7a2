// Finds candidates in the policy's order, so that the search ends with the last one needed.
#pragma once

#include "match/walk/pruner.hpp"

namespace canopy {

// Leaves in Attempt::found the best candidates beneath the scope, as many as meet the quota.
void find_best_first(Attempt& attempt, Pruner& pruner, PruneCache& cache,
                     const CandidateQuery& query, TreePosition scope);

}  // namespace canopy
