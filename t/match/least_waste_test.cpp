// What least-waste learns, each lesson by its smallest example, and policies that are functions.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "match/jobspec/shape_options.hpp"
#include "match/shape.hpp"
#include "resource/free_amounts.hpp"
#include "t/complaint.hpp"
#include "t/match/cluster.hpp"
#include "t/match/random_inputs.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Jobspec asking(const std::string& shape, const std::string& model = "") {
  Jobspec jobspec = read_shape(shape);
  if (!model.empty()) jobspec.constraint = Constraint::property(model);
  return jobspec;
}

// 64 jobs come and go, and the last of them brings a review.
void teach(TestCluster& cluster, const Jobspec& jobspec) {
  for (int i = 0; i < 64; ++i) {
    ASSERT_TRUE(cluster.place(jobspec));
    cluster.release(JobId{cluster.last_job});
  }
}

// Books a job without the policy's knowledge, as another scheduler's.
void occupy(TestCluster& cluster, const std::string& shape, const std::string& host) {
  const GivenOption only{"--hosts", host};
  const auto placement = cluster.match(with_options(read_shape(shape), {&only, 1}));
  ASSERT_TRUE(placement);
  cluster.book(JobId{++cluster.last_job}, placement->plan);
}

TEST(LeastWaste, LeavesAHoleThatTheUsualShareFills) {
  for (const auto& [policy, expected] :
       {std::pair{"least-waste", "node0/gpu1:150"}, {"fewest-free-gpus", "node0/gpu0:150"}}) {
    TestCluster cluster({.nodes = 1, .gpus = 2, .divisible = true}, policy);
    teach(cluster, asking("slot/gpu=0.4"));
    occupy(cluster, "slot/gpu=0.6", "node0");
    occupy(cluster, "slot/gpu=0.45", "node0");

    EXPECT_EQ(cluster.allocate(asking("slot/gpu=0.15")), expected);
  }
}

TEST(LeastWaste, KeepsCoresBesideFreeGpus) {
  TestCluster cluster({.cores = 8, .gpus = 2}, "least-waste");
  teach(cluster, asking("slot/[core=2;gpu]"));
  occupy(cluster, "slot/[core=5;gpu]", "node0");

  EXPECT_THAT(cluster.allocate(asking("slot/core=3")), StartsWith("node1/"));
}

TEST(LeastWaste, KeepsAScarceModelForThoseWhoNeedIt) {
  TestCluster cluster({.nodes = 4, .gpus = 2}, "least-waste");
  cluster.set_property(cluster.at("/cluster0/node0"), "a100", "");
  teach(cluster, asking("slot/gpu", "a100"));
  occupy(cluster, "slot/gpu", "node0");

  EXPECT_EQ(cluster.allocate(asking("slot/gpu")), "node1/gpu0");
}

TEST(LeastWaste, KeepsTheOnlyNodeThatCanFeedAWideJob) {
  TestCluster cluster({.cores = 40, .gpus = 4}, "least-waste");
  occupy(cluster, "slot/core=30", "node1");
  teach(cluster, asking("slot/[core=11;gpu=4]"));

  EXPECT_EQ(cluster.allocate(asking("slot/gpu")), "node1/gpu0");
}

TEST(LeastWaste, GivesAJobOfWholeNodesOrOfUnlikePartsNoGpusThatItDoesNotNeed) {
  for (const std::string shape : {"slot/node", "[node/slot{a}/gpu;node/slot{b}/core]"}) {
    TestCluster cluster({.nodes = 3, .gpus = 2}, "least-waste");
    cluster.apply(
        {.leaving = {cluster.at("/cluster0/node2/gpu0"), cluster.at("/cluster0/node2/gpu1")}});

    EXPECT_THAT(cluster.allocate(asking(shape)), HasSubstr("node2"));
  }
}

TEST(LeastWaste, RefusesFactsThatItCannotHaveWritten) {
  TestCluster cluster({.gpus = 1}, "least-waste");

  for (const PolicyFact& fact : {PolicyFact{"bookings", {}, {-1}}, PolicyFact{"cursor", {}, {0}},
                                 PolicyFact{"shape", {""}, {0, 0, 0, 1, 1, 0, 0, 0}},
                                 PolicyFact{"shape", {""}, {0, 0, 500}}})
    EXPECT_THAT(complaint_of([&] { cluster.restore_policy({fact}); }), HasSubstr("does not fit"));
}

// The matcher holds each answer against the exhaustive search. A twin that has only the bookings
// and the saved facts must agree too.
class GpuChurn {
 public:
  GpuChurn(std::uint64_t seed, ClusterOptions options)
      : dice_(seed),
        layout_{.racks = dice_.among({0, 0, 3}),
                .nodes = dice_.among({5, 24, 70}),
                .sockets = dice_.from(0, 2),
                .cores = 4,
                .gpus = 2,
                .pools = {16},
                .divisible = true},
        options_(std::move(options)),
        cluster_(regular_machine(layout_), options_) {
    for (int i = 0; i < layout_.nodes; ++i) give_a_model();
  }

  void step() {
    const int roll = dice_.from(0, 19);
    const JobId job{dice_.from(0, int(cluster_.last_job))};
    if (roll < 14) match();
    if (roll >= 14 && roll < 18 && cluster_.ledger().is_live(job)) cluster_.release(job);
    if (roll == 18) cluster_.pass_time(Duration{dice_.from(1, 30)});
    if (roll == 19)
      dice_.one_in(2) ? give_a_model()
                      : cluster_.mark(any_vertex(), dice_.among({Status::up, Status::down}));
  }

  int placed = 0;

 private:
  VertexId any_vertex() {
    return cluster_.tree().vertex(
        TreePosition(dice_.from(2, int(cluster_.graph().vertex_count()) / 2)));
  }
  void give_a_model() { cluster_.set_property(any_vertex(), dice_.among({"a100", "t4"}), ""); }

  void match() {
    const std::string inside =
        fmt::format("[core={};gpu={};memory={}]", dice_.from(1, 3),
                    dice_.among({"0.3", "0.5", "1", "2"}), dice_.among({2, 9}));
    Jobspec jobspec = asking(dice_.among({"slot/", "slot=3/", "node=2/slot/"}) + inside,
                             dice_.among({"", "", "", "a100", "^t4"}));
    jobspec.duration = Duration{dice_.from(20, 400)};
    const When when = dice_.among({When::now, When::now_or_later});
    const auto placement = cluster_.match(jobspec, when);
    if (dice_.one_in(10)) {
      ASSERT_EQ(twin().match(jobspec, when), placement);
    }
    if (placement) cluster_.commit(jobspec, placement->plan);
    placed += placement ? 1 : 0;
  }

  TestCluster twin() const {
    TestCluster other(cluster_.graph(), options_);
    other.advance(cluster_.now());
    for (const auto& [job, booking] : cluster_.ledger().bookings()) other.book(job, booking.plan);
    other.restore_policy(cluster_.policy_state());
    return other;
  }

  Dice dice_;
  Layout layout_;
  ClusterOptions options_;
  TestCluster cluster_;
};

void churn(const ClusterOptions& options) {
  for (int seed = 0; seed < seed_count(6); ++seed) {
    SCOPED_TRACE(seed);
    GpuChurn run(seed, options);
    for (int step = 0; step < 200 && !testing::Test::HasFailure(); ++step) run.step();
    EXPECT_GT(run.placed, 20);
  }
}

TEST(LeastWaste, AgreesWithTheExhaustiveSearchAndWithARestoredTwin) {
  churn({.policy = "least-waste", .verify = true});
}

double by_what_is_left(const Ledger& ledger, TreePosition node, Footprint footprint, Time start) {
  double left = 0;
  for (const Total total : free_beneath(ledger, node, start)) left += double(total.amount % 7);
  return double(footprint.front().amount % 2) - left;
}

TEST(ByFunction, AgreesWithTheExhaustiveSearchWhetherItsAnswersAreKeptOrNot) {
  for (const bool is_pure : {false, true})
    churn({.verify = true, .ranking = {by_what_is_left, is_pure}});
}

TEST(ByFunction, IsAskedOnlyAboutNodesThatHaveChangedIfItIsPure) {
  int calls = 0;
  const auto counting = [&](const Ledger&, TreePosition, Footprint, Time) { return 0 * ++calls; };
  TestCluster cluster(regular_machine({.nodes = 1000, .cores = 8}), {.ranking = {counting, true}});
  for (int i = 0; i < 100; ++i) cluster.allocate(asking("node/slot/core"));

  EXPECT_LT(calls, 1000 + 3 * 100);
}

}  // namespace
}  // namespace canopy
