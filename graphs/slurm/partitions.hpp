// The lines of slurm.conf that pick nodes: NodeSet, DownNodes and PartitionName.
#pragma once

#include "graphs/slurm/network.hpp"
#include "graphs/slurm/options.hpp"

namespace canopy::slurm {

struct Partitions {
  std::vector<SlurmPartition> all;  // without their nodes, which have no vertices yet
  std::vector<Setting> topologies;  // that some of them name
};

// Tells each node its partitions, and whether it is down. Throws InputError.
Partitions read_partitions(const ConfigLines& lines, const SiteOptions& options,
                           const Network& network, Nodes& nodes);

}  // namespace canopy::slurm
