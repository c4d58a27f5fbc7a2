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
    builder_.set_root(subsystem_, make_copy(root, outside));
  }

 private:
  // The rank of what lies in no node.
  static constexpr std::int64_t outside = -1;

  // The next ids of one type.
  struct Counter {
    std::int64_t in_machine = 0, in_node = 0;
    std::int64_t rank = outside;  // of the node that in_node counts for

    std::int64_t next(std::int64_t current_rank) {
      if (current_rank == outside) return in_machine++;
      if (std::exchange(rank, current_rank) != current_rank) in_node = 0;
      return in_node++;
    }
  };

  struct Names {
    std::vector<std::string> all;
    std::size_t used = 0;
  };

  VertexId make_copy(const MachineEntry& entry, std::int64_t rank) {
    const std::int64_t id = counters_[index_of(entry.type)].next(rank);
    if (entry.is_node) rank = id;
    const VertexId vertex = builder_.add_vertex(entry.kind, id, rank);
    if (entry.names.size() > 0) builder_.set_name(vertex, next_name(entry));
    if (!entry.properties.empty()) builder_.set_properties(vertex, entry.properties);
    if (entry.status == Status::down) builder_.set_status(vertex, Status::down);

    if (entry.layout) entry.layout->add_beneath(vertex, rank, builder_);
    for (const MachineEntry& child : entry.children)
      for (std::size_t copy = 0; copy < child.count; ++copy)
        builder_.add_edge(subsystem_, vertex, make_copy(child, rank));
    return vertex;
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
