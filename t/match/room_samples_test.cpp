#include "match/walk/room_samples.hpp"

#include <gtest/gtest.h>

#include <random>

#include "match/walk/payoff.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

// Enough nodes for a sieve, with a backlog of jobs in many shapes.
class Backlog : public TestCluster {
 public:
  static constexpr int nodes = 140;

  explicit Backlog(const char* policy)
      : TestCluster({.racks = 2, .nodes = nodes / 2, .cores = 4, .pools = {700}, .divisible = true},
                    policy) {}

  Amount up_to(unsigned most) { return Amount(1 + random_() % most); }
  Jobspec next_job() {
    const Entries share{slot(1, {some("core", up_to(4)), some("memory", up_to(700))})};
    JobspecEntry top = some("node", up_to(up_to(3) == 1 ? 60 : 8), share);
    if (up_to(8) == 1) top = slot(up_to(20), {some("node")});
    if (up_to(8) == 1) top = slot(up_to(30), share.front().with);
    return job({top}, Duration{up_to(up_to(10) == 1 ? 20 : 3000)});
  }

 private:
  std::mt19937 random_{1};
};

std::vector<Total> needs_of(const Cluster& cluster, Amount cores, Amount gigabytes) {
  return {{cluster.graph().core_type(), cores},
          {cluster.graph().memory_type(), gigabytes * parts_per_unit}};
}

// By the node's own planner.
bool has_room(const Ledger& ledger, TreePosition node, std::span<const Total> needs,
              Window window) {
  const SubtreeClass& subtree = ledger.tree().class_of(node);
  const Timeline& timeline = ledger.planners().timeline(ledger.tree().branch(node));
  return ledger.has_room({node, Hold::shared}, window) &&
         std::ranges::all_of(needs, [&](Total need) {
           const auto column = AggregatePlanners::column_of_total(*subtree.total_index(need.type));
           return timeline.peak(window, column) + need.amount <= subtree.total(need.type);
         });
}

TEST(RoomSieve, HoldsBackNoNodeThatHasRoomAsTheScheduleChanges) {
  Backlog cluster("lonode");
  RoomSamples samples(cluster.ledger());
  for (int round = 0; round < 150; ++round) {
    ASSERT_TRUE(cluster.place(cluster.next_job(), When::now_or_later));
    if (const JobId job{cluster.up_to(400)}; cluster.ledger().is_live(job)) cluster.release(job);
    if (round % 20 == 19) cluster.pass_time(Duration{cluster.up_to(500)});
    const auto needs = needs_of(cluster, cluster.up_to(4), cluster.up_to(700));
    const Duration duration{500 + cluster.up_to(3000)};
    const Time from = cluster.now() + Duration{cluster.up_to(1000)};
    samples.prepare(cluster.ledger(), needs, duration);
    ASSERT_GE(duration, samples.spacing());
    RoomSieve sieve(cluster.ledger(), samples, needs, duration, from);

    int let_through = 0;
    for (Time bound = from; (bound = sieve.earliest()) < horizon;)
      for (const TreePosition node : sieve.advance()) {
        ++let_through;
        if (round % 5 != 0) continue;
        for (Time start = from; start < bound;
             start = cluster.ledger().next_event(start + Duration{1}))
          ASSERT_FALSE(has_room(cluster.ledger(), node, needs, {start, start + duration})) << round;
      }
    ASSERT_EQ(let_through, Backlog::nodes);
  }
}

TEST(RoomSieve, LetsFewNodesThroughBeforeOneThatHasRoom) {
  Backlog cluster("lonode");
  for (int round = 0; round < 200; ++round) cluster.place(cluster.next_job(), When::now_or_later);
  const auto needs = needs_of(cluster, 3, 500);
  const Duration duration{2000};
  const Entries share{slot(1, {some("core", 3), some("memory", 500)})};
  const Time start =
      cluster.match(job({some("node", 1, share)}, duration), When::now_or_later)->plan.window.start;
  RoomSamples samples(cluster.ledger());
  samples.prepare(cluster.ledger(), needs, duration);
  RoomSieve sieve(cluster.ledger(), samples, needs, duration, cluster.now());

  std::size_t let_through = 0;
  while (sieve.earliest() <= start) let_through += sieve.advance().size();

  EXPECT_GT(start, cluster.now());
  EXPECT_GE(let_through, 1);
  EXPECT_LT(let_through, Backlog::nodes / 5);
}

TEST(Payoff, TurnsSlowlyAndStaysOffLongAfterALoss) {
  const Backlog cluster("lonode");
  Payoff payoff(8);
  const auto searches_until_worth_it = [&] {
    int searches = 1;
    while (!payoff.is_worth_it(cluster.ledger(), 1, 1)) ++searches;
    return searches;
  };

  EXPECT_EQ(searches_until_worth_it(), 5);
  payoff.note_cost(cluster.ledger(), 4 * Backlog::nodes);
  EXPECT_EQ(searches_until_worth_it(), 1);
  payoff.note_cost(cluster.ledger(), 8 * Backlog::nodes);
  EXPECT_GT(searches_until_worth_it(), 64);
}

TEST(RoomSieve, LeavesEachReservationWhereAClusterWithoutItPutsIt) {
  for (const char* policy : {"lonode", "first", "hinodex"}) {
    Backlog cluster(policy);
    for (int round = 0; round < 250; ++round) {
      const Jobspec jobspec = cluster.next_job();
      // A copy has no caches, and its first search reads all planners.
      const auto expected = TestCluster(cluster).match(jobspec, When::now_or_later);
      ASSERT_EQ(cluster.place(jobspec, When::now_or_later), expected) << policy << ' ' << round;
      if (const JobId job{cluster.up_to(600)}; cluster.ledger().is_live(job)) cluster.release(job);
      if (round == 90) cluster.mark(cluster.at("/cluster0/rack0/node3"), Status::down);
      if (round % 40 == 39) cluster.pass_time(Duration{cluster.up_to(2000)});
    }
  }
}

}  // namespace
}  // namespace canopy
