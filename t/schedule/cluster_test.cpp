// What a Cluster refuses, and what it makes of facts.
#include "t/match/cluster.hpp"

#include <gmock/gmock.h>

#include "match/shape.hpp"
#include "t/complaint.hpp"

namespace canopy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Entries shape(std::string_view text) { return read_shape(text).resources; }

Plan holding(const TestCluster& cluster, const char* path, Time end = horizon) {
  const TreePosition position = cluster.tree().position_of(cluster.at(path));
  return {{epoch, end}, arrange_claims(cluster.tree(), {{position, Hold::held}})};
}

TEST(Booking, IsRefusedWithoutRoomOrUnderALiveIdAndChangesNothing) {
  TestCluster cluster({.nodes = 1});
  cluster.book(JobId{1}, holding(cluster, "/cluster0/node0/core0"));
  const auto complaint = [&](int job, const char* path) {
    return complaint_of([&] { cluster.book(JobId{job}, holding(cluster, path)); });
  };
  EXPECT_THAT(complaint(2, "/cluster0/node0/core0"), HasSubstr("core0 is held by another job"));
  EXPECT_THAT(complaint(2, "/cluster0/node0"), HasSubstr("node0 is used by another job"));
  EXPECT_THAT(complaint(1, "/cluster0/node0/core1"), HasSubstr("job 1 is still live"));
  EXPECT_THAT(complaint_of([&] { cluster.release(JobId{2}); }), HasSubstr("not booked"));
  EXPECT_EQ(cluster.ledger().bookings().size(), 1);
  EXPECT_EQ(cluster.ledger().audit(), std::nullopt);
}

TEST(Clock, EndsNothing) {
  TestCluster cluster({.nodes = 1});
  cluster.reserve(shape("slot/node"), 10);
  cluster.advance(time_at(50));
  EXPECT_EQ(cluster.ledger().first_end(), std::pair(time_at(10), JobId{1}));
}

TEST(Adoption, DisplacesOnlyTheReservationsInItsWay) {
  TestCluster cluster({.nodes = 2});
  for (int i = 0; i < 4; ++i) cluster.reserve(shape("slot/node"), 10);
  cluster.release(JobId{1});
  EXPECT_THAT(cluster.adopt(JobId{9}, holding(cluster, "/cluster0/node0/core0")),
              ElementsAre(JobId{3}));
  EXPECT_EQ(cluster.ledger().find(JobId{3}), nullptr);
  EXPECT_THAT(cluster.overfull_nodes(), IsEmpty());
}

TEST(Adoption, ClosesAnOverfullNodeUntilItHasWhatItIsOwed) {
  TestCluster cluster({.nodes = 1, .pools = {4}, .divisible = true});
  cluster.allocate(shape("slot/memory=3"));
  const TreePosition node = cluster.tree().position_of(cluster.at("/cluster0/node0"));
  cluster.adopt(JobId{9}, {{epoch, horizon}}, {{node, *cluster.graph().find_type("memory"), 2000}});
  EXPECT_THAT(cluster.overfull_nodes(), ElementsAre(node));
  cluster.mark(cluster.at("/cluster0/node0"), Status::up);
  EXPECT_EQ(cluster.allocate(shape("slot/core")), "no match");

  cluster.release(JobId{1});
  EXPECT_EQ(cluster.allocate(shape("slot/memory=3")), "no match");
  EXPECT_EQ(cluster.allocate(shape("slot/memory=2")), "node0/memory0:2000");
}

TEST(Adoption, LeavesANodeDownThatWentDownMeanwhile) {
  TestCluster cluster({.nodes = 1});
  cluster.allocate(shape("slot/core"));
  cluster.adopt(JobId{9}, holding(cluster, "/cluster0/node0/core0"));
  cluster.mark(cluster.at("/cluster0/node0"), Status::down);
  cluster.release(JobId{9});
  EXPECT_EQ(cluster.graph().status(cluster.at("/cluster0/node0")), Status::down);
}

TEST(Reservations, AreAffectedByANodeThatGoesDownOrLeaves) {
  TestCluster cluster({.nodes = 3});
  for (int i = 0; i < 6; ++i) cluster.reserve(shape("node{x}"), 10);
  const VertexId core = cluster.at("/cluster0/node1/core0");
  EXPECT_THAT(cluster.set_status({&core, 1}, Status::down), ElementsAre(JobId{5}));
  EXPECT_THAT(cluster.apply({.leaving = {cluster.at("/cluster0/node0")}}), ElementsAre(JobId{4}));
}

TEST(Request, OutlivesAChangeOfTheMachine) {
  TestCluster cluster({.nodes = 2});
  const RequestHandle two = cluster.request(job(shape("slot=2/node")));
  EXPECT_TRUE(cluster.is_satisfiable(two));
  cluster.apply({.leaving = {cluster.at("/cluster0/node0")}});
  EXPECT_FALSE(cluster.is_satisfiable(two));
}

TEST(Request, OfSeveralPartsIsSatisfiableOnlyIfTheyFitTogether) {
  TestCluster cluster({.nodes = 3});
  cluster.allocate(shape("slot=3/node"));
  const auto parts = [&](const char* second) {
    return cluster.request(
        std::vector<JobLayout>{JobLayout{{job(shape("slot=2/node")), 0}, {job(shape(second)), 1}}});
  };
  EXPECT_TRUE(cluster.is_satisfiable(parts("slot/node")));
  EXPECT_FALSE(cluster.is_satisfiable(parts("slot=2/node")));
}

}  // namespace
}  // namespace canopy
