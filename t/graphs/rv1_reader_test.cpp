#include "resource/limits.hpp"
#include "t/graphs/set_fixture.hpp"

namespace canopy::sets_test {
namespace {

using testing::ElementsAre;

Graph load_r(const std::string& r_lite, const std::string& hosts, const std::string& more = "") {
  return load(r_of(r_lite, hosts, more), "rv1exec");
}

std::string element(const std::string& ranks, const std::string& children = R"("core": "0")") {
  return fmt::format(R"({{"rank": "{}", "children": {{{}}}}})", ranks, children);
}

TEST(RReader, GivesHostsToRanksInRisingOrderAndMakesNodesInFileOrder) {
  const Graph graph = load_r(element("4,8") + "," + element("1"), "head,c[009-010]");

  EXPECT_THAT(child_names(graph, "/cluster0"), ElementsAre("c009", "c010", "head"));
  EXPECT_EQ(graph.rank(vertex_at(graph, "/cluster0/head")), 1);
  EXPECT_EQ(graph.rank(vertex_at(graph, "/cluster0/c010/core0")), 8);
}

TEST(RReader, MakesEachNodeJustBeforeItsChildren) {
  const Graph graph = load_r(element("0-1", R"("gpu": "1", "core": "0,2", "fpga": "")"), "n[0-1]");

  EXPECT_THAT(child_names(graph, "/cluster0/n0"), ElementsAre("gpu1", "core0", "core2"));
  EXPECT_EQ(graph.uniq_id(vertex_at(graph, "/cluster0/n1")), 5);
}

TEST(RReader, TakesANodesIdFromTheDigitsThatEndItsName) {
  const Graph graph = load_r(element("0-2"), "c009,head,vm20240611093000123456");

  EXPECT_EQ(graph.id(vertex_at(graph, "/cluster0/c009")), 9);
  EXPECT_EQ(graph.kind(vertex_at(graph, "/cluster0/c009")).basename, "c");
  EXPECT_EQ(graph.id(vertex_at(graph, "/cluster0/head")), -1);
  EXPECT_EQ(graph.id(vertex_at(graph, "/cluster0/vm20240611093000123456")), -1);
}

TEST(RReader, PutsPropertiesOnTheNodesOfTheirRanks) {
  const Graph graph =
      load_r(element("0-2"), "n[0-2]",
             R"(, "properties": {"a=b": "1-999999999999", "a=d": "2", "c=e": "2", "c": "0,2"})");

  EXPECT_EQ(graph.properties(vertex_at(graph, "/cluster0/n0")), (Properties{{"c", ""}}));
  EXPECT_EQ(graph.properties(vertex_at(graph, "/cluster0/n1")), (Properties{{"a", "b"}}));
  EXPECT_EQ(graph.properties(vertex_at(graph, "/cluster0/n2")),
            (Properties{{"a", "b"}, {"a=d", ""}, {"c", ""}, {"c=e", ""}}));
  EXPECT_TRUE(graph.properties(vertex_at(graph, "/cluster0/n1/core0")).empty());
}

TEST(RReader, PassesOverASchedulingGraphOfAnySizeAndStillCountsLines) {
  std::string graph = "\n\n";
  for (std::size_t i = 0; i < limits::document_values; ++i) graph += "0,";
  const auto with_graph = [&](const std::string& ranks) {
    return R"({"scheduling": {"graph": {"nodes": [)" + graph + "0]}}, " +
           r_of(element(ranks), "n0").substr(1);
  };

  EXPECT_EQ(load(with_graph("0"), "rv1exec_force").vertex_count(), 3);
  EXPECT_THAT([&] { load(with_graph("x"), "rv1exec_force"); }, Refuses("machine.json:3: rank"));
}

// The graph has a rack, and leaves node1 empty as shorthand does.
std::string r_with_graph(const std::string& ranks, const std::string& hosts) {
  const std::string graph = jgf_of({{"/cluster0"},
                                    {"/cluster0/rack0"},
                                    {"/cluster0/rack0/node0", 4},
                                    {"/cluster0/rack0/node0/ssd0", 4},
                                    {"/cluster0/rack0/node1", 5}});
  return R"({"scheduling": )" + graph + ", " +
         r_of(element(ranks), hosts, R"(, "properties": {"queue=short": "0"})").substr(1);
}

TEST(RReader, LoadsTheGraphUnderSchedulingByAnyNameAndCompletesIt) {
  const std::string text = r_with_graph("0-1", "node[0-1]");
  for (const Reader* reader : {&reader_named("jgf"), &reader_named("rv1exec"),
                               &reader_for_file("R.json"), &reader_for_file("R")}) {
    const Graph graph = reader->read({"R", text}, {});

    EXPECT_THAT(child_names(graph, "/cluster0/rack0/node0"), ElementsAre("ssd0"));
    EXPECT_EQ(graph.properties(vertex_at(graph, "/cluster0/rack0/node0")),
              (Properties{{"queue", "short"}}));
    EXPECT_EQ(graph.rank(vertex_at(graph, "/cluster0/rack0/node1/core0")), 5);
  }
  EXPECT_THAT(child_names(load(text, "rv1exec_force"), "/cluster0"), ElementsAre("node0", "node1"));
}

TEST(RReader, RefusesAHostThatTheGraphLacks) {
  EXPECT_THAT([] { load(r_with_graph("4-6", "node[0-2]")); },
              Refuses("the graph under 'scheduling' has no node 'node2', nor one of rank 6"));
}

TEST(RReader, LoadsAnRWithoutAGraphThatIsGivenAsJgf) {
  EXPECT_THAT(child_names(load(r_of(element("0"), "n0"), "jgf"), "/cluster0"), ElementsAre("n0"));
}

TEST(RReader, SaysWhatDoesNotAgree) {
  EXPECT_THAT([] { load_r(element("0-3"), "n[0-1]"); },
              Refuses("machine.json:1: R_lite has more ranks than the 2 hosts of nodelist"));
  EXPECT_THAT([] { load_r(element("0-1") + ",\n" + element("1"), "n[0-2]"); },
              Refuses("machine.json:2: rank 1 is in two elements"));
  EXPECT_THAT([] { load_r(R"({"rank": 0, "children": {}})", "n0"); },
              Refuses("rank must be an idset in quotes"));
  EXPECT_THAT([] { load_r(element("0", R"("core": "3-1")"), "n0"); }, Refuses(":1: core: "));
  EXPECT_THAT([] { load_r(element("0"), "n[0"); }, Refuses(":1: nodelist: "));
  EXPECT_THAT([] { load(R"({"version": 2})", "rv1exec"); }, Refuses("version must be 1"));
}

TEST(RReader, RefusesAHugeMachineBeforeMakingIt) {
  const std::string all = R"("core": "0-9223372036854775807", "gpu": "0-9223372036854775807")";

  EXPECT_THAT([&] { load_r(element("0-1", all), "n[0-1]"); }, Refuses("too many vertices"));
  EXPECT_THAT([] { load_r(element("0-9223372036854775807"), "n0"); }, Refuses("more ranks"));
}

}  // namespace
}  // namespace canopy::sets_test
