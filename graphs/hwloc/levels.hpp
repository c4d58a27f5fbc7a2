// hwloc's levels: the objects of one type that stand side by side across the machine.
#pragma once

#include "graphs/hwloc/object.hpp"

namespace canopy::hwloc {

// Puts children in the order of their CPUs, numbers the objects of each level, and drops each level
// of groups or caches that only repeats the one above or below it. Throws InputError.
void settle_levels(Object& machine);

}  // namespace canopy::hwloc
