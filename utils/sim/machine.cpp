#include "utils/sim/machine.hpp"

#include <fmt/core.h>

#include "graphs/readers.hpp"
#include "match/request/entry.hpp"
#include "resource/error.hpp"
#include "resource/graft_builder.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "utils/sim/slurm/replay_site.hpp"

namespace canopy::sim {
namespace {

// More than any node's jobs take, and little enough that the totals of a machine do not overflow.
constexpr Amount unbounded = Amount{1} << 32;

class Assembly {
 public:
  // New vertices get uniq_ids from `next_uniq_id` on.
  explicit Assembly(GraphBuilder& builder, std::size_t next_uniq_id = 0)
      : builder_(builder),
        subsystem_(builder.subsystem(containment)),
        next_uniq_id_(next_uniq_id) {}

  // Without a parent it is the root.
  VertexId add(VertexId parent, std::string_view type, std::int64_t id, std::int64_t rank) {
    return add(parent, {builder_.type(type), std::string(type)}, id, rank);
  }

  void add_pools(VertexId node, std::string_view type, Amount count, Amount size,
                 std::string_view unit = {}) {
    if (count == 0) return;
    const Kind kind{builder_.type(type), std::string(type), size, std::string(unit), true};
    for (Amount id = 0; id < count; ++id) add(node, kind, id, builder_.vertices().rank(node));
  }

  VertexId add_node(VertexId parent, std::int64_t id, std::string_view name,
                    const Properties& properties) {
    const VertexId node = add(parent, "node", id, id);
    builder_.set_name(node, name);
    if (!properties.empty()) builder_.set_properties(node, properties);
    return node;
  }

 private:
  VertexId add(VertexId parent, const Kind& kind, std::int64_t id, std::int64_t rank) {
    const VertexId vertex = builder_.add_vertex(builder_.kind(kind), id, rank);
    builder_.set_uniq_id(vertex, next_uniq_id_++);
    if (parent == no_vertex)
      builder_.set_root(subsystem_, vertex);
    else
      builder_.add_edge(subsystem_, parent, vertex);
    return vertex;
  }

  GraphBuilder& builder_;
  SubsystemId subsystem_;
  std::size_t next_uniq_id_;
};

Properties properties_of(const NodeRecord& node) {
  Properties properties;
  if (!node.gpu_type.empty()) properties[node.gpu_type] = "";
  const auto add = [&](const char* key, const auto& value) {
    if (value) properties[key] = fmt::format("{}", *value);
  };
  add("min_mhz", node.min_mhz);
  add("max_mhz", node.max_mhz);
  add("start_mhz", node.start_mhz);
  add("idle_watts", node.idle_watts);
  add("max_watts", node.max_watts);
  return properties;
}

// A lone node needs no cluster above it.
Graph graph_of(std::span<const NodeRecord> records, bool pools_gpus) {
  GraphBuilder builder;
  Assembly assembly(builder);
  const VertexId root = records.size() == 1 ? no_vertex : assembly.add(no_vertex, "cluster", 0, -1);
  std::int64_t id = 0;
  for (const NodeRecord& record : records) {
    const VertexId node = assembly.add_node(root, id++, record.name, properties_of(record));
    const Amount gpus = divide_up(record.gpus, hundredths_in_one);
    assembly.add_pools(node, "core", 1, divide_up(record.cpus, hundredths_in_one));
    assembly.add_pools(node, "gpu", pools_gpus ? std::min<Amount>(gpus, 1) : gpus,
                       pools_gpus ? gpus : 1);
    assembly.add_pools(node, "memory", record.memory ? 1 : 0, record.memory.value_or(0), "MiB");
  }
  return std::move(builder).build();
}

void require_few_devices(const std::string& file, std::span<const NodeRecord> records) {
  Amount devices = 0;
  for (const NodeRecord& record : records)
    if ((devices += record.gpus / hundredths_in_one) > Amount{limits::listed_gpus})
      throw InputError(
          file, record.line,
          fmt::format("more than {} GPUs need gpu_shares pooled", limits::listed_gpus));
}

Machine slurm_machine(const std::string& file, SlurmSite site, const JobLog& log,
                      bool names_places) try {
  std::optional<NamedPlaces> places;
  if (names_places) places.emplace(site.graph, SubsystemId{0});
  site = slurm::site_for_replay(std::move(site), log);
  return {.graph = site.graph, .file = file, .site = site, .places = std::move(places)};
} catch (const InputError& error) {
  throw InputError(file, error.what());
}

Machine read_machine(const Options& options, const JobLog& log) {
  if (options.blocks) return {graph_of({}, false), "the blocks"};
  const std::string& file = options.machine;
  const bool pools_gpus = options.gpu_shares == "pooled";
  if (file.empty()) {
    const auto processors = options.processors ? options.processors : log.processors;
    if (!processors)
      throw InputError(log.file, "the log does not give a machine; add --machine or --processors");
    std::vector<NodeRecord> pool{{"pool", *processors * hundredths_in_one}};
    return {.graph = graph_of(pool, true), .file = "the pool", .records = pool, .is_pool = true};
  }
  const Input input = options.input(file);
  if (is_node_list(file)) return machine_of_nodes(input, pools_gpus);
  if (pools_gpus || !options.capacity.empty())
    throw InputError(file, fmt::format("{} needs a list of nodes as the machine, whose CPUs and "
                                       "GPUs can be divided at will",
                                       pools_gpus ? "gpu_shares pooled" : "capacity"));
  const std::string text = input.text ? *input.text : read_file(file, limits::machine_bytes);
  const Reader& reader = reader_for_file(file);
  if (reader.name == "slurm")
    return slurm_machine(file, read_slurm_site({file, text}), log, !options.maintenance.empty());
  Graph graph = reader.read({file, text}, {});
  if (!graph.find_subsystem(containment) || !graph.find_type("node"))
    throw InputError(file, "the simulator needs a machine with nodes in its containment subsystem");
  return {std::move(graph), file};
}

bool has_beneath(const Graph& graph, VertexId top, TypeId type) {
  return std::ranges::any_of(graph.children(SubsystemId{0}, top), [&](VertexId child) {
    return graph.type(child) == type || has_beneath(graph, child, type);
  });
}

// Gives a pool that never runs out to each node that has none of the type. Returns whether any did.
bool add_unbounded(Graph& graph, std::string_view type, std::string_view unit) {
  const TypeId node = *graph.find_type("node"), wanted = graph.type_or_none(type);
  std::vector<VertexId> lacking;
  for (std::uint32_t i = 0; i < graph.vertex_count(); ++i)
    if (graph.type(VertexId(i)) == node && !has_beneath(graph, VertexId(i), wanted))
      lacking.push_back(VertexId(i));
  if (lacking.empty()) return false;
  GraphBuilder builder(graph);
  Assembly assembly(builder, graph.vertex_count());
  for (const VertexId vertex : lacking) assembly.add_pools(vertex, type, 1, unbounded, unit);
  graph = std::move(builder).build();
  return true;
}

}  // namespace

Machine machine_of_nodes(const Input& input, bool pools_gpus) {
  auto [records, unused] = read_nodes(input);
  if (!pools_gpus) require_few_devices(input.path, records);
  Graph graph = graph_of(records, pools_gpus);
  return {.graph = std::move(graph),
          .file = input.path,
          .records = std::move(records),
          .unused_node_columns = std::move(unused)};
}

Machine load_machine(const Options& options, const JobLog& log) {
  Machine machine = read_machine(options, log);
  if (options.blocks) return machine;
  if (!options.maintenance.empty() && !machine.places)
    machine.places.emplace(machine.graph, *machine.graph.find_subsystem(containment));
  if (!options.capacity.empty()) {
    auto [changes, unused] = read_capacity(options.input(options.capacity), machine.records);
    machine.changes = std::move(changes);
    machine.unused_capacity_columns = std::move(unused);
  }

  const auto asks_for_memory = [](const Demand& demand) { return demand.memory > 0; };
  if (machine.graph.find_type("memory") && std::ranges::any_of(log.demands, asks_for_memory))
    machine.has_unbounded_memory = add_unbounded(machine.graph, "memory", "MiB");
  const auto needs_foothold = [](const Demand& demand) {
    return !demand.jobspec && demand.cpus == 0 && demand.gpus == 0;
  };
  if (std::ranges::any_of(log.demands, needs_foothold))
    add_unbounded(machine.graph, foothold_type, "");
  return machine;
}

Graft graft_of_blocks(const Graph& graph, std::span<const std::uint32_t> ids,
                      const BlockOptions& options) {
  GraftBuilder builder(graph);
  Assembly assembly(builder, graph.vertex_count());
  const VertexId root = builder.stand_in(graph.root(SubsystemId{0}));
  for (const std::uint32_t id : ids) {
    const std::string number = std::to_string(options.first_block_id + id);
    const VertexId node = assembly.add_node(root, id, "b" + number, {{"block", number}});
    assembly.add_pools(node, "core", 1, options.workers_per_block);
  }
  return std::move(builder).build();
}

}  // namespace canopy::sim
