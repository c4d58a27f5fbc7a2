// Lookups by name: their cost, and their answers on machines that are numbered in odd ways.
#include "resource/tree_index.hpp"

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "resource/graph_builder.hpp"

namespace canopy {
namespace {

struct MachineDraft {
  VertexId add(VertexId parent, const char* type, const char* basename, std::int64_t id) {
    const VertexId vertex = builder.add_vertex(builder.kind({builder.type(type), basename}), id);
    if (parent == no_vertex)
      builder.set_root(subsystem, vertex);
    else
      builder.add_edge(subsystem, parent, vertex);
    return vertex;
  }

  GraphBuilder builder;
  const SubsystemId subsystem = builder.subsystem(containment);
  const VertexId cluster = add(no_vertex, "cluster", "cluster", 0);
};

Graph oddly_numbered_machine(std::mt19937& random) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  MachineDraft machine;
  const char* const other_basename = std::array{"node1", "gpu", "node", "node"}[random() % 4];
  const bool has_own_names = one_in(4);
  for (int r = 0; r < 4; ++r) {
    const VertexId rack = machine.add(machine.cluster, "rack", "rack", r);
    std::int64_t id = std::int64_t(random() % 120) - 1;
    for (auto left = random() % 150; left > 0; --left, ++id) {
      if (one_in(100)) id = std::max<std::int64_t>(-1, id + std::int64_t(random() % 7) - 3);
      if (one_in(10)) machine.add(rack, "switch", "node", id);
      const VertexId node = machine.add(rack, "node", one_in(10) ? other_basename : "node", id);
      if (has_own_names && one_in(20))
        machine.builder.set_name(node, "node00" + std::to_string(id));
      if (one_in(3)) machine.add(node, "gpu", "gpu", 0);
    }
  }
  return std::move(machine.builder).build();
}

TEST(TreeIndex, FindsAllVerticesOfAName) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Graph graph = oddly_numbered_machine(random);
    const Tree tree(graph, SubsystemId{0});
    std::map<std::string, std::vector<TreePosition>> all{{"node9999", {}}, {"node01", {}}};
    tree.for_each_in(root_position, [&](TreePosition position) {
      all[graph.name(tree.vertex(position))].push_back(position);
    });

    for (const auto& [name, positions] : all)
      ASSERT_THAT(tree.index().named(graph, tree, name),
                  testing::UnorderedElementsAreArray(positions))
          << name << " with seed " << seed;
  }
}

TEST(TreeIndex, FindsANumberedNodeWithOnePassOverTheRacks) {
  MachineDraft machine;
  for (int r = 0; r < 20; ++r) {
    const VertexId rack = machine.add(machine.cluster, "rack", "rack", r);
    for (int n = 0; n < 50; ++n) machine.add(rack, "node", "node", 50 * r + n);
  }
  const Graph graph = std::move(machine.builder).build();
  const Tree tree(graph, SubsystemId{0});

  EXPECT_EQ(tree.index().named(graph, tree, "node543"),
            std::vector{tree.position_of(graph.find_path("/cluster0/rack10/node543").at(0))});
  EXPECT_LT(tree.index().visits(), 50);
}

TEST(TreeIndex, TellsApartNamesThatEndInOneNumber) {
  MachineDraft machine;
  for (int blade = 0; blade < 500; ++blade)
    machine.add(machine.cluster, "node", ("b" + std::to_string(blade) + "n").c_str(), 0);
  const Graph graph = std::move(machine.builder).build();
  const Tree tree(graph, SubsystemId{0});

  EXPECT_EQ(tree.index().nodes_named(graph, tree, Hostlist("b[100-199]n0")).size(), 100);
  EXPECT_LT(tree.index().visits(), 600);
}

}  // namespace
}  // namespace canopy
