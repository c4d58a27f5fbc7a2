#include <gmock/gmock.h>

#include "resource/prune_filters.hpp"
#include "t/complaint.hpp"
#include "t/match/four_nodes.hpp"

namespace canopy {
namespace {

using testing::ElementsAre;

class PruneFilters : public testing::Test {
 protected:
  std::string_view counted(std::string_view filters, std::string_view type) const {
    const auto found = Filters(filters).look_order_types(graph)[index_of(*graph.find_type(type))];
    if (!found) return "none";
    return found == no_type ? "absent" : graph.type_name(*found);
  }

  const Graph graph = four_nodes();
  const Tree tree{graph, SubsystemId{0}};
};

TEST_F(PruneFilters, ArePairsInWhichBlanksAreIgnored) {
  const Filters filters(" ALL : core, rack:fpga");

  for (const char* type : {"core", "rack", "fpga"}) EXPECT_TRUE(filters.mentions(type)) << type;
  EXPECT_FALSE(filters.mentions("ALL"));
  for (const char* text : {"core", ":core", "ALL:", "a:b:c"})
    EXPECT_THAT(complaint_of([&] { Filters{text}; }), testing::HasSubstr("HIGH:LOW")) << text;
}

TEST_F(PruneFilters, OrderAVertexByAnotherTypeThanItsOwn) {
  EXPECT_EQ(counted("ALL:core,ALL:node", "cluster"), "node");
  EXPECT_EQ(counted("ALL:core,ALL:node", "node"), "core");
  EXPECT_EQ(counted("ALL:node", "node"), "none");
}

TEST_F(PruneFilters, OrderByKnownTypesThenTheMachinesThenAnyOther) {
  EXPECT_EQ(counted("ALL:node,ALL:core", "cluster"), "node");
  EXPECT_EQ(counted("ALL:memory,ALL:gpu", "cluster"), "memory");
  EXPECT_EQ(counted("ALL:fpga,ALL:memory", "cluster"), "absent");
}

TEST_F(PruneFilters, ThatNameATypeOrderItOnlyWhereNoneForAllDoes) {
  EXPECT_EQ(counted("node:memory,ALL:node", "node"), "memory");
  EXPECT_EQ(counted("node:memory,ALL:core", "node"), "core");
}

TEST_F(PruneFilters, TrackTheirRightSidesAndEveryLeafType) {
  // The types are cluster, node, core and memory.
  EXPECT_THAT(Filters("").tracked_types(graph, tree), ElementsAre(false, false, true, true));
  EXPECT_THAT(Filters("cluster:node").tracked_types(graph, tree),
              ElementsAre(false, true, true, true));
}

}  // namespace
}  // namespace canopy
