#include <random>

#include "t/graphs/set_fixture.hpp"

namespace canopy::sets_test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Writers, PrintNothingForAnEmptySet) {
  const Machine machine = two_nodes();
  for (const Writer& writer : writers()) EXPECT_EQ(machine.print(writer.name, {}), "");
}

TEST(Ranks, DivideTheCoresOfASlotAndShareItsGpus) {
  const Machine machine = two_nodes();
  const auto claims = machine.claims({{"/cluster0/node1", Hold::whole}});
  const SlotContents slot{2, {claims.front()}};
  EXPECT_EQ(
      Machine::print(
          "ranks",
          {.graph = machine.graph, .tree = machine.tree, .claims = claims, .slots = {&slot, 1}}),
      R"([{"node": "node1", "core_map": [[0], [1]], "gpu_map": [[0], [0]], "lfs": 0, "mem": 0}])"
      "\n");
}

TEST(Ranks, ShowOneRankOnEachNodeOfASetWithoutSlots) {
  EXPECT_EQ(two_nodes().print("ranks", {{"/cluster0/node0/core1"}, {"/cluster0/node0/memory0"}}),
            R"([{"node": "node0", "core_map": [[1]], "gpu_map": [[]], "lfs": 0, "mem": 64}])"
            "\n");
}

TEST(Simple, PrintsChildrenFirstAndSpellsOutAWholeNode) {
  EXPECT_EQ(
      two_nodes().print("simple", {{"/cluster0/node1", Hold::whole}, {"/cluster0/node0/memory0"}}),
      "      ---------memory0[64:x]\n"
      "      ------node0[1:s]\n"
      "      ---------core0[1:x]\n"
      "      ---------core1[1:x]\n"
      "      ---------gpu0[1:x]\n"
      "      ------node1[1:x]\n"
      "      ---cluster0[1:s]\n");
}

TEST(Simple, ThePrettyFormatIsReversed) {
  EXPECT_EQ(two_nodes().print("pretty_simple", {{"/cluster0/node0/core1"}}),
            "      ---cluster0[1:shared]\n"
            "      ------node0[1:shared]\n"
            "      ---------core1[1:exclusive]\n");
}

TEST(Simple, PrintsAPartAsADecimalWithoutTrailingZeros) {
  const Machine machine = two_nodes();
  for (const auto& [part, text] :
       {std::pair{8000, "8"}, {250, "0.25"}, {1005, "1.005"}, {10500, "10.5"}})
    EXPECT_THAT(machine.print("simple", {{"/cluster0/node0/memory0", Hold::part, part}}),
                HasSubstr(fmt::format("-memory0[{}:x]\n", text)));
}

TEST(Simple, TheRootShowsTheAmountAskedOfIt) {
  const Machine machine(load(jgf_of({{"/pool0", -1, R"("size": 90)"}})));
  const auto claims = machine.claims({{"/pool0"}});

  EXPECT_EQ(Machine::print(
                "simple",
                {.graph = machine.graph, .tree = machine.tree, .claims = claims, .root_amount = 5}),
            "      ---pool0[5:x]\n");
  EXPECT_EQ(
      Machine::print(
          "simple",
          {.graph = machine.graph, .tree = machine.tree, .claims = claims, .is_find_result = true}),
      "      ---pool0[90:x]\n");
}

TEST(Simple, PrintsNamesOfAnyLengthAtAnyDepth) {
  const std::string name(5000, 'n');
  std::vector<Vertex> chain = {{"/a0"}};
  while (chain.size() < 100) chain.push_back({chain.back().path + "/a0"});
  chain.back().more = R"("name": ")" + name + '"';

  EXPECT_THAT(Machine(load(jgf_of(chain))).print("simple", {{"/a0", Hold::whole}}),
              StartsWith("      " + std::string(300, '-') + name + "[1:x]\n"));
}

TEST(Jgf, PrintsOnlyWhatDiffersFromTheDefaults) {
  EXPECT_EQ(two_nodes().print("jgf", {{"/cluster0/node1"}}),
            R"({"graph": {"nodes": [{"id": "6", "metadata": {"type": "node", "id": 1, "rank": 1, )"
            R"("properties": {"arch": "arm", "fast": ""}, "exclusive": true, )"
            R"("paths": {"containment": "/cluster0/node1"}}}, )"
            R"({"id": "0", "metadata": {"type": "cluster", "id": 0, "rank": -1, )"
            R"("paths": {"containment": "/cluster0"}}}], )"
            R"("edges": [{"source": "0", "target": "6"}]}})"
            "\n");
}

TEST(Jgf, PrintsLabelsAndUsage) {
  const Machine machine = two_nodes();
  const TreePosition node = machine.position_of("/cluster0/node0");
  const std::vector<std::pair<TreePosition, std::string>> labels = {{node, "io"}};
  const UsageByPosition usage = {{node, {{"core", 1, 2}}}};

  EXPECT_THAT(Machine::print("jgf", {.graph = machine.graph,
                                     .tree = machine.tree,
                                     .claims = machine.claims({{"/cluster0/node0"}}),
                                     .labels = labels,
                                     .usage = &usage}),
              HasSubstr(R"(node0"}, "ephemeral": {"label": "io"}, )"
                        R"("agfilter": {"core": "used:1, total:2"}}})"));
}

TEST(Jgf, KeepsAnyTextAsTextThroughALoad) {
  const std::string text = "a\"b\\c\n\t\x01 é";
  Machine machine(load(jgf_of({{"/c0", -1, R"("name": "a\"b\\c\n\t\u0001 é")"}})));
  machine.graph.set_property(VertexId{0}, text, text);

  const Graph again = load(machine.print("jgf", {{"/c0"}}));

  EXPECT_EQ(again.name(VertexId{0}), text);
  EXPECT_EQ(again.properties(VertexId{0}), (Properties{{text, text}}));
}

TEST(Jgf, APartLoadsAsAPoolOfItsSizeRoundedUp) {
  const Graph graph =
      load(two_nodes().print("jgf", {{"/cluster0/node0/memory0", Hold::part, 2500}}));
  const Kind& kind = graph.kind(vertex_at(graph, "/cluster0/node0/memory0"));

  EXPECT_EQ(kind.size, 3);
  EXPECT_TRUE(kind.divisible);
}

TEST(Shorthand, NamesItsWriterOnlyIfItLeavesSomethingOut) {
  const Machine machine = two_nodes();
  const std::string bare = machine.print("jgf", {{"/cluster0/node0"}});
  const std::string marked =
      bare.substr(0, bare.size() - 2) + R"(, "writer": "fluxion:jgf_shorthand"})" + '\n';

  EXPECT_EQ(machine.print("jgf_shorthand", {{"/cluster0/node0"}}), bare);
  EXPECT_EQ(machine.print("jgf_shorthand", {{"/cluster0/node0", Hold::whole}}), marked);
  EXPECT_EQ(machine.print("jgf_shorthand", {{"/cluster0/node0"}, {"/cluster0/node0/core1"}}),
            marked);
}

TEST(R, GroupsRanksByTheBytesOfTheirChildren) {
  const Machine machine(load(
      r_of(R"({"rank": "0-3", "children": {"core": "0-10", "gpu": "0"}})", "n[0-3]"), "rv1exec"));

  EXPECT_EQ(machine.print("rlite", {{"/cluster0/n0/core2"},
                                    {"/cluster0/n1/core10"},
                                    {"/cluster0/n2/core2"},
                                    {"/cluster0/n2/gpu0"},
                                    {"/cluster0/n3/core2"}}),
            R"([{"rank": "1", "children": {"core": "10"}}, )"
            R"({"rank": "2", "children": {"core": "2", "gpu": "0"}}, )"
            R"({"rank": "0,3", "children": {"core": "2"}}])"
            "\n");
}

TEST(R, ANodeHeldWithoutItsCoresStandsForThem) {
  EXPECT_EQ(
      two_nodes().print("rv1_nosched", {{"/cluster0/node0"}, {"/cluster0/node1", Hold::whole}}),
      R"({"version": 1, "execution": {"R_lite": [{"rank": "0-1", "children": )"
      R"({"core": "0-1", "gpu": "0"}}], "nodelist": ["node[0-1]"], )"
      R"("properties": {"arch=arm": "1", "fast": "1"}, "starttime": 0, "expiration": 600}})"
      "\n");
}

TEST(R, ASocketOrARackStandsForItsCoresToo) {
  const Machine machine = rack_with_tier();

  EXPECT_THAT(machine.print("rlite", {{"/cluster0/rack0/node0/socket1"}}),
              HasSubstr(R"("core": "1")"));
  EXPECT_THAT(machine.print("rlite", {{"/cluster0/rack0"}}), HasSubstr(R"("core": "0-1")"));
}

TEST(R, AHeldVertexDoesNotStandForWhatIsDownOrForbidden) {
  Machine machine = two_nodes();
  machine.graph.set_status(vertex_at(machine.graph, "/cluster0/node0/core0"), Status::down);
  const auto admits = [&](VertexId node) { return machine.graph.rank(node) == 0; };

  EXPECT_EQ(Machine::print("rlite", {.graph = machine.graph,
                                     .tree = machine.tree,
                                     .claims = machine.claims({{"/cluster0"}}),
                                     .admits = admits}),
            R"([{"rank": "0", "children": {"core": "1", "gpu": "0"}}])"
            "\n");
}

TEST(R, PrintsNothingWithoutACoreOrAGpu) {
  const Machine machine = two_nodes();

  EXPECT_EQ(machine.print("rv1", {{"/cluster0/node0/memory0"}}), "");
  EXPECT_EQ(Machine::print("rv1", {.graph = machine.graph,
                                   .tree = machine.tree,
                                   .claims = machine.claims({{"/cluster0/node0"}}),
                                   .is_find_result = true}),
            "");
}

TEST(R, RefusesANodeWithoutARank) {
  const Machine machine(load(jgf_of({{"/node0"}, {"/node0/core0"}})));

  EXPECT_THAT([&] { machine.print("rlite", {{"/node0/core0"}}); }, Refuses("'node0' has no rank"));
}

TEST(R, OnlyTheFormatsWithAGraphNameTheQueue) {
  const Machine machine = two_nodes();
  const auto claims = machine.claims({{"/cluster0/node0/core0"}});
  const Listing listing{
      .graph = machine.graph, .tree = machine.tree, .claims = claims, .queue = "batch"};

  EXPECT_THAT(Machine::print("rv1", listing),
              EndsWith(R"(]}}, "attributes": {"system": {"scheduler": {"queue": "batch"}}}})"
                       "\n"));
  EXPECT_THAT(Machine::print("rv1_nosched", listing), Not(HasSubstr("batch")));
}

TEST(Writers, AWholeClaimPrintsAsItsVerticesDoWithOrWithoutTheMemo) {
  const Machine machine(load(r_of(R"({"rank": "0,2", "children": {"core": "0-3"}},
                                     {"rank": "1,3-4", "children": {"gpu": "1", "core": "2-5"}})",
                                  "n[0-4]"),
                             "rv1exec"));
  WholeNodeMemo memo;
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::vector<Claim> chosen;
    for (int i = 0; i < 4; ++i)
      chosen.push_back({TreePosition(random() % machine.tree.size()), Hold::whole});
    const auto arranged = arrange_claims(machine.tree, chosen);
    const auto wholes = split_wholes(machine.tree, arranged, [](TreePosition) { return false; });
    const auto spelled = split_wholes(machine.tree, arranged, [](TreePosition) { return true; });

    for (const Writer& writer : writers())
      ASSERT_EQ(
          Machine::print(
              writer.name,
              {.graph = machine.graph, .tree = machine.tree, .claims = wholes, .memo = &memo}),
          Machine::print(writer.name, {machine.graph, machine.tree, spelled}));
  }
}

TEST(CompactJson, DropsOnlyTheBlanksOutsideStrings) {
  const Machine machine(load(jgf_of({{"/c0", -1, R"("name": "a \" b\\")"}})));
  const auto claims = machine.claims({{"/c0"}});
  const Listing listing{machine.graph, machine.tree, claims};

  EXPECT_THAT(write_compact_json(writer_named("jgf"), listing),
              HasSubstr(R"({"type":"c","name":"a \" b\\","id":0,)"));
  EXPECT_EQ(write_compact_json(writer_named("simple"), listing), R"("      ---a \" b\\[1:x]\n")");
}

}  // namespace
}  // namespace canopy::sets_test
