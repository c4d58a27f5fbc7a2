#include "t/graphs/machine_views.hpp"

namespace canopy::machine_views {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::StartsWith;

// The entries start on line 3.
std::string cluster_of(const std::string& entries) {
  return "version: 1\nmachine: {type: cluster, with: [\n " + entries + "]}\n";
}
Graph cluster(const std::string& entries) { return load(samples + "m.yaml", cluster_of(entries)); }
std::string yaml_fault(const std::string& entries) {
  return refusal("m.yaml", cluster_of(entries));
}

TEST(YamlMachine, CountsIdsWithinANodeAndElseAcrossTheMachine) {
  EXPECT_EQ(outline(cluster("{type: rack, count: 2, with: [{type: ssd}, {type: node, with: ["
                            "{type: ssd}, {type: socket, count: 2, with: [{type: core}]}]}]}")),
            "cluster0(rack0(ssd0 node0(ssd0 socket0(core0) socket1(core1))) "
            "rack1(ssd1 node1(ssd0 socket0(core0) socket1(core1))))");
}

TEST(YamlMachine, GivesANodeAndItsInsideOneRank) {
  const Graph graph = cluster(
      "{type: node, with: [{type: core}]}, {type: switch}, {type: node, count: 2, with: [{type: "
      "core}]}");

  EXPECT_THAT(each("node", graph, &Graph::rank), ElementsAre(0, 1, 2));
  EXPECT_THAT(each("core", graph, &Graph::rank), ElementsAre(0, 1, 2));
  EXPECT_THAT(each("switch", graph, &Graph::rank), ElementsAre(-1));
}

TEST(YamlMachine, DealsNamesInTreeOrder) {
  EXPECT_EQ(outline(cluster("{type: rack, basename: r, count: 2, with: [{type: node, count: 2, "
                            "names: 'login,n[08-10]'}]}")),
            "cluster0(r0(login n08) r1(n09 n10))");
}

TEST(YamlMachine, ReadsPools) {
  const Graph graph = cluster("{type: memory, size: 68719476736, unit: B, divisible: True}");
  const Kind& kind = graph.kind(vertex_at(graph, "/cluster0/memory0"));

  EXPECT_EQ(kind.size, 68719476736);
  EXPECT_EQ(kind.unit, "B");
  EXPECT_TRUE(kind.divisible);
}

TEST(YamlMachine, PutsPropertiesAndStatusOnTheEntryAlone) {
  const Graph graph =
      cluster("{type: node, status: down, properties: {a100: , mhz: 900}, with: [{type: core}]}");

  EXPECT_THAT(each("node", graph, &Graph::properties),
              ElementsAre(ElementsAre(Pair("a100", ""), Pair("mhz", "900"))));
  EXPECT_THAT(each("core", graph, &Graph::properties), ElementsAre(IsEmpty()));
  EXPECT_THAT(graph.down_vertices(), ElementsAre(vertex_at(graph, "/cluster0/node0")));
}

TEST(YamlMachine, ResolvesAnchorsAndMergeKeys) {
  EXPECT_EQ(
      outline(cluster("&plain {type: node, with: [{type: core}]}, {<<: *plain, basename: big}")),
      "cluster0(node0(core0) big1(core0))");
}

TEST(YamlMachine, FillsNodesFromAnHwlocFileBesideIt) {
  const Graph graph =
      load(samples + "m.yaml", cluster_of("{type: node, count: 2, hwloc: workstation.xml}"),
           {"socket,gpu"});

  EXPECT_EQ(outline(graph),
            "cluster0(node0(socket0(gpu1) socket1(gpu0)) node1(socket0(gpu1) socket1(gpu0)))");
  EXPECT_THAT(each("gpu", graph, &Graph::rank), ElementsAre(0, 0, 1, 1));
}

TEST(YamlMachine, RefusesAMisplacedOrMissingHwlocFile) {
  EXPECT_EQ(yaml_fault("{type: rack, hwloc: a.xml}"),
            "m.yaml:3: hwloc belongs on an entry of type node");
  EXPECT_THAT(yaml_fault("{type: node, hwloc: a.xml, with: []}"), HasSubstr("only one of them"));
  EXPECT_THAT(yaml_fault("{type: node, hwloc: absent.xml}"), StartsWith("m.yaml:3: absent.xml: "));
}

TEST(YamlMachine, SuggestsTheNearestKey) {
  EXPECT_THAT(yaml_fault("{type: node, cuont: 2}"),
              AllOf(StartsWith("m.yaml:3: "), HasSubstr("did you mean 'count'")));
}

TEST(YamlMachine, RefusesBadValuesByLine) {
  EXPECT_THAT(yaml_fault("{type: node, count: 0}"), StartsWith("m.yaml:3: count must be"));
  EXPECT_THAT(yaml_fault("{type: memory, size: -1}"), StartsWith("m.yaml:3: size must be"));
  EXPECT_THAT(yaml_fault("{type: node, status: drained}"),
              StartsWith("m.yaml:3: status must be up or down"));
  EXPECT_EQ(yaml_fault("{type: ''}"), "m.yaml:3: type must not be empty");
  EXPECT_THAT(yaml_fault("{type: memory, size: 9223372036854775807, divisible: true}"),
              StartsWith("m.yaml:3: the size of a divisible pool"));
}

TEST(YamlMachine, RefusesNamesThatDoNotMatchTheCopies) {
  EXPECT_THAT(yaml_fault("{type: rack, count: 2, with: [{type: node, count: 2, names: 'n[1-2]'}]}"),
              HasSubstr("it gives 2 for 4"));
  EXPECT_EQ(yaml_fault("{type: node, names: n1},\n {type: node, count: 2, names: 'n[0-1]'}"),
            "m.yaml:4: two nodes are named 'n1'");
}

TEST(YamlMachine, RefusesImpossibleShapes) {
  EXPECT_THAT(yaml_fault("{type: gpu, divisible: true, with: [{type: core}]}"),
              HasSubstr("cannot have children"));
  EXPECT_THAT(yaml_fault("{type: node, with: [{type: node}]}"), HasSubstr("inside another node"));
  EXPECT_THAT(refusal("m.yaml", "version: 1\nmachine: {type: node, count: 2}"),
              HasSubstr("1 at the root"));
  EXPECT_THAT(
      yaml_fault("{type: node, count: 1000000, with: [{type: core, count: 9223372036854775807}]}"),
      StartsWith("m.yaml:3: too many vertices"));
}

TEST(YamlMachine, RefusesOtherDocuments) {
  EXPECT_EQ(refusal("m.yaml", "# nothing\n"), "m.yaml: the file is empty");
  EXPECT_THAT(refusal("m.yaml", "version: 2\nmachine: {type: node}"),
              HasSubstr("version must be 1"));
  EXPECT_THAT(refusal("m.yaml", "version: 1\nresources: []"), HasSubstr("this is a jobspec"));
}

}  // namespace
}  // namespace canopy::machine_views
