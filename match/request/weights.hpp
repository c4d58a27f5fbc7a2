// Brings an entry's count and the sizes of the machine's pools to one unit.
#pragma once

#include "match/jobspec.hpp"
#include "match/request/entry.hpp"

namespace canopy {

// Sets the entry's count and weights, given its type. Throws InputError, with the cause alone, if
// the units do not convert or a decimal count is asked of pools that cannot be divided.
void weigh(Entry& entry, const JobspecEntry& written, const Tree& tree);

}  // namespace canopy
