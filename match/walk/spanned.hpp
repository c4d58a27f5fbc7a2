// The search for a job that packs, spreads or limits its span. It chooses regions by their
// supplies, and finds candidates only in those.
#pragma once

#include "match/walk/pruner.hpp"

namespace canopy {

// Leaves in Attempt::found those of the entry's candidates that arrange_for_span() can choose.
// Returns false, and does nothing, if the supplies of the regions cannot be remembered.
bool find_spanned(Attempt& attempt, Pruner& pruner, const CandidateQuery& query);

}  // namespace canopy
