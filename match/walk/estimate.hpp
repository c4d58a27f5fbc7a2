// Bounds on what an entry can get, from counting alone. They ignore constraints and competition, so
// what they rule out stays ruled out in any longer window and after any further booking.
#pragma once

#include "match/policies/policy.hpp"
#include "match/walk/planner_availability.hpp"

namespace canopy {

// At least the weight of the entry's candidates at or beneath a position, or else at least
// `enough`. The position's ancestors are not judged.
Amount supply_at(const PlannerAvailability& availability, const Entry& entry, TreePosition position,
                 Amount enough);

// The same beneath a scope, which may be `nowhere`.
Amount supply_in(const PlannerAvailability& availability, const Entry& entry, TreePosition scope,
                 Amount enough);

// No slot that the host offers has a lower key.
Key best_slot_key(const PlannerAvailability& availability, const RankContext& job,
                  const Policy& policy, const Entry& slot, TreePosition host);

inline constexpr Key unknown_key = -worst_key;

}  // namespace canopy
