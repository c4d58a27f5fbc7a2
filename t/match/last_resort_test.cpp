// A job that fits is placed, on what it asked for: the rules that matter on mixed and busy sites.
#include <gmock/gmock.h>

#include "match/shape.hpp"
#include "resource/text/hostlist.hpp"
#include "t/complaint.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;

Entries shape(std::string_view text) { return read_shape(text).resources; }

Jobspec requiring(std::string_view text, std::string_view property) {
  return job(shape(text), Duration{100}, Constraint::property(property));
}

void take_down(TestCluster& cluster, std::initializer_list<const char*> paths) {
  for (const char* path : paths)
    cluster.mark(cluster.at(std::string("/cluster0/") + path), Status::down);
}

TEST(LastResort, PrefersOneSocketOfAnyNodeAndThenSpansTwo) {
  TestCluster cluster({.nodes = 2, .sockets = 2}, "lonode");
  cluster.allocate(shape("socket=3/slot/core"));
  EXPECT_EQ(cluster.allocate(shape("slot/core=2")), "node1/core2 node1/core3");
  EXPECT_EQ(cluster.allocate(shape("socket/slot/core=2")), "no match");
  EXPECT_EQ(cluster.allocate(shape("slot/core=2")), "node0/core1 node0/core3");
}

TEST(LastResort, StartsAReservationAsSoonAsANodeHasRoom) {
  TestCluster cluster({.nodes = 1, .sockets = 2});
  cluster.reserve(shape("socket=2/slot/core"), 500);
  cluster.reserve(shape("socket=2/slot/core"), 100);
  EXPECT_EQ(cluster.reserve(shape("node/slot/core=2"), 10), 100);
}

TEST(LastResort, IsNotTakenIfTheTopologyCountsSockets) {
  TestCluster cluster({.nodes = 1, .sockets = 2});
  cluster.allocate(shape("socket=2/slot/core"));
  Jobspec packed = job(shape("slot/core=2"));
  packed.topology = {"socket", Topology::Preference::pack, 1};
  EXPECT_EQ(cluster.allocate(packed), "no match");
}

TEST(LastResort, GathersMemoryFromThePoolsOfSeveralSockets) {
  TestCluster cluster({.nodes = 1, .sockets = 2, .pools = {4}, .divisible = true});
  cluster.allocate(shape("socket=2/slot/memory=1"));
  EXPECT_EQ(cluster.allocate(shape("node/slot/memory=4")), "node0/memory0:3000 node0/memory1:1000");
}

TEST(SlotsOfNodes, WaitForOneRackUnlessNoneHasEnoughNodesThatTheJobCanUse) {
  TestCluster cluster({.racks = 2, .nodes = 2});
  for (const char* node : {"/cluster0/rack0/node1", "/cluster0/rack1/node2"})
    cluster.set_property(cluster.at(node), "fast", "");
  EXPECT_EQ(cluster.allocate(requiring("slot/node=2", "fast")), "node1 node2");
  EXPECT_EQ(cluster.allocate(shape("slot/node=2")), "no match");
}

TEST(SharedVertex, InASlotStaysOpenToOtherJobs) {
  TestCluster cluster({.nodes = 1});
  EXPECT_EQ(cluster.allocate(shape("slot/node{-x}/core")), "node0/core0");
  EXPECT_EQ(cluster.allocate(shape("slot/node/core")), "no match");
  EXPECT_EQ(cluster.allocate(shape("slot/node{-x}/core")), "node0/core1");
  EXPECT_EQ(shape_text(shape("slot/node{-x}/core")), "slot/node{-x}/core");
  EXPECT_THAT(complaint_of([] { shape("slot/node{-x}"); }), HasSubstr("entries inside it"));
}

TEST(ManySlotsOfAPool, MeetNoLimitUnderAnyPolicy) {
  for (const PolicyDescription& policy : describe_policies()) {
    TestCluster cluster({.nodes = 6000, .cores = 1, .pools = {1000}, .divisible = true},
                        std::string(policy.name));
    EXPECT_TRUE(cluster.place(job(shape("slot=900/memory=1")))) << policy.name;
  }
}

TEST(ManySlotsOfAPool, AreSpreadOneByOne) {
  TestCluster cluster({.racks = 2, .nodes = 1, .pools = {8}, .divisible = true});
  Jobspec spread = job(shape("slot=5/memory=1"));
  spread.topology = {"rack", Topology::Preference::spread};
  EXPECT_EQ(cluster.allocate(spread), "node0/memory0:3000 node1/memory0:2000");
}

TEST(Siblings, ShareADivisiblePoolInTheThirdTry) {
  TestCluster cluster({.nodes = 1, .sockets = 2, .gpus = 1, .pools = {4}, .divisible = true});
  take_down(cluster, {"node0/socket1/gpu1"});
  EXPECT_EQ(cluster.allocate(shape("node/[socket/slot/memory=3;socket/slot/gpu;slot/memory=3]")),
            "node0/gpu0 node0/memory0:3000 node0/memory1:3000");
  EXPECT_EQ(
      cluster.allocate(shape("node/[slot/[core;memory=0.5];slot=3/[core;memory=0.5]]")),
      "node0/core0 node0/core1 node0/memory0:1000 node0/core2 node0/core3 node0/memory1:1000");
}

TEST(Siblings, AreSharedOutWithinAMaximumSpan) {
  TestCluster cluster({.racks = 2, .nodes = 1, .sockets = 2, .cores = 1, .gpus = 1});
  take_down(cluster, {"rack0/node0", "rack1/node1/socket1/gpu1"});
  Jobspec narrow = job(shape("node/[socket/slot/core;socket/slot/gpu]"));
  narrow.topology = {"rack", Topology::Preference::none, 1};
  EXPECT_EQ(cluster.allocate(narrow), "node1/gpu0 node1/core1");
}

// Only the nodes in the middle can serve both, and each order of the entries takes too many of
// them.
TEST(Siblings, OfThousandsOfNodesAreSharedOutOrRefusedWithinTheLimit) {
  TestCluster cluster({.nodes = 6000, .cores = 1, .gpus = 1});
  for (int id = 2000; id < 6000; ++id)
    take_down(cluster, {("node" + std::to_string(id) + (id % 2 ? "/gpu0" : "/core0")).c_str()});
  EXPECT_EQ(cluster.allocate(shape("[node=3001/slot/core;node=3000/slot/gpu]")), "no match");
  EXPECT_NE(cluster.allocate(shape("[node=3000/slot/core;node=3000/slot/gpu]")), "no match");
}

Entries totals(std::string_view text) {
  Entries entries = shape(text);
  entries.front().counts_are_totals = true;
  return entries;
}

TEST(Totals, LieEvenlyWhereTheyCanAndOtherwiseUnevenly) {
  TestCluster cluster({.nodes = 3, .cores = 3, .gpus = 1});
  EXPECT_EQ(cluster.allocate(totals("node=2/[core=3{x};gpu{x}]")),
            "node0/core0 node0/core1 node0/gpu0 node1/core0");
  EXPECT_EQ(cluster.allocate(totals("node=2/core=6{x}")), "no match");
  EXPECT_EQ(cluster.allocate(totals("node=2/core=5{x}")),
            "node1/core1 node1/core2 node2/core0 node2/core1 node2/core2");
}

TEST(Totals, ComeFromNodesThatMakeUpForEachOther) {
  TestCluster cluster({.nodes = 3, .cores = 4, .pools = {8}, .divisible = true});
  const auto on = [&](const char* host, const char* text) {
    cluster.allocate(job(shape(text), Duration{100}, Constraint::hosts(Hostlist(host))));
  };
  on("node0", "slot/[core;memory=3]");
  on("node1", "slot/core=3");
  on("node2", "slot/memory=7");
  EXPECT_EQ(cluster.allocate(totals("node=2/[core=5{x};memory=9{x}]")),
            "node1/core3 node1/memory0 node2/core0 node2/core1 node2/core2 node2/core3 "
            "node2/memory0:1000");
}

TEST(Properties, AreSelectedByKeyOrByKeyAndValue) {
  TestCluster cluster({.nodes = 3});
  cluster.set_property(cluster.at("/cluster0/node0"), "os", "el8");
  cluster.set_property(cluster.at("/cluster0/node1"), "os", "el9");
  EXPECT_EQ(cluster.allocate(requiring("slot/core", "os=el9")), "node1/core0");
  EXPECT_EQ(cluster.allocate(requiring("slot/core", "os=el")), "no match");
  EXPECT_EQ(cluster.allocate(requiring("slot/node", "^os=el8")), "node2");
}

TEST(Partition, BindsUnderEveryPolicy) {
  for (const PolicyDescription& policy : describe_policies()) {
    TestCluster cluster({.nodes = 3}, std::string(policy.name));
    cluster.set_property(cluster.at("/cluster0/node1"), "partition", "debug");
    Jobspec debug = job(shape("slot/core"));
    debug.options.partition = "debug";
    EXPECT_THAT(cluster.allocate(debug), testing::StartsWith("node1")) << policy.name;
  }
}

TEST(GpuModel, BindsEachGpu) {
  TestCluster cluster({.nodes = 1, .gpus = 3});
  for (const auto& [gpu, model] : {std::pair{"gpu0", "t4"}, {"gpu1", "a100"}, {"gpu2", "t4"}}) {
    cluster.set_property(cluster.at("/cluster0/node0"), model, "");
    cluster.set_property(cluster.at(std::string("/cluster0/node0/") + gpu), model, "");
  }
  EXPECT_EQ(cluster.allocate(requiring("slot/gpu=2", "a100")), "no match");
  EXPECT_EQ(cluster.allocate(requiring("slot/gpu", "a100")), "node0/gpu1");
  EXPECT_EQ(cluster.allocate(requiring("slot/gpu", "a100")), "no match");
  EXPECT_EQ(cluster.allocate(requiring("slot/gpu=2", "t4")), "node0/gpu0 node0/gpu2");
}

TEST(Islands, AreNeverSpanned) {
  TestCluster cluster({.racks = 2, .nodes = 2});
  for (const char* rack : {"/cluster0/rack0", "/cluster0/rack1"})
    cluster.set_property(cluster.at(rack), "island", "isolated");
  EXPECT_FALSE(cluster.could_ever_fit(shape("slot=3/node")));
  EXPECT_EQ(cluster.reserve(shape("slot/node"), 50), 0);
  EXPECT_EQ(cluster.allocate(shape("slot=2/node")), "node2 node3");
  EXPECT_EQ(cluster.reserve(shape("slot=2/node"), 10), 50);
}

TEST(SystemAttribute, IsRefusedIfItIsANearMissOfOneThatDecides) {
  const auto complaint = [](const std::string& key) {
    const std::string text =
        "version: 1\nresources: [{type: core, count: 1}]\ntasks: []\nattributes:\n  system:\n    " +
        key + ": 1\n";
    return complaint_of([&] { read_jobspec({"job.yaml", text}); });
  };
  EXPECT_THAT(complaint("duraton"), HasSubstr("job.yaml:6: unknown system attribute 'duraton'"));
  EXPECT_THAT(complaint("Partition"), HasSubstr("did you mean 'partition'?"));
  for (const char* key : {"cwd", "environment", "shell", "job", "dependencies", "files", "bank",
                          "project", "preemptible-after", "exec", "batch"})
    EXPECT_THAT(complaint(key), testing::Not(HasSubstr("attribute"))) << key;
}

}  // namespace
}  // namespace canopy
