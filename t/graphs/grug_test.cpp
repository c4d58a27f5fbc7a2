#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "graphs/grug/picture.hpp"
#include "t/graphs/machine_views.hpp"

namespace canopy::machine_views {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Data = std::vector<std::pair<std::string, std::string>>;

// Line 1 declares the keys and line 2 the root `cluster`. Each later element takes one line.
class RecipeText {
 public:
  RecipeText() { kind("cluster", {{"root", "1"}}); }

  // A label such as "node.fed" stands for the type `node`.
  RecipeText& kind(const std::string& label, Data data = {}) {
    const std::string type = label.substr(0, label.find('.'));
    data.insert(data.end(), {{"type", type}, {"basename", type}});
    return line(fmt::format("<node id='{}'>{}</node>", label, elements(data)));
  }
  RecipeText& edge(const std::string& source, const std::string& target, const Data& data = {}) {
    return line(
        fmt::format("<edge source='{}' target='{}'>{}</edge>", source, target, elements(data)));
  }
  RecipeText& times(const std::string& source, std::int64_t scale, const std::string& target,
                    Data data = {}) {
    data.emplace_back("multi_scale", std::to_string(scale));
    return kind(target).edge(source, target, data);
  }
  // A root `feed`, and a kind that is linked to it in the subsystem `power`.
  RecipeText& feeding(const std::string& target) {
    return kind("feed", {{"root", "1"}, {"subsystem", "power"}})
        .supplying("feed", target, "ASSOCIATE_IN");
  }
  RecipeText& supplying(const std::string& source, const std::string& target,
                        const std::string& method, Data data = {}) {
    data.insert(data.end(), {{"e_subsystem", "power"}, {"gen_method", method}});
    return kind(target, {{"subsystem", "power"}}).edge(source, target, data);
  }
  RecipeText& line(const std::string& text) {
    body_ += text + '\n';
    return *this;
  }

  std::string text() const {
    const Data for_nodes = {{"root", "0"}, {"type", ""},  {"basename", ""},
                            {"unit", ""},  {"size", "1"}, {"subsystem", "containment"}};
    const Data for_edges = {{"e_subsystem", "containment"},
                            {"gen_method", "MULTIPLY"},
                            {"multi_scale", "1"},
                            {"id_scope", "0"},
                            {"id_start", "0"},
                            {"id_stride", "1"},
                            {"as_tgt_subsystem", "containment"},
                            {"as_src_uplvl", "1"},
                            {"as_tgt_uplvl", "1"}};
    return fmt::format("<graphml>{}{}<graph>\n{}</graph></graphml>", keys("node", for_nodes),
                       keys("edge", for_edges), body_);
  }
  std::string text_with(const std::string& from, const std::string& to) const {
    return boost::replace_first_copy(text(), from, to);
  }
  Graph graph() const { return load("r.graphml", text()); }
  std::string fault() const { return refusal("r.graphml", text()); }

 private:
  static std::string elements(const Data& data) {
    std::string text;
    for (const auto& [key, value] : data)
      text += fmt::format("<data key='{}'>{}</data>", key, value);
    return text;
  }
  static std::string keys(std::string_view owner, const Data& defaults) {
    std::string text;
    for (const auto& [name, value] : defaults)
      text += fmt::format("<key id='{0}' for='{1}' attr.name='{0}'><default>{2}</default></key>",
                          name, owner, value);
    return text;
  }

  std::string body_;
};

std::vector<std::int64_t> core_ids(const Data& numbering) {
  RecipeText recipe;
  recipe.times("cluster", 2, "node")
      .times("node", 2, "socket")
      .times("socket", 2, "core", numbering);
  return each("core", recipe.graph(), &Graph::id);
}

RecipeText two_racks() {
  return RecipeText()
      .times("cluster", 2, "rack")
      .times("rack", 1, "pdu", {{"id_scope", "1"}})
      .times("rack", 2, "node", {{"id_scope", "1"}});
}

TEST(Grug, AppliesEachEdgeToAllParentsBeforeGoingOn) {
  const Graph graph = RecipeText()
                          .times("cluster", 2, "node")
                          .times("node", 2, "core")
                          .times("node", 1, "gpu")
                          .graph();

  EXPECT_EQ(outline(graph), "cluster0(node0(core0 core1 gpu0) node1(core0 core1 gpu0))");
  EXPECT_THAT(each("core", graph, &Graph::uniq_id), ElementsAre(3, 4, 5, 6));
  EXPECT_THAT(each("gpu", graph, &Graph::uniq_id), ElementsAre(7, 8));
}

TEST(Grug, RanksNodesAlone) {
  const Graph graph = RecipeText()
                          .times("cluster", 2, "rack")
                          .times("rack", 2, "node")
                          .times("node", 1, "core")
                          .graph();

  EXPECT_THAT(each("node", graph, &Graph::rank), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(each("core", graph, &Graph::rank), ElementsAre(-1, -1, -1, -1));
}

TEST(Grug, NumbersChildrenWithinTheirIdScope) {
  EXPECT_THAT(core_ids({{"id_scope", "-1"}}), Each(-1));
  EXPECT_THAT(core_ids({{"id_scope", "0"}}), ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
  EXPECT_THAT(core_ids({{"id_scope", "1"}}), ElementsAre(0, 1, 2, 3, 0, 1, 2, 3));
  EXPECT_THAT(core_ids({{"id_scope", "9"}}), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Grug, UsesTheStrideOnlyInAScope) {
  EXPECT_THAT(core_ids({{"id_start", "5"}, {"id_stride", "2"}}),
              ElementsAre(5, 6, 5, 6, 5, 6, 5, 6));
  EXPECT_THAT(core_ids({{"id_scope", "1"}, {"id_start", "5"}, {"id_stride", "2"}}),
              ElementsAre(5, 7, 9, 11, 5, 7, 9, 11));
}

TEST(Grug, TakesDefaultsFromTheFileAndElseZero) {
  const RecipeText recipe = RecipeText().kind("node").edge("cluster", "node");
  const std::string usual = "'multi_scale'><default>1</default>";

  EXPECT_EQ(outline(load("r", recipe.text_with(usual, "'multi_scale'><default> 2 </default>"))),
            "cluster0(node0 node1)");
  EXPECT_EQ(outline(load("r", recipe.text_with(usual, "'multi_scale'>"))), "cluster0");
}

TEST(Grug, KeepsSizesOf64Bits) {
  const Graph graph = RecipeText()
                          .kind("memory", {{"size", "68719476736"}, {"unit", "B"}})
                          .edge("cluster", "memory")
                          .graph();

  EXPECT_EQ(graph.kind(vertex_at(graph, "/cluster0/memory0")).size, 68719476736);
  EXPECT_EQ(graph.kind(vertex_at(graph, "/cluster0/memory0")).unit, "B");
}

TEST(Grug, ExpandsAKindThroughItsFirstEdgeOnly) {
  const Graph graph = RecipeText()
                          .times("cluster", 1, "rack")
                          .times("rack", 1, "node")
                          .edge("cluster", "node")
                          .graph();

  EXPECT_EQ(outline(graph), "cluster0(rack0(node0))");
}

TEST(Grug, AssociatesEveryVertexOfAType) {
  const Graph graph = two_racks().feeding("node.fed").graph();

  EXPECT_EQ(outline(graph, "power"), "feed0(node0 node1 node2 node3)");
  EXPECT_EQ(vertex_at(graph, "/feed0/node3"), vertex_at(graph, "/cluster0/rack1/node3"));
}

TEST(Grug, AssociatesByPathWithinTheSameAncestor) {
  const Graph graph = two_racks()
                          .feeding("pdu.fed")
                          .supplying("pdu.fed", "node.fed", "ASSOCIATE_BY_PATH_IN")
                          .graph();

  EXPECT_EQ(outline(graph, "power"), "feed0(pdu0(node0 node1) pdu1(node2 node3))");
}

TEST(Grug, MultipliesOnceBeneathAVertexThatTwoParentsShare) {
  RecipeText recipe =
      two_racks().feeding("pdu.fed").supplying("pdu.fed", "rack.fed", "ASSOCIATE_IN");
  const Graph graph = recipe.supplying("rack.fed", "watts", "MULTIPLY").graph();

  EXPECT_EQ(outline(graph, "power"),
            "feed0(pdu0(rack0(watts0) rack1(watts0)) pdu1(rack0(watts0) rack1(watts0)))");
  EXPECT_EQ(each("watts", graph, &Graph::id).size(), 2);
}

TEST(Grug, ReadsAByteOrderMarkCrlfAndStrayText) {
  const std::string saved = boost::replace_all_copy(
      two_racks().text_with("<graphml>", "\xEF\xBB\xBF<graphml> stray"), "\n", "\r\n");

  EXPECT_EQ(outline(load("r", saved)), outline(two_racks().graph()));
}

TEST(Grug, RefusesCycles) {
  EXPECT_EQ(two_racks().edge("node", "rack").fault(),
            "r.graphml:9: the edge from 'node' to 'rack' closes a cycle");
  EXPECT_THAT(two_racks().edge("node", "node").fault(), HasSubstr("closes a cycle"));
  EXPECT_THAT(two_racks()
                  .kind("rack.again")
                  .edge("node", "rack.again", {{"gen_method", "ASSOCIATE_IN"}})
                  .fault(),
              AllOf(StartsWith("r.graphml:10: "), HasSubstr("closes a cycle")));
}

TEST(Grug, RefusesWhatNoRootReaches) {
  EXPECT_THAT(two_racks().kind("gpu").fault(), StartsWith("r.graphml:9: no root reaches 'gpu'"));
  EXPECT_THAT(refusal("r", two_racks().text_with("'root'>1", "'root'>0")), HasSubstr("no root"));
}

TEST(Grug, RefusesASecondRootOfOneSubsystem) {
  EXPECT_THAT(two_racks().kind("site", {{"root", "1"}}).fault(),
              StartsWith("r.graphml:9: 'site0' is a second root"));
}

TEST(Grug, SuggestsTheNameBehindASlip) {
  const auto suggests = [](const std::string& name) {
    return HasSubstr("did you mean '" + name + "'");
  };

  EXPECT_THAT(two_racks().edge("rack", "nodes").fault(), suggests("node"));
  EXPECT_THAT(two_racks().edge("rack", "node", {{"multiscale", "2"}}).fault(),
              suggests("multi_scale"));
  EXPECT_THAT(two_racks().edge("rack", "node", {{"gen_method", "MULTIPLE"}}).fault(),
              suggests("MULTIPLY"));
  EXPECT_THAT(two_racks().line("<egde/>").fault(), suggests("edge"));
  EXPECT_THAT(refusal("r", two_racks().text_with("name='size'", "name='sise'")), suggests("size"));
}

TEST(Grug, RefusesBadNumbers) {
  EXPECT_EQ(RecipeText().times("cluster", -2, "node").fault(),
            "r.graphml:4: multi_scale must be 0 or more, got '-2'");
  EXPECT_EQ(RecipeText().kind("memory", {{"size", "16GB"}}).fault(),
            "r.graphml:3: size must be a 64-bit integer, got '16GB'");
  EXPECT_THAT(
      RecipeText().times("cluster", 2, "node", {{"id_start", "9223372036854775807"}}).fault(),
      HasSubstr("passes 64 bits"));
}

TEST(Grug, RefusesWhatIsDeclaredTwice) {
  EXPECT_EQ(two_racks().kind("rack").fault(), "r.graphml:9: the node 'rack' is declared twice");
  EXPECT_EQ(RecipeText().kind("gpu", {{"size", "1"}, {"size", "2"}}).fault(),
            "r.graphml:3: size is given twice");
}

TEST(Grug, RefusesARecipePastTheLimits) {
  EXPECT_THAT(
      RecipeText().times("cluster", 1'000'000, "node").times("node", INT64_MAX, "core").fault(),
      StartsWith("r.graphml:6: too many vertices"));

  RecipeText dense = RecipeText()
                         .times("cluster", 10'000, "pdu")
                         .times("cluster", 10'000, "node")
                         .feeding("pdu.fed");
  EXPECT_THAT(dense.supplying("pdu.fed", "node.fed", "ASSOCIATE_IN").fault(),
              HasSubstr("too many edges"));

  RecipeText deep = RecipeText().times("cluster", 1, "level.0");
  for (std::size_t level = 0; level < limits::machine_depth; ++level)
    deep.times(fmt::format("level.{}", level), 1, fmt::format("level.{}", level + 1));
  EXPECT_THAT(deep.fault(), HasSubstr("too deep"));
}

TEST(Grug, RefusesFilesThatAreNotRecipes) {
  EXPECT_EQ(refusal("r", ""), "r: the file is empty");
  EXPECT_THAT(refusal("r", "version: 1\n"), StartsWith("r: not XML"));
  EXPECT_THAT(refusal("r", "<topology/>"), HasSubstr("must be <graphml>, got 'topology'"));
  EXPECT_THAT(refusal("r", "<graphml>\n<graph>\n<node id="), StartsWith("r:3: broken XML"));
}

TEST(RecipePicture, ShowsAttributesOnlyWhenAsked) {
  const std::string text = two_racks().feeding("pdu.fed").text();
  const Recipe recipe = read_recipe({"r", text});

  EXPECT_THAT(
      recipe_as_dot(recipe, RecipeDetail::outline),
      AllOf(HasSubstr("1 [label=\"rack\"]"), HasSubstr("0 -> 1 [label=\"containment x2\"]"),
            HasSubstr("4 -> 5 [label=\"power\", style=dashed]"), Not(HasSubstr("id_scope"))));
  EXPECT_THAT(recipe_as_dot(recipe, RecipeDetail::attributes),
              AllOf(HasSubstr("\\ntype=rack"), HasSubstr("\\nid_scope=1"),
                    HasSubstr("\\ngen_method=ASSOCIATE_IN")));
}

}  // namespace
}  // namespace canopy::machine_views
