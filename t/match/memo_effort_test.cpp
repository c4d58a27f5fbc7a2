// Searches that rest on results remembered by subtree. After a booking, they may look again at its
// rack and no further.
#include <gtest/gtest.h>

#include "match/explain/explanation.hpp"
#include "match/shape.hpp"
#include "resource/text/hostlist.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

// 4,096 nodes, in racks of 16.
const Layout many_racks{.racks = 256, .nodes = 16, .sockets = 2, .cores = 8, .gpus = 2};

struct Case {
  const char *name, *policy, *shape;
};

class RepeatedJob : public testing::TestWithParam<Case> {};

TEST_P(RepeatedJob, LooksAtFewVertices) {
  TestCluster cluster(many_racks, GetParam().policy, /*flexible=*/true);
  Jobspec jobspec = job(read_shape(GetParam().shape).resources);
  jobspec.options.mhz = 2000;
  for (int i = 1; i <= 8; ++i) {
    jobspec.duration = Duration{100 * i};
    ASSERT_TRUE(cluster.place(jobspec));
  }
  const Effort effort = cluster.last_effort();
  EXPECT_LT(effort.entered + effort.weighed, 1000);
}

INSTANTIATE_TEST_SUITE_P(
    Cases, RepeatedJob,
    testing::Values(Case{"RangeInASlot", "low", "slot=2/core=2-6"},
                    Case{"RangeAmongEquals", "variation", "slot=2/core=2-6"},
                    Case{"RangeWithSteps", "high", "slot/core=3-12:2:*"},
                    Case{"OrSlot", "low", "[slot=2/core=4;slot=2/gpu]"},
                    Case{"RunsOfNodes", "locality", "node=4/slot/[core=4;gpu]"},
                    Case{"RunsAfterASibling", "locality", "[node=2/slot/gpu;slot/core=4]"},
                    Case{"RunsOfSlots", "locality", "slot=3/core=4"},
                    Case{"SlotsOfRankedNodes", "least-used", "slot=3/node"},
                    Case{"Frequency", "dvfs", "node=2/slot/core=4"},
                    Case{"SocketsOfKeptKeys", "least-waste", "slot=2/socket"}),
    [](const auto& info) { return info.param.name; });

TEST(NewShape, GoesStraightToTheBestRackIfAllJobsRankNodesAlike) {
  for (const char* policy : {"least-used", "fewest-free-gpus", "newest-block", "dvfs"}) {
    TestCluster cluster(many_racks, policy);
    for (int cores = 1; cores <= 4; ++cores)
      ASSERT_TRUE(cluster.place(job({some("node", 2, {slot(1, {some("core", cores)})})})));
    EXPECT_LT(cluster.last_effort().entered + cluster.last_effort().weighed, 300) << policy;
  }
}

TEST(NewShape, BoundToOneHostWeighsNoOtherRack) {
  TestCluster cluster(many_racks, "least-used");
  ASSERT_TRUE(cluster.place(
      job({slot(1, {some("core")})}, Duration{10}, Constraint::hosts(Hostlist("node77")))));
  EXPECT_LT(cluster.last_effort().weighed, 400);
}

TEST(NewTaskCount, SharesTheRunsOfOtherCounts) {
  Layout layout = many_racks;
  layout.pools = {64};
  layout.divisible = true;
  TestCluster cluster(layout, "locality");
  for (const char* shape : {"slot=20/[core;memory=2]", "slot=30/[core;memory=2]"})
    ASSERT_TRUE(cluster.place(job(read_shape(shape).resources)));
  EXPECT_LT(cluster.last_effort().entered, 3000);
}

TEST(Totals, GoBestFirstUnderLocality) {
  TestCluster cluster(many_racks, "locality");
  JobspecEntry nodes = some("node", 3, {exclusive(some("core", 20))});
  nodes.counts_are_totals = true;
  ASSERT_TRUE(cluster.match(job({nodes})));
  EXPECT_LT(cluster.last_effort().entered, 200);
}

TEST(Satisfiability, StopsAtTheFirstNodesThatWillDo) {
  for (const char* policy : {"low", "locality", "least-used", "random"}) {
    const TestCluster cluster(many_racks, policy);
    ASSERT_TRUE(cluster.could_ever_fit(read_shape("slot=2/core=2-6").resources));
    EXPECT_LT(cluster.last_effort().entered + cluster.last_effort().weighed, 50) << policy;
  }
}

TEST(Census, LooksOnlyAtTheRacksThatHaveChanged) {
  TestCluster cluster(many_racks, "lonode");
  const Jobspec jobspec = job(read_shape("node=2/slot/gpu=2").resources);
  EXPECT_EQ(cluster.census(cluster.request(jobspec)).examined, 4096);

  ASSERT_TRUE(cluster.place(job({slot(3, {some("node")})})));
  cluster.mark(cluster.at("/cluster0/rack200"), Status::down);
  const Census census = cluster.census(cluster.request(jobspec));

  EXPECT_EQ(census.fitting, 4096 - 3 - 16);
  EXPECT_EQ(census.examined, 2 * 16);
}

TEST(Census, DependsOnTheDurationWhereThereIsAReservation) {
  TestCluster cluster(many_racks, "lonode");
  Jobspec later = job({slot(3, {some("node")})});
  later.begin = time_at(50);
  ASSERT_TRUE(cluster.place(later, When::now_or_later));
  const auto fitting_for = [&](int seconds) {
    const Jobspec jobspec = job({slot(1, {some("node")})}, Duration{seconds});
    return cluster.census(cluster.request(jobspec)).fitting;
  };

  EXPECT_EQ(fitting_for(50), 4096);
  EXPECT_EQ(fitting_for(51), 4093);
  EXPECT_EQ(fitting_for(40), 4096);
  cluster.pass_time(Duration{20});
  EXPECT_EQ(fitting_for(40), 4093);
}

}  // namespace
}  // namespace canopy
