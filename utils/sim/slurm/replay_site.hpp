// A Slurm site as the jobs of a log meet it.
#pragma once

#include "graphs/slurm/site.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim::slurm {

// The site without the nodes that are in no partition that is up, unless it has no partitions at
// all. For a sacct log, two more things change in the graph:
// - A core's size is its CPUs divided by cpus_per_unit(). It is 1 unless nodes differ in threads.
// - If jobs ask for shards or MPS, each GPU that has them is the parent of a pool of them. So they
//   count exactly, and a GPU is free as a whole only while none of them is taken.
// Throws InputError, with the cause alone, if no node is left.
SlurmSite site_for_replay(SlurmSite site, const JobLog& log);

// The most CPUs that divide the CPUs of every core.
Amount cpus_per_unit(const SlurmSite& site);

inline bool is_part_of_gpu(std::string_view gres) { return gres == "shard" || gres == "mps"; }

}  // namespace canopy::sim::slurm
