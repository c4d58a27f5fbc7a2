// Bounds on the work that goes into a reservation's start, without a clock.
#include <gtest/gtest.h>

#include <random>

#include "t/match/cluster.hpp"

namespace canopy {
namespace {

constexpr int racks = 32, nodes_in_a_rack = 8, all_nodes = racks * nodes_in_a_rack,
              cores_in_a_node = 4;

// Every other node is held for good. The rest become free one after the other.
class EveryOtherNode : public TestCluster {
 public:
  explicit EveryOtherNode(const char* policy)
      : TestCluster({.racks = racks, .nodes = nodes_in_a_rack, .cores = cores_in_a_node}, policy) {
    for (int node = 0; node < all_nodes; ++node)
      reserve({slot(1, {some("node")})}, node % 2 == 0 ? last_end : 1 + node);
  }

  static constexpr int last_end = 1000;
  static constexpr std::size_t one_walk = 2 * all_nodes * (1 + cores_in_a_node);
};

TEST(ReservationEffort, NoStartIsTriedAtWhichEveryRackIsShort) {
  EveryOtherNode cluster("low");
  Jobspec jobspec = job({some("node", 5, {slot(1, {some("core", cores_in_a_node)})})});
  jobspec.topology = Topology{.level = "rack", .max = 1};

  const auto placement = cluster.match(jobspec, When::now_or_later);

  EXPECT_EQ(seconds_of(placement.value().plan.window.start), cluster.last_end);
  EXPECT_LT(cluster.last_effort().entered, cluster.one_walk);
}

TEST(ReservationEffort, NoStartIsTriedWithoutARunOfNeighbours) {
  EveryOtherNode cluster("continuous");

  EXPECT_EQ(cluster.reserve({slot(2 * cores_in_a_node, {some("core")})}, 10), cluster.last_end);
  EXPECT_LT(cluster.last_effort().entered, 50);
}

TEST(ReservationEffort, ALookAtTheNodesRulesOutAMoveThatTheTotalsAllow) {
  TestCluster cluster({.nodes = 2, .cores = cores_in_a_node});
  cluster.reserve({some("node", 2, {slot(1, {some("core", 2)})})}, 100);
  const Jobspec wide = job({some("node", 1, {slot(1, {some("core", 3)})})}, Duration{10});
  ASSERT_TRUE(cluster.place(wide, When::now_or_later));

  EXPECT_EQ(cluster.earliest_start(cluster.request(wide), Duration{10}, time_at(100)), epoch);
  EXPECT_EQ(cluster.first_start_by_nodes(cluster.request(wide), timing_of(wide), JobId{2}, {}),
            horizon);
}

TEST(ReservationEffort, TheBoundOnAMoveNeverPassesTheStartThatACancelWouldGive) {
  std::mt19937 random(1);
  const auto up_to = [&](unsigned most) { return Amount(1 + random() % most); };
  TestCluster cluster({.racks = 2, .nodes = 3, .sockets = 2, .cores = cores_in_a_node});
  std::map<JobId, Jobspec> jobs;
  std::map<JobId, Moment> planned;
  int moves = 0, looks_in_vain = 0;
  for (int round = 0; round < 100; ++round) {
    JobspecEntry top = some("node", up_to(3), {exclusive(some("core", 2 + up_to(6)))});
    top.counts_are_totals = up_to(2) == 1;
    if (round % 4 == 0) top = slot(up_to(3), {some("core", 1 + up_to(5))});
    if (round % 15 == 0) top = slot(up_to(2), {some(round % 2 == 0 ? "node" : "rack")});
    const Jobspec added = job({top}, Duration{up_to(50)});
    ASSERT_TRUE(cluster.place(added, When::now_or_later));
    jobs.emplace(JobId{cluster.last_job}, added);
    planned[JobId{cluster.last_job}] = cluster.moment();
    if (jobs.size() < 25) continue;
    cluster.release(jobs.extract(jobs.begin()).key());
    for (const auto& [id, jobspec] : jobs) {
      const Plan old = cluster.ledger().find(id)->plan;
      if (old.window.start == epoch) continue;
      const Time bound = cluster.first_start_by_nodes(cluster.request(jobspec), timing_of(jobspec),
                                                      id, planned[id]);
      // On a copy, since a release would count as a gain for all the other jobs.
      TestCluster without_it = cluster;
      without_it.release(id);
      const Plan plan = without_it.match(jobspec, When::now_or_later).value().plan;
      const bool is_sooner = plan.window.start < old.window.start;
      ASSERT_TRUE(!is_sooner || bound <= plan.window.start) << round;
      looks_in_vain +=
          jobspec.resources.front().counts_are_totals && !is_sooner && bound < old.window.start ? 1
                                                                                                : 0;
      if (is_sooner) {
        ++moves;
        cluster.release(id);
        cluster.book(id, plan);
      }
      planned[id] = cluster.moment();
    }
  }
  EXPECT_GT(moves, 100);
  // The look at the nodes does not see that a rack is held.
  EXPECT_LT(looks_in_vain, moves / 4);
}

}  // namespace
}  // namespace canopy
