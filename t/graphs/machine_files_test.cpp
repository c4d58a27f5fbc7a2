// The table of readers, the sample machines and the dumps.
#include <pugixml.hpp>

#include "graphs/dump.hpp"
#include "t/graphs/machine_views.hpp"

namespace canopy::machine_views {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string dumped(const Graph& graph, std::string_view format) {
  std::string out;
  dumper_named(format).dump(Ledger(graph, SubsystemId{0}), out);
  return out;
}

Graph awkward_machine() {
  return load("m.yaml", R"(version: 1
machine: {type: cluster, with: [{type: node, basename: "a\"\\<&\n", properties: {k: "]]>", l: ""}}]})");
}

TEST(MachineReaders, FollowTheExtensionInAnyCase) {
  EXPECT_EQ(reader_for_file("a.YML").name, "yaml");
  EXPECT_EQ(reader_for_file("a.xml").name, "hwloc");
  EXPECT_EQ(reader_for_file("slurm.conf").name, "slurm");
  EXPECT_EQ(reader_for_file("a.graphml").name, "grug");
  EXPECT_EQ(reader_for_file("a.yaml/default").name, "grug");
}

TEST(MachineReaders, SuggestTheNearestFormat) {
  EXPECT_THAT([] { reader_named("hwlock"); },
              ThrowsMessage<InputError>(HasSubstr("did you mean 'hwloc'")));
}

TEST(SampleMachines, HaveTheSizesThatTheManualGives) {
  EXPECT_EQ(load_sample("laptop.yaml").vertex_count(), 13);
  EXPECT_EQ(load_sample("small-cluster.yaml").vertex_count(), 760);
  EXPECT_EQ(load_sample("gpu-10000.yaml").vertex_count(), 730'126);
  EXPECT_EQ(load_sample("powered-racks.graphml").vertex_count(), 246);
  EXPECT_EQ(load_sample("workstation.xml").vertex_count(), 17);
  EXPECT_EQ(load_sample("campus/slurm.conf").vertex_count(), 628);
}

TEST(GraphDump, DotKeepsNamesAsText) {
  EXPECT_EQ(dumped(awkward_machine(), "DOT"), R"(digraph machine {
  0 [label="cluster0", status="up", totals="node 0/1"];
  1 [label="a\"\\<&amp;\\n0", status="up"];
  0 -> 1 [label="containment"];
}
)");
}

TEST(GraphDump, GraphmlKeepsNamesAsText) {
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_string(dumped(awkward_machine(), "graphml").c_str()));
  const auto field = [&](const std::string& key) {
    return pugi::xpath_query(("//node[@id='n1']/data[@key='" + key + "']").c_str())
        .evaluate_string(xml);
  };

  EXPECT_EQ(field("name"), R"(a"\<&\n0)");
  EXPECT_EQ(field("props"), "{k=]]>,l=}");
}

TEST(GraphDump, GraphmlHoldsEverySubsystem) {
  const Graph graph = load_sample("powered-racks.graphml");
  const std::string text = dumped(graph, "graphml");
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_string(text.c_str()));

  EXPECT_EQ(xml.select_nodes("//node").size(), graph.vertex_count());
  EXPECT_EQ(xml.select_nodes("//edge").size(), graph.edge_count());
  EXPECT_THAT(text, HasSubstr("{containment=/cluster0/rack1/node4,power=/feed0/pdu1/node4}"));
}

}  // namespace
}  // namespace canopy::machine_views
