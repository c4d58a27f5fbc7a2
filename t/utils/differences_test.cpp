// Where the shell's answers differ from Fluxion's on purpose.
#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

using PartialCancel = ShellFixture;
using Reshaping = ShellFixture;
using Update = ShellFixture;
using EachAnswer = ShellFixture;
using EveryFormat = ShellFixture;
using Session = ShellFixture;
using HeldWithoutCores = ShellFixture;

TEST_F(PartialCancel, KeepsARackSharedWhileTheJobStillRunsInIt) {
  write("rank0.json", samples::r_of("0"));
  write("racks2.yaml", samples::jobspec(samples::slots(2, "rack")));

  EXPECT_THAT(
      on_racks("m allocate nodes2.yaml\npc 1 rv1exec rank0.json\nm allocate racks2.yaml").out,
      EndsWith(no_match(2)));
}

TEST_F(PartialCancel, EndsAJobThatHoldsNothingMore) {
  EXPECT_THAT(on_racks("m allocate nodes2.yaml\npc 1 rv1exec two-nodes.json\ninfo 1").out,
              HasSubstr("INFO: 1, CANCELED, "));
}

TEST_F(PartialCancel, ChangesNothingIfItFails) {
  on_two_nodes("m allocate cores4.yaml", {"-F", "jgf", "-t", "all"});
  const std::string answer = read("all");
  write("all.json", answer.substr(0, answer.find('\n')));

  const Transcript shown =
      on_two_nodes("m allocate cores2.yaml\npc 1 jgf all.json\nfind sched-now=allocated");

  EXPECT_THAT(shown.err, HasSubstr("job 1 does not hold"));
  EXPECT_EQ(shown.out, on_two_nodes("m allocate cores2.yaml\nfind sched-now=allocated").out);
}

TEST_F(PartialCancel, TakesARankForTheNodesSubtreeWhereOnlyNodesHaveRanks) {
  write("rank0.json", samples::r_of("0"));

  const Transcript shown =
      run({"-L", CANOPY_SOURCE_DIR "/graphs/machines/powered-racks.graphml", "-P", "lonode"},
          "m allocate cores4.yaml\npc 1 rv1exec rank0.json\ninfo 1");

  EXPECT_THAT(shown.out, HasSubstr("INFO: 1, CANCELED, "));
}

TEST_F(Reshaping, TakesRemovedVerticesOutOfTheTotals) {
  EXPECT_THAT(on_two_nodes("m allocate nodes1.yaml\nremove 0 false\nm allocate cores2.yaml\n"
                           "find agfilter=true",
                           {"-F", "jgf"})
                  .out,
              AllOf(HasSubstr(allocated(2)), HasSubstr(R"("node": "used:0, total:1")")));
}

TEST_F(Reshaping, LeavesAJobThatLostEverythingToBeCancelled) {
  const Transcript shown =
      on_two_nodes("m allocate nodes1.yaml\nremove /cluster0/node0 true\ni 1\ncancel 1\ni 1");

  EXPECT_THAT(shown.out, AllOf(HasSubstr("1, ALLOCATED"), HasSubstr("1, CANCELED")));
  EXPECT_EQ(shown.err, "");
}

TEST_F(Reshaping, LetsAReservationUseAttachedVerticesAtTheEarliestTime) {
  write("node2.json", samples::third_node);

  EXPECT_THAT(on_two_nodes("m allocate cores4.yaml\nm allocate_orelse_reserve cores5.yaml\n"
                           "attach node2.json\nm allocate_orelse_reserve cores5.yaml")
                  .out,
              AllOf(HasSubstr(unsatisfiable(2)), EndsWith(reserved(3, 100))));
}

TEST_F(Update, RefusesToHoldANodeThatAnotherJobShares) {
  write("node0.json", R"({"graph": {"nodes": [
    {"id": "1", "metadata": {"type": "node", "id": 0, "rank": 0, "exclusive": true,
                             "paths": {"containment": "/cluster0/node0"}}},
    {"id": "0", "metadata": {"type": "cluster", "id": 0, "paths": {"containment": "/cluster0"}}}],
    "edges": [{"source": "0", "target": "1"}]}})");

  const Transcript shown = on_two_nodes("m allocate cores1.yaml\nu allocate jgf node0.json 5 0 10");

  EXPECT_THAT(shown.out, EndsWith(allocated(1) + no_match(5)));
  EXPECT_THAT(shown.err, HasSubstr("node0 is used by another job"));
}

TEST_F(Update, NeverWindsTheCounterOntoALiveJob) {
  write("rank1.json", samples::r_of("1"));

  EXPECT_THAT(on_two_nodes("m allocate cores1.yaml\nm allocate cores1.yaml\ncancel 1\n"
                           "u allocate rv1exec rank1.json 1 0 10\nm allocate cores1.yaml",
                           {"-P", "lonode"})
                  .out,
              EndsWith(allocated(3)));
}

TEST_F(Update, MakesNodesWholeUnderANodeExclusivePolicy) {
  write("one-core.json", samples::r_of("0", "0"));

  EXPECT_THAT(on_two_nodes("u allocate rv1exec one-core.json 1 0 10", {"-P", "lonodex"}).out,
              HasSubstr("core1[1:x]"));
}

TEST_F(EachAnswer, DependsOnItsOwnRequestOnly) {
  write("marked.yaml",
        samples::jobspec(samples::slots(1, "node", "label: mine, exclusive: true"), "queue: fast"));
  const Words format{"-F", "rv1_shorthand"};

  const std::string marked = on_two_nodes("m without_allocating marked.yaml", format).out;
  const std::string plain = on_two_nodes("m allocate cores1.yaml", format).out;

  EXPECT_THAT(marked, AllOf(HasSubstr("mine"), HasSubstr("fast"), HasSubstr("writer")));
  EXPECT_EQ(on_two_nodes("m without_allocating marked.yaml\nm allocate cores1.yaml", format).out,
            marked + plain);
}

TEST_F(EveryFormat, GivesTheSameVerdictsAndIds) {
  write("bare.yaml", "{version: 1, machine: {type: cluster, with: [{type: node, count: 2}]}}");

  for (const std::string format : {"rlite", "rv1", "rv1_nosched", "rv1_shorthand"})
    EXPECT_EQ(run({"-L", "bare.yaml", "-F", format},
                  "m allocate_with_satisfiability nodes4.yaml\nm satisfiability nodes4.yaml\n"
                  "m allocate nodes1.yaml")
                  .out,
              unsatisfiable(1) + block({"Unsatisfiable request"}) + allocated(2))
        << format;
}

TEST_F(Session, EndsWellAtTheEndOfItsInput) {
  const Transcript shown = on_two_nodes("m allocate cores1.yaml");

  EXPECT_EQ(shown.status, 0);
  EXPECT_THAT(shown.out, EndsWith(allocated(1)));
}

TEST_F(Session, DoesNotStartWithABadSubsystemTraverserOrPolicy) {
  for (const Words& options :
       {Words{"-S", "XA"}, Words{"-T", "flexibel"}, Words{"-P", "policy=sideways"}}) {
    const Transcript shown = on_racks("", options);
    EXPECT_EQ(shown.status, 1);
    EXPECT_THAT(shown.err, HasSubstr(options[1].substr(options[1].find('=') + 1)));
  }
}

TEST_F(Session, AddsUpRepeatedFilters) {
  EXPECT_THAT(on_racks("find agfilter=true", {"-F", "jgf", "-p", "ALL:core", "-p", "ALL:gpu"}).out,
              HasSubstr(R"({"core": "used:0, total:4", "gpu": "used:0, total:2"})"));
}

TEST_F(Session, MatchesWithFiltersThatLeaveTheRootWithoutTotals) {
  EXPECT_THAT(on_racks("m allocate cores1.yaml", {"-P", "first", "-p", "socket:core"}).out,
              EndsWith(allocated(1)));
}

TEST_F(Session, ReportsAMistypedCommandAndCatWithoutAFile) {
  EXPECT_THAT(on_racks("macth allocate cores1.yaml\ncat").err,
              AllOf(HasSubstr("'macth'; did you mean 'match'"), HasSubstr("usage: cat JOBSPEC")));
}

TEST_F(Session, DumpsTheMachineAsItIsOnExit) {
  on_two_nodes("remove 0 false", {"-o", "picture", "-g", "DOT"});

  EXPECT_THAT(read("picture.dot"), AllOf(HasSubstr("node1"), Not(HasSubstr("node0"))));
}

TEST_F(Session, ShowsRealMatchTimes) {
  EXPECT_THAT(on_racks("m allocate cores1.yaml\ncancel 1\nstat", {"-t", "results"}).out,
              MatchesRegex("INFO: Num. of Jobs Matched: 1\n"
                           "(INFO: (Min|Max|Avg). Match Time: [0.]*[1-9][0-9.e-]*\n){3}"));
}

TEST_F(HeldWithoutCores, ANodeOrSocketStandsForItsCoresAndGpusInR) {
  write("socket.yaml", samples::jobspec(samples::slots(1, "socket")));

  EXPECT_THAT(on_racks("m allocate nodes1.yaml", {"-F", "rlite"}).out,
              StartsWith(R"([{"rank": "0", "children": {"core": "0-3", "gpu": "0-1"}}])"));
  EXPECT_THAT(on_racks("m allocate socket.yaml", {"-F", "rlite"}).out,
              StartsWith(R"([{"rank": "0", "children": {"core": "0-1", "gpu": "0"}}])"));
}

TEST_F(HeldWithoutCores, ANodeDoesNotStandForACoreThatIsDown) {
  EXPECT_THAT(
      on_two_nodes("t /cluster0/node0/core0 down\nm allocate nodes1.yaml", {"-F", "rlite"}).out,
      StartsWith(R"([{"rank": "0", "children": {"core": "1"}}])"));
}

}  // namespace
}  // namespace canopy
