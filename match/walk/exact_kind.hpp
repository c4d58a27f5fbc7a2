// Entries with one signature have candidates in the same places. Those of one exact kind have the
// very same candidates, with the same weights and keys, so they can share a SubtreeMemo.
#pragma once

#include <optional>
#include <string>

#include "match/rules/attempt.hpp"

namespace canopy {

// What the policy's keys depend on among the job's options. It is empty as a rule.
std::string options_kind(const SearchContext& context);

// There is none if the candidates could depend on more than the bookings, the job's own claims and
// its constraint. The constraint is left to the caller.
std::optional<std::string> exact_kind(const Attempt& attempt, const CandidateQuery& query);

}  // namespace canopy
