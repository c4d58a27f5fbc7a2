// The policies that rank nodes or place ranks, and packing and spreading.
#include <gmock/gmock.h>

#include <set>

#include "match/policies/dvfs.hpp"
#include "t/complaint.hpp"
#include "t/match/cluster.hpp"
#include "t/match/random_inputs.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;

Entries each_one(const char* type, Amount slots = 1) { return {slot(slots, {some(type)})}; }

void set(TestCluster& cluster, int node, const char* key, const char* value) {
  cluster.set_property(cluster.at("/cluster0/node" + std::to_string(node)), key, value);
}

TEST(FreeGpus, PackOrSpreadJobsOverNodes) {
  for (const auto& [policy, second] :
       {std::pair{"fewest-free-gpus", "node0/gpu1"}, {"most-free-gpus", "node1/gpu0"}}) {
    TestCluster cluster({.gpus = 2}, policy);
    EXPECT_EQ(cluster.allocate(each_one("gpu")), "node0/gpu0");
    EXPECT_EQ(cluster.allocate(each_one("gpu")), second);
  }
}

TEST(NodeOrders, FillOneNodeBeforeTheNext) {
  TestCluster cluster({.sockets = 2, .cores = 1, .gpus = 1}, "most-free-gpus");
  cluster.allocate(each_one("gpu"));
  EXPECT_EQ(cluster.allocate(each_one("core", 3)), "node0/core0 node1/core0 node1/core1");
}

TEST(LeastUsed, WeighsCoresAndGpusAlike) {
  TestCluster cluster({.cores = 8, .gpus = 2}, "least-used");
  EXPECT_EQ(cluster.allocate(each_one("gpu")), "node0/gpu0");
  EXPECT_EQ(cluster.allocate(each_one("core", 3)), "node1/core0 node1/core1 node1/core2");
  EXPECT_EQ(cluster.allocate(each_one("core")), "node1/core3");
  EXPECT_EQ(cluster.allocate(each_one("core")), "node0/core0");
}

TEST(NewestBlock, ComparesBlocksAsNumbersAndPutsNodesWithoutOneLast) {
  TestCluster cluster({.nodes = 3, .cores = 1}, "newest-block");
  set(cluster, 1, "block", "9");
  set(cluster, 2, "block", "10");
  for (const char* core : {"node2/core0", "node1/core0", "node0/core0"})
    EXPECT_EQ(cluster.allocate(each_one("core")), core);
}

TEST(Random, FollowsItsSeedAndReachesEveryNode) {
  const auto draws = [](std::uint64_t rng) {
    TestCluster cluster(regular_machine({.nodes = 4}), {.policy = "random", .rng = rng});
    std::vector<std::string> cores;
    for (int job = 1; job <= 40; ++job) {
      cores.push_back(cluster.allocate(each_one("core")));
      cluster.release(JobId{job});
    }
    return cores;
  };
  const auto cores = draws(1);
  EXPECT_EQ(draws(1), cores);
  EXPECT_NE(draws(2), cores);
  EXPECT_EQ(std::set(cores.begin(), cores.end()).size(), 4);
}

TEST(DvfsPolicy, PrefersANodeThatCanReachTheTargetAndThenTheClosestFrequency) {
  TestCluster cluster({.nodes = 3}, "dvfs");
  for (const int node : {0, 1, 2}) {
    set(cluster, node, "min_mhz", "1000");
    set(cluster, node, "max_mhz", node == 0 ? "2000" : "3000");
  }
  set(cluster, 2, "start_mhz", "1000");
  const auto at = [&](Amount mhz) {
    Jobspec jobspec = job(each_one("core"));
    jobspec.options.mhz = mhz;
    return cluster.allocate(jobspec);
  };
  EXPECT_EQ(at(2400), "node1/core0");
  EXPECT_EQ(at(300), "node2/core0");
  cluster.release(JobId{1});
  const auto node1 = std::int64_t(cluster.tree().position_of(cluster.at("/cluster0/node1")));
  EXPECT_THAT(cluster.policy_state(), testing::Contains(PolicyFact{"last-mhz", {}, {node1, 2400}}));
}

TEST(DvfsPolicy, DropsAJobsFrequencyFromANodeThatItGivesBack) {
  TestCluster cluster({.nodes = 2}, "dvfs");
  for (const int node : {0, 1}) set(cluster, node, "max_mhz", "3000");
  const auto at = [&](Amount mhz, Amount nodes) {
    Jobspec jobspec = job({some("node", nodes, each_one("core"))});
    jobspec.options.mhz = mhz;
    return cluster.allocate(jobspec);
  };
  at(3000, 2);
  at(1000, 2);
  const TreePosition node1 = cluster.tree().position_of(cluster.at("/cluster0/node1"));
  cluster.release_part(JobId{1}, {&node1, 1}, true);
  cluster.release(JobId{2});

  EXPECT_EQ(at(1000, 1), "node1/core0");
}

TEST(DvfsPolicy, ForgetsAReservationThatMaintenanceDisplaces) {
  TestCluster cluster({.nodes = 1}, "dvfs");
  Jobspec later = job(each_one("node"), Duration{50});
  later.begin = time_at(100);
  ASSERT_TRUE(cluster.place(later, When::now_or_later));

  ASSERT_EQ(cluster.schedule_maintenance({{time_at(90), time_at(120)}, {"/cluster0"}}).size(), 1);

  EXPECT_THAT(cluster.policy_state(), testing::Each(testing::Field(&PolicyFact::kind, "last-mhz")));
}

TEST(PolicyState, IsLeftAloneByAFailedOrDryMatch) {
  for (const char* policy : {"random", "dvfs", "continuous", "scattered"}) {
    TestCluster cluster({.nodes = 3}, policy);
    Jobspec tagged = job(each_one("core", 3));
    tagged.options.colocate = "a";
    const PolicyState before = cluster.policy_state();
    const auto dry = cluster.match(tagged);
    cluster.note_shown(dry->plan);
    EXPECT_EQ(cluster.allocate(each_one("core", 7)), "no match");
    EXPECT_EQ(cluster.policy_state(), before) << policy;
    EXPECT_EQ(cluster.place(tagged), dry);
    EXPECT_NE(cluster.policy_state(), before) << policy;
  }
}

TEST(Continuous, NeedsARunOfNeighboursWhereScatteredDoesNot) {
  for (const auto& [policy, answer] :
       {std::pair{"continuous", "no match"}, {"scattered", "node0/core0 node2/core0"}}) {
    TestCluster cluster({.nodes = 3, .cores = 1}, policy);
    cluster.mark(cluster.at("/cluster0/node1"), Status::down);
    EXPECT_EQ(cluster.allocate(each_one("core", 2)), answer);
  }
}

TEST(Continuous, GoesOnFromItsCursorAndRunsAcrossRacks) {
  TestCluster cluster({.racks = 2, .nodes = 2, .cores = 1}, "continuous");
  cluster.allocate(each_one("core", 2));
  cluster.release(JobId{1});
  EXPECT_EQ(cluster.allocate(each_one("core", 2)), "node1/core0 node2/core0");
}

TEST(Continuous, KeepsTasksOfOneTagTogetherAndAnExclusiveTagApart) {
  TestCluster cluster({.nodes = 3, .cores = 3}, "continuous");
  const auto tagged = [&](const char* tag) {
    Jobspec jobspec = job(each_one("core"));
    jobspec.options = {.colocate = tag, .exclusive_tag = true};
    return cluster.allocate(jobspec);
  };
  EXPECT_EQ(tagged("a"), "node0/core0");
  EXPECT_EQ(tagged("b"), "node1/core0");
  EXPECT_EQ(tagged("a"), "node0/core1");
}

TEST(Continuous, LetsTheRanksOfATaskShareWholeGpus) {
  TestCluster cluster(regular_machine({.nodes = 1, .cores = 4, .gpus = 2}),
                      {.policy = "continuous", .lists_slots = true});
  JobspecEntry half = some("gpu", 500);
  half.in_thousandths = true;
  const auto placement = cluster.place(job({slot(4, {some("core"), half})}));
  ASSERT_EQ(placement->slots.size(), 2);
  EXPECT_EQ(placement->slots[0].ranks, 2);
  EXPECT_EQ(placement->slots[0].claims.size(), 3);
}

using Preference = Topology::Preference;

Jobspec over_racks(Amount nodes, Preference prefer, Amount max = unlimited) {
  Jobspec jobspec = job(each_one("node", nodes));
  jobspec.topology = {"rack", prefer, max};
  return jobspec;
}

TEST(Topologies, AreRefusedIfTheLevelIsNotAboveTheRequest) {
  const auto complaint = [](const char* level) {
    Jobspec jobspec = over_racks(1, Preference::pack);
    jobspec.topology->level = level;
    return complaint_of([&] { TestCluster({.racks = 1}).place(jobspec); });
  };
  EXPECT_THAT(complaint("core"), HasSubstr("'core' does not lie above"));
  EXPECT_THAT(complaint("racks"), HasSubstr("did you mean 'rack'"));
}

TEST(MaxSpan, MakesAJobWaitThoughEnoughIsFree) {
  TestCluster cluster({.racks = 2, .nodes = 2});
  EXPECT_EQ(cluster.allocate(over_racks(2, Preference::spread)), "node0 node2");
  const auto placement = cluster.place(over_racks(2, Preference::none, 1), When::now_or_later);
  EXPECT_EQ(placement->plan.window.start, time_at(100));
  EXPECT_FALSE(cluster.place(over_racks(3, Preference::none, 1), When::now_or_later));
}

// Racks with random numbers of free nodes, and what a job takes from each.
class UnevenRacks {
 public:
  explicit UnevenRacks(Dice& dice)
      : free(dice.from(1, 7)),
        cluster_(regular_machine({.racks = int(free.size()), .nodes = 9}),
                 {.policy = dice.among({"low", "first"}), .verify = true}) {
    for (std::size_t rack = 0; rack < free.size(); ++rack) {
      free[rack] = dice.from(0, 9);
      for (int node = free[rack]; node < 9; ++node)
        cluster_.mark(cluster_.at("/cluster0/rack" + std::to_string(rack) + "/node" +
                                  std::to_string(9 * rack + node)),
                      Status::down);
    }
  }

  std::vector<int> taken_by(const Jobspec& jobspec) {
    const auto placement = cluster_.match(jobspec);
    if (!placement) return {};
    std::vector<int> taken(free.size());
    for (const Claim& claim : placement->plan.claims)
      if (claim.hold == Hold::held)
        ++taken[cluster_.ledger().graph().id(cluster_.ledger().tree().vertex(claim.place)) / 9];
    return taken;
  }

  // The racks of a set, and the free nodes in them.
  template <class IsIn>
  std::pair<int, int> cost_of(IsIn is_in) const {
    std::pair cost{0, 0};
    for (std::size_t rack = 0; rack < free.size(); ++rack)
      if (is_in(rack)) cost = {cost.first + 1, cost.second + free[rack]};
    return cost;
  }

  std::vector<int> free;

 private:
  TestCluster cluster_;
};

TEST(Pack, UsesTheFewestRacksAndTheTightestOfThoseByExhaustiveSearch) {
  int packed = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Dice dice(seed);
    UnevenRacks racks(dice);
    const int nodes = dice.from(1, 25), max = dice.from(1, 7);
    std::optional<std::pair<int, int>> best;
    for (unsigned set = 1; set < 1U << racks.free.size(); ++set) {
      const auto cost = racks.cost_of([&](std::size_t rack) { return (set >> rack & 1) != 0; });
      if (cost.first <= max && cost.second >= nodes) best = std::min(best.value_or(cost), cost);
    }
    const std::vector<int> taken = racks.taken_by(over_racks(nodes, Preference::pack, max));
    ASSERT_EQ(!taken.empty(), best.has_value()) << "seed " << seed;
    if (!best) continue;
    ++packed;
    ASSERT_EQ(racks.cost_of([&](std::size_t rack) { return taken[rack] > 0; }), *best)
        << "seed " << seed;
  }
  EXPECT_GT(packed, 100);
}

TEST(Spread, TakesNoMoreThanOneNodeFewerFromARackThatHasMore) {
  int spread = 0;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    UnevenRacks racks(dice);
    const std::vector<int> taken = racks.taken_by(over_racks(dice.from(1, 20), Preference::spread));
    spread += taken.empty() ? 0 : 1;
    for (std::size_t rack = 0; rack < taken.size(); ++rack)
      ASSERT_GE(taken[rack], std::min(racks.free[rack], std::ranges::max(taken) - 1))
          << "seed " << seed;
  }
  EXPECT_GT(spread, 50);
}

}  // namespace
}  // namespace canopy
