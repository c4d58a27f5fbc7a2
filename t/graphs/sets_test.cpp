#include "graphs/sets.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "t/graphs/set_fixture.hpp"

namespace canopy::sets_test {
namespace {

using testing::ElementsAre;

const std::string exclusive = R"("exclusive": true)";

GivenSet read_set(const Machine& machine, std::string_view format, const std::string& text) {
  return set_reader_named(format).read_set(machine.graph, machine.tree, {"set.json", text});
}

Release read_release(const Machine& machine, std::string_view format, const std::string& text) {
  return set_reader_named(format).read_release(machine.graph, machine.tree, {"set.json", text});
}

GivenSet read_unnamed(const Machine& machine, const std::string& text,
                      std::string_view load_format = "grug") {
  const Source source{"R", text};
  return set_reader_for(source, load_format).read_set(machine.graph, machine.tree, source);
}

TEST(JgfSet, IsTheSetThatWasPrinted) {
  const Machine machine = two_nodes();
  const std::vector<Machine::Want> sets[] = {
      {{"/cluster0/node0/core1"}, {"/cluster0/node1"}, {"/cluster0/node1/gpu0"}},
      {{"/cluster0/node0/memory0"}},
      {{"/cluster0/node0/memory0", Hold::part, 8000}},
      {{"/cluster0/node0/memory0", Hold::part, 63001}},
  };
  for (const auto& set : sets)
    EXPECT_EQ(read_set(machine, "jgf", machine.print("jgf", set)).claims, machine.claims(set));
}

TEST(JgfSet, ShorthandHoldsAllBeneathAnExclusiveVertex) {
  const Machine machine = two_nodes();
  const std::vector<Machine::Want> set = {{"/cluster0/node0/core0"},
                                          {"/cluster0/node1", Hold::whole}};

  EXPECT_EQ(read_set(machine, "jgf_shorthand", machine.print("jgf_shorthand", set)).claims,
            machine.claims(set));
}

TEST(JgfSet, SkipsFreeRanksEvenIfTheyHaveLeftTheMachine) {
  const Machine machine = two_nodes();
  std::string text = jgf_of({{"/cluster0/node0", 0, exclusive},
                             {"/cluster0/node1", 1, exclusive},
                             {"/cluster0/node2", 2, exclusive}});
  boost::replace_last(text, "}", R"(, "free_ranks": "1-2"})");

  EXPECT_EQ(read_set(machine, "jgf", text).claims, machine.claims({{"/cluster0/node0"}}));
}

TEST(JgfSet, KeepsTheRouteToAVertexWithTwoParents) {
  const Machine machine = rack_with_tier();
  const auto routes = machine.tree.aliases(machine.position_of("/cluster0/rack0/ssd0"));
  ASSERT_EQ(routes.size(), 2);

  for (const TreePosition route : routes) {
    const auto claims = arrange_claims(machine.tree, {{route, Hold::held}});
    const std::string text = Machine::print("jgf", {machine.graph, machine.tree, claims});
    EXPECT_EQ(read_set(machine, "jgf", text).claims, claims);
  }
}

TEST(JgfSet, SaysHowAVertexDiffersFromTheMachines) {
  const Machine machine = two_nodes();
  const std::pair<Vertex, const char*> cases[] = {
      {{"/cluster0/node7", 7}, "the machine has no vertex at '/cluster0/node7'"},
      {{"/cluster0/node0", 1}, "'/cluster0/node0' has rank 1 here, but 0 in the machine"},
      {{"/cluster0", -1, R"("size": 2)"},
       "the size of '/cluster0' is 2 here, but 1 in the machine"},
      {{"/cluster0", -1, R"("name": "x")"}, "the name of '/cluster0' is 'x' here, but 'cluster0'"},
      {{"/cluster0", -1, R"("basename": "x")"}, "the basename of '/cluster0' is 'x' here"},
      {{"/cluster0", -1, R"("thousandths": 5)"}, "'/cluster0' is not divisible"},
      {{"/cluster0/node0/memory0", 0, R"("size": 65)"}, "the size of"},
      {{"/cluster0/node0/memory0", 0, R"("thousandths": 64001)"}, "64001 thousandths are more"},
  };
  for (const auto& [vertex, message] : cases)
    EXPECT_THAT(([&, text = jgf_of({vertex})] { read_set(machine, "jgf", text); }),
                Refuses(std::string("set.json:2: ") + message));
}

TEST(JgfSet, MustHoldSomething) {
  EXPECT_THAT([] { read_set(two_nodes(), "jgf", jgf_of({{"/cluster0"}})); },
              Refuses("set.json: the set holds nothing"));
}

TEST(JgfRelease, IsTheVerticesOfTheFileWhateverItsEdges) {
  const Machine machine = two_nodes();
  const Release release =
      read_release(machine, "jgf", jgf_of({{"/cluster0/node1/gpu0", 1}}, {jgf_edge("x", "y")}));

  EXPECT_THAT(release.positions, ElementsAre(machine.position_of("/cluster0/node1/gpu0")));
  EXPECT_FALSE(release.with_subtrees);
}

TEST(RSet, HoldsANodeOnlyIfAllOfItIsNamedButAlwaysPrintsItSo) {
  const Machine machine = two_nodes();
  const GivenSet set =
      read_set(machine, "rv1exec",
               r_of(R"({"rank": "0-1", "children": {"core": "0-1", "gpu": "0"}})", "node[0-1]"));
  const auto hold_of = [&](const std::vector<Claim>& claims, std::string_view path) {
    return std::ranges::find(claims, machine.position_of(path), &Claim::place)->hold;
  };

  ASSERT_EQ(set.claims.size(), 9);
  EXPECT_EQ(hold_of(set.claims, "/cluster0/node0"), Hold::shared);
  EXPECT_EQ(hold_of(set.claims, "/cluster0/node1"), Hold::held);
  EXPECT_EQ(hold_of(set.printed, "/cluster0/node0"), Hold::held);
}

TEST(RSet, SaysWhatTheMachineLacks) {
  const auto reading = [](const Machine& machine, const char* rank, const char* host,
                          const char* cores) {
    const std::string text =
        r_of(fmt::format(R"({{"rank": "{}", "children": {{"core": "{}"}}}})", rank, cores), host);
    return [=] { read_set(machine, "rv1exec", text); };
  };

  EXPECT_THAT(reading(two_nodes(), "5", "node5", "0"), Refuses("no node of rank 5"));
  EXPECT_THAT(reading(two_nodes(), "0", "node1", "0"),
              Refuses("rank 0 is 'node1' here, but 'node0'"));
  EXPECT_THAT(reading(two_nodes(), "0", "node0", "0-999999999999"), Refuses("no 'core' with id 2"));
  EXPECT_THAT(reading(two_nodes(), "0", "node0", ""), Refuses("the set holds nothing"));
  EXPECT_THAT(reading(rack_with_tier(), "0", "node0", "0"), Refuses("not directly under the root"));
}

TEST(RRelease, IsTheSubtreesOfTheRanksNodesAndNeedsNothingElse) {
  const Machine machine = rack_with_tier();
  const Release release = read_release(
      machine, "rv1exec", R"({"version": 1, "execution": {"R_lite": [{"rank": "0"}]}})");

  EXPECT_THAT(release.positions, ElementsAre(machine.position_of("/cluster0/rack0/node0")));
  EXPECT_TRUE(release.with_subtrees);
}

TEST(RRelease, RefusesARankThatNoNodeHas) {
  EXPECT_THAT(
      [] { read_release(two_nodes(), "rv1exec", r_of(R"({"rank": "0-999999999999"})", "")); },
      Refuses("set.json:1: the machine has no node of rank 2"));
}

TEST(UnnamedFormat, AnRDocumentGivesItsSetAndItsTimes) {
  const Machine machine = two_nodes();
  const std::vector<Machine::Want> node = {{"/cluster0/node1", Hold::whole}};
  const auto spelled =
      split_wholes(machine.tree, machine.claims(node), [](TreePosition) { return true; });

  for (const char* format : {"rv1", "rv1_nosched"})
    EXPECT_EQ(read_unnamed(machine, machine.print(format, node)).claims, spelled);
  const GivenSet set = read_unnamed(machine, machine.print("rv1_shorthand", node));
  EXPECT_EQ(set.claims, machine.claims(node));
  EXPECT_EQ(set.window, (Window{epoch, time_at(600)}));
}

TEST(UnnamedFormat, TimesLoseTheirFractionAndNoLaterExpirationIsTheHorizon) {
  const auto window = [](const char* times) {
    return read_unnamed(two_nodes(),
                        r_of(R"({"rank": "0", "children": {"core": "0"}})", "node0", times))
        .window;
  };

  EXPECT_EQ(window(R"(, "starttime": 5.5, "expiration": 1e2)"), (Window{time_at(5), time_at(100)}));
  EXPECT_EQ(window(R"(, "starttime": 5, "expiration": 0)"), (Window{time_at(5), horizon}));
  EXPECT_EQ(window(R"(, "expiration": 1e30)"), (Window{epoch, horizon}));
  EXPECT_THAT([&] { window(R"(, "starttime": -1)"); }, Refuses("starttime must be"));
  EXPECT_THAT([&] { window(R"(, "starttime": 1e30)"); }, Refuses("starttime must be below"));
}

TEST(UnnamedFormat, RefusesAnUnknownWriter) {
  const Machine machine = two_nodes();
  std::string text = machine.print("rv1_shorthand", {{"/cluster0/node1", Hold::whole}});
  boost::replace_last(text, "fluxion:jgf_shorthand", "other");

  EXPECT_THAT([&] { read_unnamed(machine, text); }, Refuses("writer must be"));
}

TEST(UnnamedFormat, OtherTextIsInTheMachinesFormat) {
  const Machine machine = two_nodes();
  const std::string text = machine.print("jgf", {{"/cluster0/node1"}});

  EXPECT_EQ(read_unnamed(machine, text, "jgf_shorthand").claims,
            machine.claims({{"/cluster0/node1", Hold::whole}}));
  EXPECT_THAT([&] { read_unnamed(machine, text, "grug"); }, Refuses("must be an R document"));
}

}  // namespace
}  // namespace canopy::sets_test
