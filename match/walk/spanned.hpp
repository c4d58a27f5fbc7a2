// The search for a job that packs, spreads or limits its span. It chooses regions by their
// supplies, and finds candidates only in those.
#pragma once

#include "match/walk/pruner.hpp"

namespace canopy {

// Leaves in Attempt::found those of the entry's candidates that arrange_for_span() can choose.
void find_spanned(Attempt& attempt, Pruner& pruner, RegionSupplies& supplies,
                  const CandidateQuery& query);

}  // namespace canopy
