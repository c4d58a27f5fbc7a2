// The third try: any assignment of distinct vertices that meets the least counts of competing
// siblings. If it passes its limit, it finds nothing and sets Search::gave_up.
#pragma once

#include "match/rules/attempt.hpp"

namespace canopy {

std::optional<Picks> assign(Attempt& attempt, std::span<const Entry> entries, TreePosition scope);

// The same for the entries inside a slot: adds up to `most` slots of the host to its candidates.
void assign_slots(Attempt& attempt, const Entry& slot, TreePosition host, Amount most);

}  // namespace canopy
