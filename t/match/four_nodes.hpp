// A machine small enough to spell out in an expectation.
#pragma once

#include "resource/graph_builder.hpp"

namespace canopy {

// cluster0 holds node0 to node3, of ranks 10 to 13. Node N holds core 2N, core 2N+1 and memoryN, a
// divisible pool of 8. The odd nodes have the property `fast`, and the last two have `big`.
inline Graph four_nodes() {
  GraphBuilder builder;
  const SubsystemId containment = builder.subsystem("containment");
  const auto add = [&](VertexId parent, const std::string& type, int id, int rank) {
    const bool is_pool = type == "memory";
    const KindId kind = builder.kind({builder.type(type), type, is_pool ? 8 : 1, "", is_pool});
    const VertexId vertex = builder.add_vertex(kind, id, rank);
    if (parent != no_vertex) builder.add_edge(containment, parent, vertex);
    return vertex;
  };
  const Properties properties[] = {
      {}, {{"fast", ""}}, {{"big", "1"}}, {{"fast", ""}, {"big", "2"}}};

  const VertexId cluster = add(no_vertex, "cluster", 0, -1);
  builder.set_root(containment, cluster);
  for (int id = 0; id < 4; ++id) {
    const VertexId node = add(cluster, "node", id, 10 + id);
    builder.set_properties(node, properties[id]);
    add(node, "core", 2 * id, 10 + id);
    add(node, "core", 2 * id + 1, 10 + id);
    add(node, "memory", id, 10 + id);
  }
  return std::move(builder).build();
}

}  // namespace canopy
