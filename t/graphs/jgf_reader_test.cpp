#include <boost/algorithm/string/replace.hpp>

#include "graphs/sets.hpp"
#include "t/graphs/set_fixture.hpp"

namespace canopy::sets_test {
namespace {

using testing::ElementsAre;

// A machine of one vertex, whose metadata is on line 2.
std::string lone(const std::string& metadata, const std::string& id = "7") {
  return R"({"graph": {"nodes": [{"id": ")" + id + "\",\n" +
         R"("metadata": {"paths": {"containment": "/top"}, )" + metadata + "}}]}}";
}

const std::vector<Vertex> small = {{"/cluster0"}, {"/cluster0/node0", 0}, {"/cluster0/node1", 1}};
constexpr VertexId first{0};

TEST(JgfReader, FillsInWhatIsOmitted) {
  const Graph graph = load(lone(R"("type": "pool")"));

  EXPECT_EQ(graph.uniq_id(first), 7);
  EXPECT_EQ(graph.id(first), 7);
  EXPECT_EQ(graph.name(first), "pool7");
  EXPECT_EQ(graph.rank(first), -1);
  EXPECT_EQ(graph.kind(first), (Kind{graph.type(first), "pool", 1, "", false}));
  EXPECT_EQ(graph.status(first), Status::up);
  EXPECT_EQ(graph.path(SubsystemId{}, first), "/top");
}

std::string edge_with(const std::string& source, const std::string& target,
                      const std::string& more) {
  return "{" + more + ", " + jgf_edge(source, target).substr(1);
}

TEST(JgfReader, PassesOverAnEdgeThatIsMarkedAsTheWayBack) {
  for (const std::string mark :
       {R"("metadata": {"name": {"containment": "in"}})", R"("metadata": {"name": "in"})",
        R"("relation": "in")",
        R"("metadata": {"subsystem": "containment", "relation": "part_of"})"})
    EXPECT_EQ(load(jgf_of(small, {edge_with("/cluster0/node1", "/cluster0", mark)})).edge_count(),
              2)
        << mark;
}

TEST(JgfReader, TakesTheSubsystemOfAnEdgeFromItsName) {
  const std::string mark = R"("metadata": {"name": {"power": "supplies_to"}})";
  std::string text = jgf_of(small, {edge_with("/cluster0/node0", "/cluster0/node1", mark)});
  boost::replace_first(text, R"("containment": "/cluster0/node0")",
                       R"("containment": "/cluster0/node0", "power": "/node0")");
  const Graph graph = load(text);

  EXPECT_THAT(child_names(graph, "/cluster0/node0"), ElementsAre());
  EXPECT_TRUE(std::ranges::equal(graph.children(graph.find_subsystem("power").value(), VertexId(1)),
                                 std::array{VertexId(2)}));
}

TEST(JgfReader, RefusesAnEdgeInASubsystemWithoutPaths) {
  for (const std::string mark : {R"("metadata": {"subsystem": "containmnet"})",
                                 R"("metadata": {"name": {"containmnet": "contains"}})"})
    EXPECT_THAT(
        [&] { load(jgf_of(small, {edge_with("/cluster0/node0", "/cluster0/node1", mark)})); },
        Refuses("machine.json:7: an edge is in the subsystem 'containmnet', but no node has"));
}

TEST(JgfReader, ReadsEveryField) {
  const Graph graph = load(lone(
      R"("type": "memory", "basename": "m", "name": "bank", "id": 3, "uniq_id": 9, "rank": 2,
         "size": 68719476736, "unit": "B", "divisible": true, "status": 1, "properties": {"a": "b"})"));

  EXPECT_EQ(graph.kind(first), (Kind{*graph.find_type("memory"), "m", 68719476736, "B", true}));
  EXPECT_EQ(graph.name(first), "bank");
  EXPECT_EQ(graph.id(first), 3);
  EXPECT_EQ(graph.uniq_id(first), 9);
  EXPECT_EQ(graph.rank(first), 2);
  EXPECT_EQ(graph.status(first), Status::down);
  EXPECT_EQ(graph.properties(first), (Properties{{"a", "b"}}));
}

TEST(JgfReader, CarriesNothingFromOneNodeToTheNext) {
  const Graph graph = load(jgf_of({
      {"/cluster0"},
      {"/cluster0/m0", 0, R"("size": 4, "unit": "GB", "divisible": true, "status": 1,
                             "basename": "b", "properties": {"a": ""})"},
      {"/cluster0/m1"},
  }));
  const VertexId plain = vertex_at(graph, "/cluster0/m1");

  EXPECT_EQ(graph.kind(plain), (Kind{*graph.find_type("m"), "m"}));
  EXPECT_EQ(graph.status(plain), Status::up);
  EXPECT_TRUE(graph.properties(plain).empty());
}

TEST(JgfReader, OnlyANodeTakesItsIdFromItsName) {
  EXPECT_EQ(load(lone(R"("type": "node", "name": "n012")")).id(first), 12);
  EXPECT_EQ(load(lone(R"("type": "rack", "name": "r012")")).id(first), 7);
  EXPECT_EQ(load(lone(R"("type": "node", "name": "vm20240611093000123456")")).id(first), 7);
}

TEST(JgfReader, AnIdOfMinusOneShowsInTheDefaultName) {
  EXPECT_EQ(load(lone(R"("type": "pool", "id": -1)")).name(first), "pool-1");
}

TEST(JgfReader, IgnoresOtherKeysAndNullMaps) {
  const Graph graph =
      load(lone(R"("type": "pool", "x": {"type": 1, "size": [{"id": 2.5}]}, "properties": null)"));

  EXPECT_EQ(graph.name(first), "pool7");
}

TEST(JgfReader, TakesAWholeNumberWrittenWithAPoint) {
  EXPECT_EQ(load(lone(R"("type": "pool", "size": 64.0)")).kind(first).size, 64);
}

TEST(JgfReader, TakesEdgesBeforeNodesAndChildrenBeforeParents) {
  const Graph graph =
      load(fmt::format(R"({{"graph": {{"edges": [{}, {}], "nodes": [{}, {}, {}]}}}})",
                       jgf_edge("/c0", "/c0/b0"), jgf_edge("/c0", "/c0/a0"),
                       jgf_node({"/c0/a0"}, 1), jgf_node({"/c0/b0"}, 2), jgf_node({"/c0"}, 0)));

  EXPECT_THAT(child_names(graph, "/c0"), ElementsAre("b0", "a0"));
}

TEST(JgfReader, IdsAreTextEvenWhenTheyLookLikeNumbers) {
  std::string text = jgf_of(small);
  for (const auto& [path, id] :
       {std::pair{"/cluster0", "7"}, {"/cluster0/node0", "07"}, {"/cluster0/node1", "7000000000"}})
    for (const char* key : {"id", "source", "target"})
      boost::replace_all(text, fmt::format(R"("{}": "{}")", key, path),
                         fmt::format(R"("{}": "{}")", key, id));

  EXPECT_THAT(child_names(load(text), "/cluster0"), ElementsAre("node0", "node1"));
}

TEST(JgfReader, ANodeWithAnEarlierPathAndRankIsThatVertex) {
  const auto with_second = [](int rank, const std::string& parent) {
    std::string text = jgf_of({{"/c0"}, {"/c0/r0"}, {"/c0/n0", 0}}, {jgf_edge(parent, "again")});
    std::string again = jgf_node({"/c0/n0", rank}, 3);
    boost::replace_first(again, "/c0/n0", "again");
    boost::replace_first(text, R"(], "edges")", "," + again + R"(], "edges")");
    return load(text);
  };

  EXPECT_EQ(with_second(0, "/c0/r0").vertex_count(), 3);
  EXPECT_EQ(with_second(1, "/c0").vertex_count(), 4);
}

TEST(JgfReader, UndoesEscapesInKeysAndValuesWhereverTheyStand) {
  const Graph graph = load(R"({"note": "\\", "graph": {
    "edges": [{"source": "\u0030", "target": "1"}],
    "nodes": [{"id": "0", "metadata": {"t\u0079pe": "c", "paths": {"containment": "\/c0"}}},
              {"id": "1", "metadata": {"type": "a\"", "paths": {"containment": "/c0/a"}}}]}})");

  EXPECT_THAT(child_names(graph, "/c0"), ElementsAre("a\"1"));
}

TEST(JgfReader, LoadsAFileSavedOnWindows) {
  const std::string text = "\xEF\xBB\xBF" + boost::replace_all_copy(jgf_of(small), "\n", "\r\n\t");

  EXPECT_THAT(child_names(load(text), "/cluster0"), ElementsAre("node0", "node1"));
}

TEST(JgfReader, NamesTheLineAndCauseOfABadField) {
  const std::pair<const char*, const char*> cases[] = {
      {R"("type": 4)", ":2: type must be a string, got the number 4"},
      {R"("type": "a", "size": "4")", ":2: size must be an integer, got the string '4'"},
      {R"("type": "a", "size": null)", ":2: size must be an integer, got null"},
      {R"("type": "a", "size": 1e16)", ":2: size must be an integer, got 1"},
      {R"("type": "a", "size": 1.5)", ":2: size must be an integer, got 1.5"},
      {R"("type": "a", "id": 9223372036854775808)", ":2: id must be an integer, got 922"},
      {R"("type": "a", "exclusive": 1)", ":2: exclusive must be true or false"},
      {R"("type": "a", "status": 2)", ":2: status must be 0 for up or 1 for down, got 2"},
      {R"("type": "a", "properties": [])", ":2: properties must be an object, got a list"},
      {R"("type": "a", "properties": {"k": true})", ":2: the value of a property must be a string"},
      {R"("type": "a", "type": "b")", ":2: the key 'type' is given twice"},
      {R"("type": "a", "properties": {"k": "", "k": ""})", ":2: the key 'k' is given twice"},
      {R"("type": "a", "size": -8)", ":1: size must not be negative, got -8"},
      {R"("type": "a", "rank": -2)", ":1: rank must be at least -1"},
      {R"("size": 1)", ":1: node '7' has no 'type'"},
      {R"("type": "a",)", ":2: not valid JSON at '}}]}}'"},
  };
  for (const auto& [metadata, message] : cases)
    EXPECT_THAT([text = lone(metadata)] { load(text); },
                Refuses(std::string("machine.json") + message));
}

TEST(JgfReader, AnIdThatIsNoNumberNeedsAUniqId) {
  EXPECT_THAT([] { load(lone(R"("type": "a")", "top")); }, Refuses("'top' needs a 'uniq_id'"));
}

TEST(JgfReader, NamesTheLineOfAFaultInTheShape) {
  const auto with_edge = [](const char* source, const char* target) {
    return [=] { load(jgf_of(small, {jgf_edge(source, target)})); };
  };
  const auto with_vertex = [](const char* path) {
    return [=] { load(jgf_of({{"/cluster0"}, {path}})); };
  };

  EXPECT_THAT(with_edge("/cluster0", "x"),
              Refuses(":7: the target of an edge is 'x', but no node"));
  EXPECT_THAT(with_edge("/cluster0/node0", "/cluster0/node0"), Refuses("json:7: "));
  EXPECT_THAT(with_edge("/cluster0", "/cluster0/node1"), Refuses(":6: the edge from"));
  EXPECT_THAT(with_vertex("/cluster0/rack0/node0"),
              Refuses(":3: no root reaches '/cluster0/rack0/node0'"));
  EXPECT_THAT(with_vertex("/cluster1"), Refuses(":3: 'cluster1' is a second root"));
  EXPECT_THAT(with_vertex("/cluster0"), Refuses(":3: two nodes have the id '/cluster0'"));
}

TEST(JgfReader, RefusesEveryFileThatIsCutShort) {
  const std::string text = jgf_of(small);
  for (std::size_t size = 0; size + 1 < text.size(); ++size)
    ASSERT_THAT([&] { load(text.substr(0, size)); }, Refuses("machine.json:")) << size;
}

TEST(JgfReader, RefusesWhatIsNotOneJgfDocument) {
  const std::string text = jgf_of(small);

  EXPECT_THAT([&] { load(text + text); }, Refuses(":7: there is more text after"));
  EXPECT_THAT([&] { load(text + '\0'); }, Refuses(":7: there is more text after"));
  EXPECT_THAT([] { load("[]"); }, Refuses("a JGF document must be an object, got a list"));
  EXPECT_THAT([] { load("{}"); }, Refuses("the key 'graph' is missing"));
  EXPECT_THAT([] { load(jgf_of({})); }, Refuses("machine.json: the machine is empty"));
  EXPECT_THAT([] { load(R"({"x": )" + std::string(100'000, '[')); }, Refuses("nests deeper"));
}

Graph attach(Graph graph, const std::string& text) {
  graph.graft(read_jgf_graft(graph, {"more.json", text}));
  return graph;
}

TEST(Attach, PutsNewChildrenLastAndKeepsTheOldVertices) {
  const Graph old = load(jgf_of(small));
  const Graph grown = attach(old, jgf_of({{"/cluster0/node2/core0", 2},
                                          {"/cluster0/node2", 2},
                                          {"/cluster0/node0", 0},
                                          {"/cluster0"}}));

  EXPECT_THAT(child_names(grown, "/cluster0"), ElementsAre("node0", "node1", "node2"));
  EXPECT_THAT(child_names(grown, "/cluster0/node2"), ElementsAre("core0"));
  EXPECT_EQ(vertex_at(grown, "/cluster0/node1"), vertex_at(old, "/cluster0/node1"));
}

TEST(Attach, AddsNoEdgeBetweenOldVertices) {
  const Graph old = load(jgf_of(small));
  const Graph same = attach(old, jgf_of(small, {jgf_edge("/cluster0/node0", "/cluster0/node1")}));

  EXPECT_EQ(same.vertex_count(), old.vertex_count());
  EXPECT_EQ(same.edge_count(), old.edge_count());
}

TEST(Attach, RefusesWhatHangsFromNothingInTheMachine) {
  const Graph old = load(jgf_of(small));

  EXPECT_THAT(
      [&] {
        attach(old, jgf_of({{"/cluster0/node2", 2}}));
      },
      Refuses("more.json:2: no root reaches"));
  EXPECT_THAT([&] { attach(old, jgf_of({{"/other0"}})); }, Refuses("second root"));
}

}  // namespace
}  // namespace canopy::sets_test
