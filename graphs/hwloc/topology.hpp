// hwloc XML of formats 1 to 3, read into the tree that hwloc 2 shows of it. libhwloc is not used:
// it crashes on some damaged files, and cannot read a format newer than itself.
#pragma once

#include "graphs/hwloc/object.hpp"
#include "graphs/xml.hpp"

namespace canopy::hwloc {

// 1, 2 or 3. Throws InputError for any other.
int format_of(const XmlFile& xml);

// The Machine object, without the CPUs and NUMA nodes that the file marks as not allowed, and with
// only those groups and caches that add structure. Throws InputError.
Object read_topology(const XmlFile& xml);

}  // namespace canopy::hwloc
