#include <gmock/gmock.h>

#include <map>
#include <random>

#include "resource/graph_builder.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::ThrowsMessage;

constexpr SubsystemId first_subsystem{0};

class GraphStore : public testing::Test {
 protected:
  GraphStore() { builder.set_root(builder.subsystem(containment), cluster); }

  VertexId add(const std::string& type, std::int64_t id) {
    return builder.add_vertex(builder.kind({builder.type(type), type}), id);
  }
  VertexId add(VertexId parent, const std::string& type, std::int64_t id) {
    const VertexId child = add(type, id);
    link(parent, child);
    return child;
  }
  void link(VertexId parent, VertexId child, std::string_view subsystem = containment) {
    builder.add_edge(builder.subsystem(subsystem), parent, child);
  }
  Graph build() { return std::move(builder).build(); }
  void expect_refusal(const std::string& cause) {
    EXPECT_THAT([&] { build(); }, ThrowsMessage<ShapeError>(HasSubstr(cause)));
  }

  GraphBuilder builder;
  VertexId cluster = add("cluster", 0);
};

std::vector<VertexId> children(const Graph& graph, VertexId vertex) {
  const auto view = graph.children(first_subsystem, vertex);
  return {view.begin(), view.end()};
}

TEST_F(GraphStore, KeepsChildrenInTheOrderOfTheirEdges) {
  const VertexId core = add("core", 0), early = add("node", 0), late = add("node", 1);
  link(cluster, late);
  link(early, core);
  link(cluster, early);
  const Graph graph = build();

  EXPECT_THAT(children(graph, cluster), ElementsAre(late, early));
  EXPECT_EQ(graph.path(first_subsystem, core), "/cluster0/node0/core0");
  EXPECT_EQ(graph.edge_count(), 3);
}

TEST_F(GraphStore, NamesAVertexByBasenameAndIdUnlessToldOtherwise) {
  const VertexId bare = add(cluster, "node", -1), wide = add(cluster, "node", INT64_MAX);
  const VertexId named = add(cluster, "node", 7);
  builder.set_name(named, "n007");
  const Graph graph = build();

  EXPECT_EQ(graph.name(bare), "node");
  EXPECT_EQ(graph.name(wide), "node9223372036854775807");
  EXPECT_EQ(graph.name(named), "n007");
}

TEST_F(GraphStore, TakesAGivenPathAsWrittenAndContinuesIt) {
  const VertexId node = add(cluster, "node", 0), core = add(node, "core", 0);
  builder.set_path(first_subsystem, node, "/elsewhere/n");
  const Graph graph = build();

  EXPECT_THAT(graph.find_path("/elsewhere/n/core0"), ElementsAre(core));
  EXPECT_THAT(graph.find_path("/cluster0/node0"), IsEmpty());
}

TEST_F(GraphStore, GivesAVertexWithTwoParentsThePathOfTheFirst) {
  const VertexId rack = add(cluster, "rack", 0), tier = add(cluster, "tier", 0);
  const VertexId ssd = add(tier, "ssd", 0);
  link(rack, ssd);
  const Graph graph = build();

  EXPECT_THAT(children(graph, rack), ElementsAre(ssd));
  EXPECT_THAT(graph.find_path("/cluster0/tier0/ssd0"), ElementsAre(ssd));
  EXPECT_THAT(graph.find_path("/cluster0/rack0/ssd0"), IsEmpty());
}

TEST_F(GraphStore, FindsEveryVertexOfAPathInRandomTrees) {
  std::mt19937 random(1);
  const std::string types[] = {"a", "a1", "b", "a/b"};
  std::vector<std::string> paths{"/cluster0"};
  std::map<std::string, std::vector<VertexId>> expected{{paths[0], {cluster}}};
  for (int count = 0; count < 3000; ++count) {
    // Early vertices get many children, and so an index.
    const std::size_t parent = random() % (1 + random() % paths.size());
    const std::string& type = types[random() % std::size(types)];
    const std::int64_t id = std::int64_t(random() % 13) - 1;
    paths.push_back(paths[parent] + '/' + type + (id < 0 ? "" : std::to_string(id)));
    expected[paths.back()].push_back(add(VertexId(parent), type, id));
  }
  const Graph graph = build();

  for (const auto& [path, vertices] : expected) {
    ASSERT_THAT(graph.find_path(path), ElementsAreArray(vertices)) << path;
    ASSERT_EQ(graph.path(first_subsystem, vertices.back()), path);
    ASSERT_THAT(graph.find_path(path + '/'), IsEmpty());
  }
}

TEST_F(GraphStore, PutsContainmentFirst) {
  builder = GraphBuilder();
  const VertexId root = add("cluster", 0);
  builder.set_root(builder.subsystem("power"), root);
  builder.set_root(builder.subsystem(containment), root);

  EXPECT_EQ(build().subsystem_name(first_subsystem), containment);
}

TEST_F(GraphStore, LeavesTheOriginalAloneWhenACopyChanges) {
  builder.set_properties(cluster, {{"site", "north"}});
  const Graph original = build();
  Graph copy = original;
  copy.set_property(cluster, "fast", "");
  copy.set_status(cluster, Status::down);

  EXPECT_THAT(copy.properties(cluster), ElementsAre(Pair("fast", ""), Pair("site", "north")));
  EXPECT_THAT(original.properties(cluster), ElementsAre(Pair("site", "north")));
  EXPECT_EQ(original.status(cluster), Status::up);
}

TEST_F(GraphStore, GrowsWithoutRenumbering) {
  const VertexId old_node = add(cluster, "node", 0);
  Graph before = build();
  before.set_status(old_node, Status::down);
  before.set_property(old_node, "old", "");
  builder = GraphBuilder(before);
  const VertexId new_node = add(cluster, "node", 1);
  const Graph after = build();

  EXPECT_THAT(children(after, cluster), ElementsAre(old_node, new_node));
  EXPECT_THAT(after.down_vertices(), ElementsAre(old_node));
  EXPECT_THAT(after.properties(old_node), ElementsAre(Pair("old", "")));
  EXPECT_EQ(before.vertex_count(), 2);
}

TEST_F(GraphStore, ShrinksBySubtreesAndWhatHungOnlyFromThem) {
  const VertexId gone = add(cluster, "node", 0);
  add(gone, "core", 0);
  link(gone, add("watts", 0), "power");
  const VertexId kept = add(cluster, "node", 1);
  const auto [graph, new_ids] = without_subtrees(build(), first_subsystem, {&gone, 1});

  EXPECT_THAT(new_ids, ElementsAre(cluster, no_vertex, no_vertex, no_vertex, VertexId{1}));
  EXPECT_EQ(graph.uniq_id(VertexId{1}), index_of(kept));
  EXPECT_THAT(graph.find_path("/cluster0/node1"), ElementsAre(VertexId{1}));
}

TEST_F(GraphStore, RefusesACycle) {
  const VertexId rack = add(cluster, "rack", 0);
  link(add(rack, "node", 0), rack);

  expect_refusal("the edge from 'node0' to 'rack0' closes a cycle");
}

TEST_F(GraphStore, RefusesARepeatedEdge) {
  link(cluster, add(cluster, "node", 0));

  expect_refusal("is repeated");
}

TEST_F(GraphStore, RefusesAVertexThatNoRootReaches) {
  add(add("node", 3), "core", 0);

  expect_refusal("no root reaches 'node3'");
}

TEST_F(GraphStore, RefusesChildrenOfADivisiblePool) {
  const KindId kind = builder.kind({.type = builder.type("gpu"), .divisible = true});
  const VertexId gpu = builder.add_vertex(kind, 0);
  link(cluster, gpu);
  add(gpu, "core", 0);

  expect_refusal("is divisible");
}

TEST_F(GraphStore, AllowsTheLimitOnDepthAndNoMore) {
  VertexId lowest = cluster;
  for (std::size_t depth = 1; depth < limits::machine_depth; ++depth)
    lowest = add(lowest, "level", 0);
  builder = GraphBuilder(build());
  add(lowest, "level", 0);

  expect_refusal("too deep");
}

}  // namespace
}  // namespace canopy
