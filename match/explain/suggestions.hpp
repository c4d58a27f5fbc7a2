// The nearest requests that fit now. Each has been matched, so none is a guess.
#pragma once

#include "match/explain/explanation.hpp"

namespace canopy {

// For a request that does not fit now: each one count, or the duration, cut as little as will do.
// If no one cut will, then several together.
std::vector<Suggestion> suggest(const Ledger& ledger, Matcher& matcher, const Request& request,
                                const Census& census);

}  // namespace canopy
