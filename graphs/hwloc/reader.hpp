// hwloc XML: one node, as `lstopo` describes it, beneath a cluster.
#pragma once

#include "graphs/readers.hpp"

namespace canopy {

Graph read_hwloc(Source source, const ReadOptions& options);

}  // namespace canopy
