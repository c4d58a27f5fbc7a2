#include <gmock/gmock.h>

#include <random>

#include "match/jobspec.hpp"
#include "match/jobspec/reading.hpp"
#include "resource/limits.hpp"
#include "resource/text/document.hpp"
#include "resource/tree.hpp"
#include "t/complaint.hpp"
#include "t/match/four_nodes.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;

class Constraints : public testing::Test {
 protected:
  static Constraint read(const std::string& text) {
    return read_constraint(read_yaml({"job", text}).root());
  }
  static std::string complaint(const std::string& text) {
    return complaint_of([&] { read(text); });
  }
  // The ids of the nodes that pass, a digit each.
  std::string admitted(const std::string& text) const {
    std::string ids;
    for (const VertexId node : read(text).admitted(graph, tree))
      ids += std::to_string(graph.id(node));
    return ids;
  }

  std::string random_constraint(int depth) {
    const std::string n = std::to_string(random() % 5);
    switch (random() % (depth > 0 ? 6 : 3)) {
      case 0: return "{hostlist: [node" + n + "]}";
      case 1: return "{ranks: [1" + n + "]}";
      case 2: return "{properties: [fast]}";
      default: break;
    }
    std::string text = std::array{"{and: [", "{or: [", "{not: ["}[random() % 3];
    for (auto parts = random() % 4; parts > 0; --parts) text += random_constraint(depth - 1) + ",";
    return text + "]}";
  }

  const Graph graph = four_nodes();
  const Tree tree{graph, SubsystemId{0}};
  std::mt19937 random{1};
};

TEST_F(Constraints, OnPropertiesLookAtKeysOrAtTheValuesGiven) {
  EXPECT_EQ(admitted("properties: [fast]"), "13");
  EXPECT_EQ(admitted("properties: [big, ^fast]"), "2");
  EXPECT_EQ(admitted("properties: [big=1]"), "2");
}

TEST_F(Constraints, OnHostsAndRanksAdmitEachNamedNodeOnceInOrder) {
  EXPECT_EQ(admitted("hostlist: ['node[3,1]', node3]"), "13");
  EXPECT_EQ(admitted("hostlist: ['node[2-999999]']"), "23");
  EXPECT_EQ(admitted("hostlist: [core0, node01]"), "");
  EXPECT_EQ(admitted("ranks: [13, 10-11]"), "013");
  EXPECT_EQ(admitted("ranks: [12-9223372036854775807]"), "23");
}

TEST_F(Constraints, CombineByAndOrAndNotAll) {
  const std::string parts = "[{properties: [fast]}, {ranks: [12-13]}]";

  EXPECT_EQ(admitted("and: " + parts), "3");
  EXPECT_EQ(admitted("or: " + parts), "123");
  EXPECT_EQ(admitted("not: " + parts), "012");
}

TEST_F(Constraints, WithEmptyListsFollowRfc31) {
  for (const char* text : {"{}", "properties: []", "and: []", "or: []"})
    EXPECT_TRUE(read(text).admits_all()) << text;
  for (const char* text : {"hostlist: []", "ranks: []", "not: []"})
    EXPECT_EQ(admitted(text), "") << text;
}

TEST_F(Constraints, FindThroughTheIndexWhatATestOfEveryNodeFinds) {
  for (int round = 0; round < 500; ++round) {
    const std::string text = random_constraint(3);
    const Constraint constraint = read(text);
    std::vector<VertexId> passing;
    for (std::uint32_t i = 0; i < graph.id_limit(); ++i)
      if (graph.is_node_type(graph.type(VertexId{i})) && constraint.admits(graph, VertexId{i}))
        passing.push_back(VertexId{i});
    ASSERT_EQ(constraint.admitted(graph, tree), passing) << text;
  }
}

TEST_F(Constraints, ThatAreMalformedAreRefusedWithTheLine) {
  EXPECT_THAT(complaint("hostlists: []"), HasSubstr("job:1: unknown key 'hostlists'"));
  EXPECT_THAT(complaint("ranks: []\nor: []"), HasSubstr("job:2: a constraint has one key"));
  EXPECT_THAT(complaint("hostlist:\n- n[1"), HasSubstr("job:2: bad hostlist"));
  EXPECT_THAT(complaint("ranks:\n- 2,1"), HasSubstr("job:2: bad idset"));
  EXPECT_EQ(complaint("properties: [a|b]"),
            "job:1: the property 'a|b' cannot hold the character |");
  EXPECT_THAT(complaint("or: [" + repeated("{},", limits::constraint_terms + 1) + "]"),
              HasSubstr("limit of 1000 terms"));
}

}  // namespace
}  // namespace canopy
