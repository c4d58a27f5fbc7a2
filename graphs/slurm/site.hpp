// A Slurm site: its machine, and the settings that say how Slurm hands that machine to jobs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "resource/error.hpp"
#include "resource/graph.hpp"

namespace canopy {

// What SelectType and SelectTypeParameters come to. The defaults are Slurm's since 23.11.
struct SlurmAllocation {
  // The least that a job holds.
  enum class Unit { core, socket, node } unit = Unit::core;
  // If it is not, a job needs nodes that have its memory, but uses none of it up.
  bool is_memory_consumable = true;

  friend bool operator==(const SlurmAllocation&, const SlurmAllocation&) = default;
};

// A setting that says nothing of the machine, as it is written. Only the simulator reads these.
struct SlurmPolicy {
  std::string key, value, file;
  std::size_t line;
};

struct SlurmPartition {
  std::string name;             // also a property of its nodes
  std::vector<VertexId> nodes;  // in the order of the graph
  bool is_default = false;      // at most one is
  bool is_up = true;            // in any other State, no new job runs in it
  // The site's, after the partition's own SelectTypeParameters and OverSubscribe=EXCLUSIVE.
  SlurmAllocation allocation;
  std::vector<SlurmPolicy> policies;  // with those of DEFAULT lines
};

struct SlurmNode {
  VertexId vertex;
  // How many of the CPUs that Slurm counts make one `core`: more than 1 where they are threads.
  std::int64_t cpus_per_core = 1;
  // How many units of gres/shard or gres/mps make one divisible `gpu`, or 0 if the node has none.
  // Where its GPUs differ, it is the largest number.
  std::int64_t shards_per_gpu = 0, mps_per_gpu = 0;
  // They are properties too, but there a feature cannot be told from a partition of the same name.
  std::vector<std::string> features;
};

struct SlurmSite {
  Graph graph;
  SlurmAllocation allocation;
  std::vector<SlurmPartition> partitions;  // in the order defined
  std::vector<SlurmNode> nodes;            // by rank
  std::vector<SlurmPolicy> policies;
};

// Reads what read_slurm reads. Throws InputError.
SlurmSite read_slurm_site(Source source);

}  // namespace canopy
