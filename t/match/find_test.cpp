#include "match/find/find.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "resource/graph_builder.hpp"
#include "t/complaint.hpp"
#include "t/match/four_nodes.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;

class Find : public testing::Test {
 protected:
  VertexId vertex(const std::string& path) const {
    return ledger.graph().find_path("/cluster0/" + path).at(0);
  }
  Plan plan(const std::string& path, Hold hold, int start, Amount part = 0) const {
    const Claim claim{ledger.tree().position_of(vertex(path)), hold, part};
    return {{time_at(start), time_at(start + 10)}, arrange_claims(ledger.tree(), {claim})};
  }

  // The names in print order, each with its used and total amounts if they are asked for.
  std::string find(const std::string& expression) const {
    Found found = find_vertices(ledger, filters, expression);
    std::string text;
    for (const Claim& claim : found.claims) {
      EXPECT_EQ(claim.hold, Hold::held);
      text += (text.empty() ? "" : " ") + ledger.graph().name(ledger.tree().vertex(claim.place));
      for (const TypeUsage& usage : found.usage[claim.place])
        text += fmt::format(":{}={}/{}", usage.type, usage.used, usage.total);
    }
    return text;
  }
  std::string complaint(const std::string& expression) const {
    return complaint_of([&] { find(expression); });
  }

  Ledger ledger{four_nodes(), SubsystemId{0}};
  Filters filters{"ALL:core,ALL:node"};
};

TEST_F(Find, GivesTheVerticesAndTheirAncestorsInPrintOrder) {
  EXPECT_EQ(find("names=core[2,0]"), "core0 node0 core2 node1 cluster0");
  EXPECT_EQ(find("names=gpu0"), "");
}

TEST_F(Find, JoinsTermsFromLeftToRightWithoutPrecedence) {
  EXPECT_EQ(find("names=node0 or property=big and property=fast"), "node3 cluster0");
  EXPECT_EQ(find("names=node0 or(property=big property=fast)"), "node0 node3 cluster0");
}

TEST_F(Find, LooksOnlyAtWhatEarlierTermsLeaveOpen) {
  for (const int node : {0, 1, 2, 3})
    ledger.commit(JobId{node}, plan(fmt::format("node{}", node), Hold::whole, 0));
  const std::string expression = "names=node1 property=fast sched-now=allocated";

  EXPECT_EQ(find(expression), "node1 cluster0");
  EXPECT_EQ(find_vertices(ledger, filters, expression).examined, 2);  // one vertex and one job
}

TEST_F(Find, SeesThePropertiesOfALargeMachineAsTheyChange) {
  GraphBuilder builder;
  const SubsystemId subsystem = builder.subsystem("containment");
  const VertexId root = builder.add_vertex(builder.kind({builder.type("cluster"), "cluster"}), 0);
  builder.set_root(subsystem, root);
  for (int id = 0; id < 100; ++id) {
    const VertexId node = builder.add_vertex(builder.kind({builder.type("node"), "node"}), id);
    builder.add_edge(subsystem, root, node);
    if (id % 40 == 0) builder.set_properties(node, {{"row", std::to_string(id / 80)}});
  }
  ledger = Ledger(std::move(builder).build(), subsystem);

  EXPECT_EQ(find("property=ROW"), "node0 node40 node80 cluster0");
  EXPECT_EQ(find("property=row=0"), "node0 node40 cluster0");
  ledger.set_property(vertex("node0"), "row", "1");
  ledger.set_property(vertex("node7"), "row", "0");
  EXPECT_EQ(find("property=row=0"), "node7 node40 cluster0");
  EXPECT_LE(find_vertices(ledger, filters, "property=row=1").examined, 3);
}

TEST_F(Find, TakesMoreNamesThanTheMachineHasVertices) {
  EXPECT_EQ(find("names=node[3-9999]"), "node3 cluster0");
}

TEST_F(Find, TriesAValueAsWrittenAndInLowerCase) {
  ledger.set_property(vertex("node0"), "FAST", "yes");

  EXPECT_EQ(find("property=FAST"), "node0 node1 node3 cluster0");
  EXPECT_EQ(find("names=NODE2 status=Up"), "node2 cluster0");
}

TEST_F(Find, CountsAllBeneathADownVertexAsDown) {
  ledger.set_status(vertex("node1"), Status::down);

  EXPECT_EQ(find("status=down"), "core2 core3 memory1 node1 cluster0");
  EXPECT_EQ(find("status=up names=core[1-3]"), "core1 node0 cluster0");
}

TEST_F(Find, TellsAllocationsFromReservationsAndCallsASharedNodeFree) {
  ledger.commit(JobId{1}, plan("node0/core1", Hold::held, 0));
  ledger.commit(JobId{2}, plan("node1", Hold::held, 50));

  EXPECT_EQ(find("sched-now=allocated"), "core1 node0 cluster0");
  EXPECT_EQ(find("sched-now=free names=node0"), "node0 cluster0");
  EXPECT_EQ(find("sched-future=reserved"), "core2 core3 memory1 node1 cluster0");
  EXPECT_EQ(find("jobid-reserved=2"), "node1 cluster0");
  EXPECT_EQ(find("jobid-alloc=2 or jobid-reserved=1 or jobid-tag=3"), "");
}

TEST_F(Find, CountsARestoredJobAsAnAllocationWhateverItsStart) {
  ledger.adopt(JobId{1}, plan("node0", Hold::whole, 50));

  EXPECT_EQ(find("jobid-alloc=1"), "core0 core1 memory0 node0 cluster0");
  EXPECT_EQ(find("sched-future=reserved"), "");
}

TEST_F(Find, TellsWhatAJobHoldsListsAndSpans) {
  ledger.commit(JobId{1}, plan("node0/core1", Hold::held, 0));

  EXPECT_EQ(find("jobid-alloc=1 names=node0"), "");
  EXPECT_EQ(find("jobid-tag=1 names=node0"), "node0 cluster0");
  EXPECT_EQ(find("jobid-span=1"), "node0 cluster0");
}

TEST_F(Find, ShowsWhatIsUsedNowOrByTheLastJobNamed) {
  ledger.commit(JobId{1}, plan("node0", Hold::whole, 0));
  ledger.commit(JobId{2}, plan("node1/memory1", Hold::part, 0, 2500));
  ledger.commit(JobId{3}, plan("node2/core4", Hold::held, 50));

  EXPECT_EQ(find("agfilter=t names=core0"),
            "node0:core=2/2 cluster0:core=2/8:memory=11/32:node=1/4");
  EXPECT_EQ(find("jobid-tag=3 agfilter=true"),
            "node2:core=1/2 cluster0:core=1/8:memory=0/32:node=0/4");
  EXPECT_EQ(find("agfilter=f"), "");
}

TEST_F(Find, RefusesAMalformedExpression) {
  for (const char* text :
       {"", "status", "status=", "status=up and", "or status=up", "()", "status=up AND status=up"})
    EXPECT_THAT(complaint(text), HasSubstr("expected KEY=VALUE")) << text;
  EXPECT_THAT(complaint("(status=up"), HasSubstr("'(' without a ')'"));
  EXPECT_THAT(complaint("status=up)"), HasSubstr("')' without a '('"));
  EXPECT_THAT(complaint("Status=up"), HasSubstr("did you mean 'status'?"));
  EXPECT_THAT(complaint("status=dwon"), HasSubstr("did you mean 'down'?"));
  EXPECT_EQ(complaint("jobid-tag=1x"), "jobid-tag must be a job id, got '1x'");
  EXPECT_THAT(complaint(repeated("(", 100'000)), HasSubstr("limit of 1000 words"));
}

}  // namespace
}  // namespace canopy
