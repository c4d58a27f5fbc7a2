// Bounds on the vertices that a search looks at, so that lost pruning fails without a clock.
#include <gtest/gtest.h>

#include "match/matcher.hpp"
#include "match/request/node_selector.hpp"
#include "resource/text/hostlist.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

// 2,048 nodes and 47,000 vertices.
const Layout large{.racks = 16, .nodes = 128, .sockets = 2, .cores = 8, .gpus = 2};
constexpr std::size_t a_few_blocks = 200;

Entries on_nodes(Amount nodes, Amount cores, Amount gpus = 1) {
  return {some("node", nodes,
               {some("socket", 1, {slot(1, {some("core", cores), some("gpu", gpus)})})})};
}

class Visits : public testing::TestWithParam<const char*> {
 protected:
  // The first searches for a kind of entry can learn about the machine, once.
  std::size_t settled_effort(const Jobspec& jobspec, When when, bool fits) {
    for (int i = 0; i < 4; ++i) EXPECT_EQ(cluster_.match(jobspec, when).has_value(), fits);
    return cluster_.last_effort().entered;
  }

  TestCluster cluster_{large, GetParam()};
};

TEST_P(Visits, FollowTheAnswerOnAnEmptyMachine) {
  EXPECT_LT(settled_effort(job(on_nodes(2, 4)), When::now, true), a_few_blocks);
  EXPECT_LT(settled_effort(job({slot(1, {some("core", 4)})}), When::now, true), a_few_blocks);
  EXPECT_LT(settled_effort(job({slot(3, {some("node")})}), When::now, true), a_few_blocks);
}

TEST_P(Visits, SkipWhatIsFull) {
  ASSERT_TRUE(cluster_.place(job({some("node", 2040, {slot(2, {some("gpu", 2)})})})));
  EXPECT_LT(settled_effort(job(on_nodes(2, 4)), When::now, true), a_few_blocks);
}

TEST_P(Visits, AreNoneIfTheTotalsFallShort) {
  ASSERT_TRUE(cluster_.place(job({some("node", 2048, {slot(2, {some("gpu", 2)})})})));
  EXPECT_EQ(settled_effort(job(on_nodes(1, 4)), When::now, false), 0);
}

TEST_P(Visits, AreFewForARefusalOnAFragmentedMachine) {
  ASSERT_TRUE(cluster_.place(job({some("socket", 4096, {slot(1, {some("core", 5)})})})));
  EXPECT_LT(settled_effort(job({slot(1, {some("core", 7)})}), When::now, false), 20);
  EXPECT_LT(settled_effort(job(on_nodes(1, 4)), When::now, false), 20);
}

TEST_P(Visits, FollowTheAnswerInTheLastResort) {
  ASSERT_TRUE(cluster_.place(job({some("socket", 4096, {slot(1, {some("core", 5)})})})));
  const bool fits = !cluster_.makes_nodes_whole();
  EXPECT_LT(settled_effort(job({slot(1, {some("core", 4)})}), When::now, fits), a_few_blocks);
}

TEST_P(Visits, KeepToTheHostsThatAConstraintNames) {
  const Constraint named = Constraint::hosts(Hostlist("node[1000-1003]"));
  EXPECT_LT(settled_effort(job(on_nodes(2, 4), Duration{1}, named), When::now, true), 50);
}

TEST_P(Visits, JumpToTheStartOfAReservation) {
  for (int i = 1; i <= 128; ++i)
    ASSERT_EQ(cluster_.reserve({some("node", 16, {slot(2, {some("core", 5)})})}, 100 * i), 0);
  const std::size_t vertices_in_the_nodes_it_gets = 512 * 23;
  EXPECT_LT(settled_effort(job(on_nodes(512, 4)), When::now_or_later, true),
            vertices_in_the_nodes_it_gets + a_few_blocks);
}

TEST_P(Visits, KeepToTheRacksThatAJobWithATopologyGets) {
  using enum Topology::Preference;
  const std::size_t vertices_in_a_rack = 128 * 23;
  for (const Topology::Preference prefer : {pack, spread, none}) {
    Jobspec jobspec = job(on_nodes(2, 4));
    jobspec.topology = {"rack", prefer, 2};
    ASSERT_TRUE(cluster_.place(jobspec));
    jobspec.duration = Duration{77};
    ASSERT_TRUE(cluster_.place(jobspec));
    EXPECT_LT(cluster_.last_effort().entered, 4 * vertices_in_a_rack);
  }
}

TEST(FirstSearch, ForANewShapeGoesStraightToTheBestNodes) {
  for (const char* policy : {"lonode", "hinode"}) {
    TestCluster cluster({.racks = 64, .nodes = 8, .sockets = 2, .cores = 8}, policy);
    for (Amount cores = 1; cores <= 8; ++cores) {
      ASSERT_TRUE(cluster.match(job({slot(2, {some("core", cores)})})));
      EXPECT_LT(cluster.last_effort().entered, 50) << policy;
    }
  }
}

TEST(Compiling, CostsNoMoreOnAMachineOfManySizes) {
  const auto bytes_with = [](Amount sizes) {
    Layout layout{.nodes = 1, .sockets = 2, .cores = 4};
    for (Amount size = 1; size <= sizes; ++size) layout.pools.push_back(size);
    const TestCluster cluster(layout);
    Matcher matcher(cluster.ledger(), {});
    return compiled_bytes(*matcher.compile(cluster.ledger(), job({slot(1, {some("core", 2)})})));
  };

  EXPECT_EQ(bytes_with(400), bytes_with(2));
}

TEST(SetProperty, KeepsWhatIsKnownToBeFull) {
  TestCluster cluster(large, "lonode");
  ASSERT_TRUE(cluster.place(job({some("socket", 4096, {slot(1, {some("core", 5)})})})));
  for (int i = 0; i < 4; ++i) ASSERT_FALSE(cluster.match(job(on_nodes(1, 4))));
  cluster.set_property(cluster.at("/cluster0/rack0/node0"), "ib", "");
  ASSERT_FALSE(cluster.match(job(on_nodes(1, 4))));
  EXPECT_LT(cluster.last_effort().entered, 20);
}

TEST(PropertyConstraint, IsTestedOnTheNodesOnceForAllDurations) {
  const TestCluster cluster(Layout{});
  NodeSelector selector;
  for (int seconds = 1; seconds <= 10; ++seconds)
    selector.select(cluster.ledger(),
                    job(on_nodes(1, 1), Duration{seconds}, Constraint::property("ib")));
  EXPECT_EQ(selector.full_passes(), 1);
}

INSTANTIATE_TEST_SUITE_P(Policies, Visits,
                         testing::Values("first", "firstnodex", "low", "high", "lonode", "hinodex",
                                         "variation"));

}  // namespace
}  // namespace canopy
