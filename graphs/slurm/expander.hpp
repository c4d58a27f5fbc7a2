// Makes the vertices of a site.
#pragma once

#include "graphs/slurm/network.hpp"
#include "graphs/slurm/site.hpp"

namespace canopy::slurm {

// The site, in which the partitions get their nodes. The islands are marked if `confines_jobs`.
// Throws InputError, with the cause alone.
SlurmSite expand(const NodeGroup& cluster, bool confines_jobs, SlurmAllocation allocation,
                 std::vector<SlurmPartition> partitions);

}  // namespace canopy::slurm
