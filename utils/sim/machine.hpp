// The machine of a run, as a graph: from a file of resource-query, from a list of nodes, from a
// number of processors, or from elastic blocks.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "graphs/slurm/site.hpp"
#include "utils/sim/named_places.hpp"
#include "utils/sim/simulate.hpp"

namespace canopy::sim {

// What a job that asks for nothing takes, so that it still has a node.
inline constexpr std::string_view foothold_type = "foothold";

struct Machine {
  Graph graph;
  std::string file;  // for messages
  // In node order, if the machine is a list of nodes or a pool. Their sizes in the graph are
  // rounded up to whole CPUs and GPUs.
  std::vector<NodeRecord> records;
  std::vector<CapacityChange> changes;
  bool is_pool = false;
  bool has_unbounded_memory = false;  // on some nodes, while others have a figure
  std::vector<std::string> unused_node_columns, unused_capacity_columns;
  std::optional<SlurmSite> site;  // if the file is a slurm.conf; its vertices are those of `graph`
  // Only for maintenance. It also knows the nodes that a replay leaves out.
  std::optional<NamedPlaces> places;
};

// From a list of nodes, whose cores, GPUs and memory are divisible. Throws InputError.
Machine machine_of_nodes(const Input& input, bool pools_gpus = false);

// Throws InputError, also for options that do not suit this machine.
Machine load_machine(const Options& options, const JobLog& log);

// Further nodes under the root of the graph, each with the id given and that many workers.
Graft graft_of_blocks(const Graph& graph, std::span<const std::uint32_t> ids,
                      const BlockOptions& options);

}  // namespace canopy::sim
