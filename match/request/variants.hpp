// Xor-slots, of which a job uses exactly one in each list.
#pragma once

#include <vector>

#include "match/jobspec.hpp"

namespace canopy {

using JobspecEntries = std::vector<JobspecEntry>;

// The resources for each way of choosing, with the chosen xor-slots as plain slots. Throws
// InputError if there are too many ways.
std::vector<JobspecEntries> expand_xor_slots(const Jobspec& jobspec);

// Nested ones included.
Amount count_entries(const JobspecEntries& list);

}  // namespace canopy
