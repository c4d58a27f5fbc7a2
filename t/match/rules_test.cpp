// The rules of docs/matching.md, each by its smallest example.
#include <gmock/gmock.h>

#include <numeric>

#include "t/complaint.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;

Entries cores(Amount slots, Amount each = 1) { return {slot(slots, {some("core", each)})}; }
Entries nodes(Amount count) { return {slot(count, {some("node")})}; }

TEST(Policies, OrderCandidatesByTheirOwnIds) {
  const auto under = [](const char* policy) {
    return TestCluster({.nodes = 4}, policy).allocate(cores(3));
  };
  EXPECT_EQ(under("low"), "node0/core0 node1/core0 node2/core0");
  EXPECT_EQ(under("high"), "node0/core1 node1/core1 node2/core1");
  EXPECT_EQ(under("lonode"), "node0/core0 node0/core1 node1/core0");
  EXPECT_EQ(under("hinode"), "node2/core1 node3/core0 node3/core1");
  EXPECT_EQ(under("first"), under("hinode"));
  EXPECT_EQ(under("lonodex"), "node0! node1!");
  EXPECT_EQ(under("locality"), "node0/core0 node0/core1 node1/core1");
  EXPECT_EQ(under("policy=low node_centric=true"), under("lonode"));
}

TEST(Policies, BreakTiesTowardsTheCandidateFoundFirstHoweverManyTie) {
  EXPECT_EQ(TestCluster({.nodes = 200}, "high").allocate(cores(2)), "node0/core1 node1/core1");
}

TEST(Policies, AreRefusedWithTheCauseIfMistyped) {
  const auto complaint = [](const char* text) { return complaint_of([&] { make_policy(text); }); };
  EXPECT_THAT(complaint("lonod"), HasSubstr("did you mean 'lonode'"));
  EXPECT_THAT(complaint("node_centric=true"), HasSubstr("needs policy=low or policy=high"));
  EXPECT_THAT(complaint("policy=low node_centric=yes"), HasSubstr("must be true or false"));
}

TEST(First, LooksAtTheLeastUsedPartFirstAndKeepsStaleKeys) {
  TestCluster cluster({.racks = 2, .nodes = 2}, "first");
  for (const char* core : {"node3/core1", "node1/core1", "node2/core1", "node3/core0"})
    EXPECT_EQ(cluster.allocate(cores(1)), core);
  cluster.release(JobId{1});
  cluster.release(JobId{4});
  EXPECT_EQ(cluster.allocate(cores(1)), "node2/core0");
}

TEST(First, LooksAtAllPoolsIfThoseItStoppedAtCutIntoTooFewSlots) {
  // Looking stops at 2 | 1 + 1 by falling uniq_id, which cut as 1 + 2 | 1 by falling id.
  GraphBuilder builder;
  const SubsystemId containment = builder.subsystem("containment");
  const auto add = [&](const std::string& type, std::int64_t id, Amount size) {
    return builder.add_vertex(builder.kind({builder.type(type), type, size, "", false}), id, 0);
  };
  const VertexId node = add("node", 0, 1);
  builder.set_root(containment, node);
  for (const auto& [id, size] : {std::pair{0, 2}, {1, 1}, {3, 1}, {2, 2}})
    builder.add_edge(containment, node, add("memory", id, size));
  EXPECT_EQ(TestCluster(std::move(builder).build(), {}).allocate({slot(2, {some("memory", 2)})}),
            "node0/memory0 node0/memory1 node0/memory3 node0/memory2");
}

TEST(Variation, CutsBundlesFromTheWorstClassButPrefersTheBestSlots) {
  const auto given = [](Entries resources) {
    TestCluster cluster({.nodes = 3}, "variation");
    for (const std::string id : {"0", "1", "2"})
      cluster.set_property(cluster.at("/cluster0/node" + id), "perf_class", id);
    return cluster.allocate(std::move(resources));
  };
  EXPECT_EQ(given({slot(1, {some("node", 2)})}), "node1 node2");
  EXPECT_EQ(given(nodes(2)), "node0 node1");
}

TEST(Pools, AreTakenInFullUntilTheCountIsReached) {
  TestCluster cluster({.nodes = 1, .pools = {4, 4, 4}});
  EXPECT_EQ(cluster.allocate({slot(1, {some("memory", 5)})}), "node0/memory0 node0/memory1");
}

TEST(Pools, ConvertByteUnitsExactlyAndRefuseOthers) {
  const auto memory = [](Amount count, const char* unit) {
    JobspecEntry entry = some("memory", count);
    entry.unit = unit;
    return TestCluster({.nodes = 1, .pools = {4, 4}}).allocate({slot(1, {entry})});
  };
  EXPECT_EQ(memory(4'000'000'000, "B"), "node0/memory0");
  EXPECT_EQ(memory(4, "GiB"), "node0/memory0 node0/memory1");
  EXPECT_THAT(complaint_of([&] { memory(1, "W"); }), HasSubstr("'W' cannot be converted to 'GB'"));
}

TEST(Pools, AreNeverTakenForACountThatOverflowsInTheirUnit) {
  JobspecEntry entry = some("memory", Amount{1} << 62);
  entry.unit = "TB";
  const auto from_a_pool_of = [&](Amount size) {
    return TestCluster({.nodes = 1, .pools = {size}}).allocate({slot(1, {entry})});
  };
  EXPECT_EQ(from_a_pool_of(4), "no match");
  EXPECT_THAT(complaint_of([&] { from_a_pool_of(unlimited); }), HasSubstr("passes 63 bits"));
}

TEST(Slots, FindTheirHostsAtAnyDepth) {
  TestCluster cluster({.sockets = 2});
  EXPECT_EQ(cluster.allocate({some("node", 1, cores(2, 2))}),
            "node0/core0 node0/core1 node0/core2 node0/core3");
}

TEST(Slots, AreHostedFurtherUpIfNoParentCouldEverHoldThem) {
  TestCluster cluster({.racks = 2, .nodes = 2, .sockets = 2});
  EXPECT_FALSE(cluster.could_ever_fit(cores(1, 5)));
  EXPECT_FALSE(cluster.could_ever_fit({some("socket", 1, cores(1, 3))}));
  EXPECT_EQ(cluster.allocate(cores(1, 3)), "node0/core0 node0/core1 node0/core2");
  EXPECT_EQ(cluster.allocate({slot(1, {some("node", 3)})}), "node1 node2 node3");
}

TEST(Slots, CapAGreedyRangeThatLeavesTooFewOfThem) {
  TestCluster cluster({.nodes = 1, .cores = 5});
  EXPECT_EQ(cluster.allocate({some("node", 1, {slot(2, {some("core", between(1, 4))})})}),
            "node0/core0 node0/core1 node0/core2 node0/core3");
}

TEST(Slots, CapNestedRangesWithoutMultiplyingTheSearches) {
  const auto halves = [](const char* type, Entries with = {}) {
    return Entries{slot(2, {some(type, between(1, unlimited), std::move(with))})};
  };
  TestCluster cluster({.racks = 4, .nodes = 4, .sockets = 2, .cores = 4});
  const auto placement =
      cluster.place(job(halves("rack", halves("node", halves("socket", halves("core"))))));
  ASSERT_TRUE(placement);
  const std::size_t vertices = cluster.ledger().tree().size();
  EXPECT_EQ(placement->plan.claims.size(), vertices);
  EXPECT_LT(cluster.last_effort().entered, 30 * vertices);
}

TEST(Slots, AreRefusedIfTheirRangesAreTooManyToCap) {
  const Entries ranges(200, some("core", between(1, unlimited)));
  EXPECT_THAT(
      complaint_of([&] { TestCluster({.nodes = 1, .cores = 1000}).allocate({slot(1, ranges)}); }),
      HasSubstr("ranges in a slot passes the limit"));
}

TEST(Entries, MaySkipALevel) {
  TestCluster cluster({.sockets = 2, .cores = 1});
  EXPECT_EQ(cluster.allocate({slot(1, {some("node", 1, {some("core", 2)})})}),
            "node0/core0 node0/core1 node0");
}

TEST(Siblings, OfOneTypeAreSettledInTheOrderWritten) {
  TestCluster cluster({.gpus = 1});
  EXPECT_EQ(
      cluster.allocate({some("node", 1, cores(1)), some("node", 1, {slot(1, {some("gpu")})})}),
      "node0/core0 node1/gpu0");
}

TEST(Siblings, GetAnyAssignmentIfTheOrderWrittenFails) {
  TestCluster cluster({.gpus = 1});
  cluster.mark(cluster.at("/cluster0/node1/gpu0"), Status::down);
  EXPECT_EQ(
      cluster.allocate({some("node", 1, cores(1)), some("node", 1, {slot(1, {some("gpu")})})}),
      "node0/gpu0 node1/core0");
}

TEST(Siblings, GetTheSlotsThatPoolsOfUnlikeSizesMakeInTheBestOrder) {
  // In the policy's order, the pools make 2 + 4 and then fall short.
  TestCluster cluster({.nodes = 1, .pools = {2, 4, 2}});
  EXPECT_EQ(cluster.allocate({slot(2, {some("memory", 3)}), some("node")}),
            "node0/memory0 node0/memory1 node0/memory2");
}

TEST(Siblings, AreSharedOutOverAThousandNodes) {
  TestCluster cluster({.racks = 10, .nodes = 100, .gpus = 1});
  for (int id = 500; id < 1000; ++id)
    cluster.mark(cluster.at("/cluster0/rack" + std::to_string(id / 100) + "/node" +
                            std::to_string(id) + "/gpu0"),
                 Status::down);
  const auto split = [](Amount plain, Amount with_gpus) {
    return Entries{some("node", plain, cores(1)),
                   some("node", with_gpus, {slot(1, {some("gpu")})})};
  };
  EXPECT_EQ(cluster.allocate(split(501, 500)), "no match");
  EXPECT_NE(cluster.allocate(split(500, 500)), "no match");
}

TEST(Siblings, AreNotSharedOutOverVerticesThatAreTooSmall) {
  TestCluster cluster({.nodes = 1, .sockets = 2, .cores = 16});
  EXPECT_TRUE(cluster.could_ever_fit({slot(1, Entries(30, some("core")))}));
}

TEST(Siblings, AreNotSharedOutOverVerticesThatAreTooFull) {
  TestCluster cluster({.nodes = 2, .cores = 24});
  cluster.allocate({some("node", 2, cores(8))});
  EXPECT_EQ(cluster.reserve({some("node", 1, Entries(20, cores(1).front()))}, 10), 100);
}

TEST(Siblings, MayBeSlotsOrStandBesideOne) {
  TestCluster cluster({.nodes = 1, .gpus = 1, .pools = {4}});
  const Entries inside{slot(1, {some("core")}), slot(1, {some("gpu")}), exclusive(some("memory"))};
  EXPECT_EQ(cluster.allocate({some("node", 1, inside)}), "node0/core0 node0/gpu0 node0/memory0");
}

TEST(Siblings, AtTheTopLookInsideEachOtherAsALastResort) {
  TestCluster cluster({.nodes = 1, .gpus = 1});
  EXPECT_EQ(cluster.allocate({some("node", 1, cores(1)), exclusive(some("gpu"))}),
            "node0/core0 node0/gpu0");
}

TEST(WholeVertices, LeaveOutWhatIsDownOrForbidden) {
  TestCluster cluster({.racks = 1, .nodes = 3});
  cluster.mark(cluster.at("/cluster0/rack0/node0/core0"), Status::down);
  cluster.set_property(cluster.at("/cluster0/rack0/node1"), "old", "1");
  EXPECT_EQ(
      cluster.allocate(job({exclusive(some("rack"))}, Duration{1}, Constraint::property("^old"))),
      "node0/core1 node0 node2! rack0");
}

TEST(Satisfiability, IgnoresJobsAndStatusAndNothingElse) {
  TestCluster cluster({.racks = 1, .nodes = 2});
  cluster.allocate(nodes(1));
  cluster.mark(cluster.at("/cluster0/rack0"), Status::down);
  EXPECT_TRUE(cluster.could_ever_fit(nodes(2)));
  EXPECT_FALSE(cluster.could_ever_fit(nodes(3)));
  EXPECT_FALSE(cluster.could_ever_fit({slot(1, {some("ssd")})}));
  EXPECT_FALSE(cluster.could_ever_fit({some("node", 1, {some("core")})}));
}

TEST(Status, OfANodeUnderADownRackDoesNotCountAgainstOthers) {
  TestCluster cluster({.racks = 2, .nodes = 1});
  cluster.mark(cluster.at("/cluster0/rack0"), Status::down);
  cluster.mark(cluster.at("/cluster0/rack0/node0"), Status::down);
  EXPECT_EQ(cluster.allocate(nodes(1)), "node1");
}

TEST(UnknownType, MakesTheJobspecInvalid) {
  JobspecEntry entry = some("cores");
  entry.line = 4;
  EXPECT_THAT(complaint_of([&] { TestCluster(Layout{}).allocate({slot(1, {entry})}); }),
              HasSubstr("job.yaml:4: unknown resource type 'cores'; did you mean 'core'?"));
}

TEST(Reservation, StartsTheMomentTheBlockingJobEnds) {
  TestCluster cluster({.racks = 1});
  cluster.reserve({slot(1, {some("rack")})}, 3600);
  EXPECT_EQ(cluster.reserve(nodes(1), 600), 3600);
}

TEST(Reservation, FillsAGapOnlyIfItsWholeWindowFits) {
  TestCluster cluster(Layout{});
  cluster.reserve(nodes(1), 100);
  cluster.reserve(nodes(2), 100);
  EXPECT_EQ(cluster.reserve(nodes(1), 101), 200);
  EXPECT_EQ(cluster.reserve(nodes(1), 100), 0);
}

TEST(Reservation, IsCutAtTheHorizon) {
  TestCluster cluster({.nodes = 1});
  cluster.reserve(nodes(1), 100);
  EXPECT_EQ(cluster.reserve(nodes(1), seconds_of(horizon)), 100);
  EXPECT_EQ(cluster.ledger().find(JobId{2})->plan.window.end, horizon);
  EXPECT_EQ(cluster.reserve(nodes(1), 1), -1);
}

TEST(PromisedVertices, ArePassedOverUnlessNothingElseIsFree) {
  TestCluster cluster(Layout{});
  Plan plan = cluster.place(job(nodes(1)))->plan;
  cluster.release(JobId{1});
  plan.window = {time_at(500), time_at(600)};
  cluster.book_given(JobId{99}, plan);
  EXPECT_EQ(cluster.allocate(nodes(1)), "node1");
  EXPECT_EQ(cluster.allocate(nodes(1)), "node0");
}

TEST(OrSlots, MixTheirShapesOnOneHost) {
  TestCluster cluster({.nodes = 1, .cores = 4, .gpus = 1}, "low", true);
  const Entries shapes{slot(1, {some("core", 3)}), slot(2, {some("core"), some("gpu")})};
  EXPECT_EQ(cluster.allocate({some("node", 1, shapes)}),
            "node0/core0 node0/core1 node0/core2 node0/core3 node0/gpu0");
}

TEST(OrSlots, OfferTheShapesThatFitThoughTheLastDoesNot) {
  TestCluster cluster({.nodes = 1}, "low", true);
  EXPECT_EQ(cluster.allocate({slot(1, {some("core")}), slot(1, {some("gpu")})}), "node0/core0");
}

TEST(OrSlots, TakeAnOpenEndedCount) {
  TestCluster cluster({.nodes = 1}, "low", true);
  EXPECT_EQ(cluster.allocate({slot(between(1, unlimited), {some("core")})}),
            "node0/core0 node0/core1");
}

TEST(XorSlots, UseTheFirstAlternativeThatFits) {
  const Entries either{some("xor_slot", 1, {some("gpu")}), some("xor_slot", 1, {some("core", 2)})};
  TestCluster cluster({.nodes = 1, .gpus = 1}, "low", true);
  EXPECT_EQ(cluster.allocate(either), "node0/gpu0");
  EXPECT_EQ(cluster.allocate(either), "node0/core0 node0/core1");
  EXPECT_EQ(TestCluster({.gpus = 1}).allocate(either), "no match");
}

TEST(XorSlots, AreRefusedPastAThousandVariants) {
  const Entries either{some("xor_slot", 1, {some("gpu")}), some("xor_slot", 1, {some("core")})};
  EXPECT_THAT(complaint_of([&] {
                TestCluster({}, "low", true).allocate(Entries(10, some("node", 1, either)));
              }),
              HasSubstr("limit of 1000 variants"));
}

TEST(LongRequests, AreRefusedOnAMachineOfVeryManyForms) {
  Layout layout{.nodes = 1, .pools = std::vector<Amount>(6000)};
  std::iota(layout.pools.begin(), layout.pools.end(), 1);
  EXPECT_THAT(complaint_of([&] { TestCluster(layout).allocate(Entries(1000, some("memory"))); }),
              HasSubstr("distinct subtrees pass the limit of 5000000"));
}

Entries part(const char* type, Amount thousandths, Amount slots = 1) {
  JobspecEntry entry = some(type, thousandths);
  entry.in_thousandths = true;
  return {slot(slots, {entry})};
}

TEST(DivisiblePools, GiveAPartFromOneVertex) {
  TestCluster cluster({.nodes = 1, .gpus = 2, .divisible = true});
  EXPECT_EQ(cluster.allocate(part("gpu", 600)), "node0/gpu0:600");
  EXPECT_EQ(cluster.allocate(part("gpu", 600)), "node0/gpu1:600");
  EXPECT_EQ(cluster.allocate(part("gpu", 600)), "no match");
  EXPECT_EQ(cluster.reserve(part("gpu", 600), 10), 100);
}

TEST(DivisiblePools, FillTheFullestSiblingFirstAndAddUpTheSlotsOfOneJob) {
  TestCluster cluster({.nodes = 1, .gpus = 2, .divisible = true});
  cluster.allocate(part("gpu", 1000));
  cluster.allocate(part("gpu", 250));
  cluster.release(JobId{1});
  EXPECT_EQ(cluster.allocate(part("gpu", 250, 2)), "node0/gpu1:500");
}

TEST(DivisiblePools, GatherALargeCountFromAnyRoomOnlyIfTheyHaveAUnit) {
  for (const char* type : {"gpu", "memory"}) {
    TestCluster cluster({.nodes = 1, .gpus = 3, .pools = {1, 1, 1}, .divisible = true});
    EXPECT_THAT(cluster.allocate(part(type, 1500)), testing::EndsWith("1:500"));
    cluster.release(JobId{1});
    for (int i = 0; i < 3; ++i) cluster.allocate(part(type, 600));
    EXPECT_EQ(cluster.allocate(part(type, 1100)) != "no match", type == std::string("memory"));
  }
}

TEST(DivisiblePools, AreNotCutIntoMillionsOfPartsOnEveryHost) {
  TestCluster cluster({.nodes = 5, .pools = {1000}, .divisible = true});
  Entries crumbs = part("memory", 1);
  crumbs.front().count = between(1, unlimited);
  EXPECT_THAT(complaint_of([&] { cluster.allocate(crumbs); }), HasSubstr("limit of 4000000 parts"));
}

TEST(DecimalCount, IsInvalidForWhatCannotBeDivided) {
  EXPECT_THAT(complaint_of([] { TestCluster(Layout{}).allocate(part("core", 500)); }),
              HasSubstr("whole number"));
}

}  // namespace
}  // namespace canopy
