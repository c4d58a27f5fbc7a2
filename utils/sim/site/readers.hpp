// The files that say how a site is run. Each call adds to the site, and throws InputError with the
// file and the line.
#pragma once

#include "utils/sim/site/site.hpp"

namespace canopy::sim {

void read_slurm_policies(const SlurmSite& slurm, Site& site);
// These two take the output of `sacctmgr -P`.
void read_associations(const Input& input, Site& site);
void read_qos(const Input& input, Site& site);
void read_maintenance(const Input& input, const JobLog& log, const Machine& machine, Site& site);

// Of the nodes at or beneath the vertex. A core counts for its size.
JobSize size_beneath(const Graph& graph, VertexId top);

}  // namespace canopy::sim
