#include "graphs/yaml/reader.hpp"

#include <unordered_map>
#include <utility>

#include "graphs/yaml/entry.hpp"

namespace canopy {
namespace {

// Makes the vertices of the entries, in tree order.
class EntryExpander {
 public:
  explicit EntryExpander(GraphBuilder& builder)
      : builder_(builder),
        subsystem_(builder.subsystem(containment)),
        counters_(builder.vertices().type_names().size()) {}

  void make_machine(const MachineEntry& root) {
    builder_.set_root(subsystem_, make_copy(root, no_vertex, outside));
  }

 private:
  // The rank of what lies in no node.
  static constexpr std::int64_t outside = -1;

  // The next ids of one type.
  struct Counter {
    std::int64_t in_machine = 0, in_node = 0;
    std::int64_t rank = outside;  // of the node that in_node counts for

    // Takes so many, and returns the first.
    std::int64_t take(std::int64_t current_rank, std::int64_t count) {
      if (current_rank == outside) return (in_machine += count) - count;
      if (std::exchange(rank, current_rank) != current_rank) in_node = 0;
      return (in_node += count) - count;
    }
  };

  struct Names {
    std::vector<std::string> all;
    std::size_t used = 0;
  };

  VertexId make_copy(const MachineEntry& entry, VertexId parent, std::int64_t rank) {
    const std::int64_t id = counters_[index_of(entry.type)].take(rank, 1);
    if (entry.is_node) rank = id;
    const VertexId vertex = builder_.add_vertex(entry.kind, id, rank);
    if (parent != no_vertex) builder_.add_edge(subsystem_, parent, vertex);
    if (entry.names.size() > 0) builder_.set_name(vertex, next_name(entry));
    if (!entry.properties.empty()) builder_.set_properties(vertex, entry.properties);
    if (entry.status == Status::down) builder_.set_status(vertex, Status::down);

    if (entry.layout) entry.layout->add_beneath(vertex, rank, builder_);
    for (const MachineEntry& child : entry.children) make_copies(child, vertex, rank);
    return vertex;
  }

  void make_copies(const MachineEntry& entry, VertexId parent, std::int64_t rank) {
    const bool differ_only_in_ids = entry.children.empty() && !entry.layout && !entry.is_node &&
                                    entry.names.size() == 0 && entry.properties.empty() &&
                                    entry.status == Status::up;
    if (!differ_only_in_ids) {
      for (std::size_t copy = 0; copy < entry.count; ++copy) make_copy(entry, parent, rank);
      return;
    }
    const std::int64_t id = counters_[index_of(entry.type)].take(rank, entry.count);
    const VertexId first = builder_.add_vertices({entry.kind, id, rank}, entry.count);
    builder_.add_edges(subsystem_, parent, first, entry.count);
  }

  std::string next_name(const MachineEntry& entry) {
    auto& [names, used] = names_[&entry];
    if (used == 0) names = entry.names.expand();
    return std::move(names[used++]);
  }

  GraphBuilder& builder_;
  SubsystemId subsystem_;
  std::vector<Counter> counters_;  // by type
  std::unordered_map<const MachineEntry*, Names> names_;
};

}  // namespace

Graph read_yaml_machine(Source source, const ReadOptions& options) {
  GraphBuilder builder;
  builder.subsystem(containment);
  const MachineEntries entries = read_machine_entries(source, options, builder);
  try {
    builder.reserve(entries.vertex_count);
    EntryExpander(builder).make_machine(entries.root);
    return std::move(builder).build();
  } catch (const InputError& error) {
    throw InputError(source.name, error.what());
  }
}

}  // namespace canopy
