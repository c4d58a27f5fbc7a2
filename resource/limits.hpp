// The sizes past which input is refused. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace canopy::limits {

inline constexpr std::size_t vertices = 100'000'000;
inline constexpr std::size_t inner_vertices = 50'000'000;
// Routes beyond the first to vertices with several parents, and to all beneath them.
inline constexpr std::size_t alias_positions = 10'000'000;
inline constexpr std::size_t edges = 200'000'000;        // in one subsystem
inline constexpr std::size_t associations = 20'000'000;  // links in a GRUG recipe
inline constexpr std::size_t subsystems = 64;
inline constexpr std::size_t machine_depth = 256;
inline constexpr std::size_t resource_types = 4096;
inline constexpr std::size_t machine_xml_bytes = 16 << 20;  // a GRUG recipe or an hwloc file
inline constexpr std::size_t slurm_list_bytes = 1 << 20;
inline constexpr std::size_t slurm_value_bytes = 4096;
// These four are for all the files of one Slurm site together.
inline constexpr std::size_t slurm_bytes = 8 << 20;
inline constexpr std::size_t slurm_files = 1000;
inline constexpr std::size_t slurm_nodes = 200'000;
inline constexpr std::size_t slurm_mentions = 2'000'000;  // of nodes, in lists or by a feature

// A pipe or a device does not tell its size, so it is in memory before it can be refused.
inline constexpr std::size_t stream_bytes = 256 << 20;
// yaml-cpp can take 240 bytes of memory for each byte that it reads.
inline constexpr std::size_t yaml_bytes = 2 << 20;
// All that the aliases of one YAML document stand for, were it written out.
inline constexpr std::size_t alias_bytes = 4 << 20;
inline constexpr std::size_t document_values = 2'000'000;
inline constexpr std::size_t document_depth = 400;
inline constexpr std::size_t hosts = 10'000'000;  // in one hostlist
inline constexpr std::size_t host_name_bytes = 255;

inline constexpr std::size_t jobspec_bytes = 4 << 20;
inline constexpr std::size_t shape_bytes = 64 << 10;
inline constexpr std::size_t jobspec_entries = 1000;
inline constexpr std::size_t jobspec_depth = 64;
inline constexpr std::size_t xor_variants = 1000;
inline constexpr std::size_t variant_entries = 50'000;  // over all variants of one jobspec
// Those entries times the machine's subtree classes. A request of a few entries always passes.
inline constexpr std::size_t entries_times_classes = 5'000'000;
inline constexpr std::size_t few_entries = 20;
// Cut from divisible pools, for a count that has no end.
inline constexpr std::size_t slots_on_a_host = 1'000'000;
inline constexpr std::size_t parts_in_a_search = 4'000'000;  // over all hosts
// Visits to vertices in one try, while the ranges in its slots are capped. A large machine has
// more.
inline constexpr std::size_t cap_visits = 20'000'000;
inline constexpr std::size_t cap_visits_per_vertex = 200;
// Steps in the search for the best mix of an or-slot's shapes on one host.
inline constexpr std::size_t or_slot_steps = 5'000'000;
// Steps in one try to assign vertices to siblings that compete for them. A large machine has more.
inline constexpr std::size_t assignment_steps = 30'000'000;
inline constexpr std::size_t assignment_steps_per_vertex = 200;
// Steps in one search for nodes that have a job's totals between them.
inline constexpr std::size_t covering_steps = 5'000'000;
inline constexpr std::size_t constraint_terms = 1000;
inline constexpr std::size_t find_words = 1000;  // terms, joining words and parentheses

inline constexpr std::size_t command_bytes = 4 << 20;
inline constexpr std::size_t machine_bytes = std::size_t{16} << 30;  // also a set to book or free

// A message from a Flux broker, which may hold the graph of a whole instance.
inline constexpr std::size_t flux_frame_bytes = 1 << 30;

// One object of a Kubernetes API server, or one reply that is no list.
inline constexpr std::size_t kube_object_bytes = 16 << 20;
inline constexpr std::size_t kube_nodes = 50'000;
inline constexpr std::size_t kube_resources = 1000;  // names of resources, over all nodes
inline constexpr std::size_t kube_levels = 8;        // topology labels in the graph

// The simulator's job logs, node lists and capacity files.
inline constexpr std::size_t log_line_bytes = 4 << 20;
inline constexpr std::size_t log_lines = 50'000'000;
inline constexpr std::size_t log_records = 10'000'000;
inline constexpr std::size_t slurm_associations = 1'000'000;
inline constexpr std::size_t node_windows = 1'000'000;  // of maintenance, counted for each node
inline constexpr std::size_t log_count = 100'000'000;   // of CPUs, GPUs or instances, in one record
inline constexpr std::size_t log_mebibytes = 10'000'000'000;
inline constexpr std::size_t listed_gpus = 2'000'000;  // in a node list, each a vertex of its own
inline constexpr std::size_t gang_instances = 100'000;
inline constexpr std::size_t job_components = 128;  // of a heterogeneous job
inline constexpr std::size_t job_layouts = 256;     // that are tried for one job of a Slurm log
inline constexpr std::size_t elastic_blocks = 100'000;
inline constexpr std::size_t sweep_runs = 10'000;

}  // namespace canopy::limits
