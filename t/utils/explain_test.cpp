// `explain`, and requests on one line, as a user types them.
#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

class Explain : public ShellFixture {
 protected:
  // What `explain` adds to the output of the commands before it.
  static std::string after(const std::string& commands, const std::string& request,
                           const Words& options = {}) {
    const Transcript transcript = on_racks(commands + "\nexplain " + request, options);
    EXPECT_EQ(transcript.err, "");
    return transcript.out.substr(on_racks(commands, options).out.size());
  }

  const std::string crowded = R"(set-property /cluster0/rack0/node0 a100=yes
set-property /cluster0/rack0/node1 a100=yes
set-status /cluster0/rack1/node3 down
match allocate --shape slot/gpu --duration 1h
match allocate --shape slot/core --duration 2h --hosts node2)";
};

TEST_F(Explain, SaysWhenWhyWhoAndWhatWouldFit) {
  EXPECT_EQ(after(crowded, "--shape node=2/slot/gpu=2 --require a100"),
            R"(Not now; fits at 3600. Needs 2 nodes, and 1 of 4 fits.
      1 node is down
      1 node lacks the property a100
      1 node has too few free gpu (needs 2; the most free is 1)
In the way until 3600: job 1
Fits now with node=1, or with gpu=1.
)");
}

TEST_F(Explain, SaysTheSameAsOneLineOfJson) {
  EXPECT_EQ(after(crowded, "--json --shape node=2/slot/gpu=2 --require a100 --duration 1m"),
            R"({"verdict": "later", "at": 3600, "reasons": [)"
            R"({"cause": "down", "type": "node", "count": 1}, )"
            R"({"cause": "constraint", "type": "node", "count": 1}, )"
            R"({"cause": "busy", "type": "node", "count": 1, "resource": "gpu"}], )"
            R"("blocking_jobs": [1], "suggestions": [)"
            R"({"change": "node=1", "shape": "node/slot/gpu=2", "duration": 60}, )"
            R"({"change": "gpu=1", "shape": "node=2/slot/gpu", "duration": 60}]})"
            "\n");
}

TEST_F(Explain, TellsNeverFromDownAndFromJobsWithoutEnd) {
  EXPECT_EQ(after("", "--shape node/slot/[core=5;gpu=3]"),
            R"(Never fits. Needs 1 node, and 0 of 4 fit.
      4 nodes have too few core (needs 5; the most is 4)
Fits now with core=4 and gpu=2.
)");
  EXPECT_THAT(after("set-status /cluster0/rack1 down", "nodes4.yaml"),
              StartsWith("Not until something that is down is set up again. Needs 4 nodes, and 2 "
                         "of 4 fit.\n      2 nodes lie in a rack that is down\n"));
  EXPECT_THAT(after("match allocate --shape slot/core", "nodes4.yaml"),
              AllOf(StartsWith("Not now; it waits for jobs that have no end."),
                    HasSubstr("1 node is in use\nIn the way until cancelled: job 1\n")));
}

TEST_F(Explain, NamesWhatIsShortWhereTheTotalsAreEnough) {
  const std::string a_core_of_each_socket =
      "match allocate --shape socket=8/slot/core --duration 9";

  EXPECT_THAT(after(a_core_of_each_socket, "--shape node/socket/slot/[core=2;gpu]"),
              HasSubstr("4 nodes have too few free core where the request needs them"));
}

TEST_F(Explain, JudgesEachNodeWherePoolsOfUnlikeSizesLieInAnotherOrder) {
  write("pools.yaml", R"(version: 1
machine:
  type: cluster
  with:
    - type: node
      with: [{type: memory, size: 3}, {type: memory, size: 5}, {type: memory, size: 3}]
    - type: node
      with: [{type: memory, size: 3}, {type: memory, size: 3}, {type: memory, size: 5}]
)");
  EXPECT_THAT(run({"-L", "pools.yaml", "-P", "low"}, "explain --shape node/slot=2/memory=5").out,
              StartsWith("Fits now. Needs 1 node, and 1 of 2 fits."));
}

// Taken by id across the node, the two pools of 4 would go to one slot.
TEST_F(Explain, CountsANodeWhoseSocketsBundleTheirPoolsBetterThanItDoes) {
  write("sockets.json", R"({"graph": {"nodes": [
{"id": "0", "metadata": {"type": "node", "paths": {"containment": "/n"}}},
{"id": "1", "metadata": {"type": "socket", "paths": {"containment": "/n/s1"}}},
{"id": "2", "metadata": {"type": "socket", "paths": {"containment": "/n/s2"}}},
{"id": "3", "metadata": {"type": "memory", "size": 4, "paths": {"containment": "/n/s1/m3"}}},
{"id": "4", "metadata": {"type": "memory", "size": 4, "paths": {"containment": "/n/s2/m4"}}},
{"id": "5", "metadata": {"type": "memory", "size": 1, "paths": {"containment": "/n/s1/m5"}}},
{"id": "6", "metadata": {"type": "memory", "size": 1, "paths": {"containment": "/n/s2/m6"}}}],
"edges": [{"source": "0", "target": "1"}, {"source": "0", "target": "2"},
          {"source": "1", "target": "3"}, {"source": "2", "target": "4"},
          {"source": "1", "target": "5"}, {"source": "2", "target": "6"}]}})");
  EXPECT_EQ(run({"-L", "sockets.json", "-P", "low"}, "explain --shape node/slot=2/memory=5").out,
            "Fits now. Needs 1 node, and 1 of 1 fits.\n");
}

TEST_F(Explain, CountsTheHostsOfASlot) {
  EXPECT_THAT(after("match allocate --shape slot=5/gpu --duration 9", "--shape slot=4/[core;gpu]"),
              StartsWith("Not now; fits at 9. Needs 4 slots, and 3 of 4 nodes have room for one."));
}

TEST_F(Explain, LooksInsideARackForWhatIsDownOrForbidden) {
  EXPECT_THAT(
      after("set-status /cluster0/rack0/node0 down", "--shape rack/slot=2/node --hosts node[0-2]"),
      HasSubstr("1 rack has too much inside that is down\n"
                "      1 rack has too few nodes that meet the constraint\n"));
}

TEST_F(Explain, SaysWhenCandidatesFitOnlyOneByOne) {
  EXPECT_THAT(after("", "--shape slot=3/node --max-span rack=1"),
              EndsWith("not together as the request and the policy ask.\nFits now with slot=2.\n"));
}

TEST_F(Explain, SuggestsEndingBeforeAReservation) {
  EXPECT_THAT(after("match allocate --shape slot=4/node --at 10m --duration 1h",
                    "--shape slot/core --duration 1h"),
              EndsWith("In the way until 4200: job 1\nFits now with --duration 600.\n"));
}

TEST_F(Explain, HelpsWithARequestThatNoMachineCouldMeet) {
  EXPECT_THAT(after("", "--shape node=2/core=4"),
              AllOf(HasSubstr("holds nothing"), EndsWith("with node=2/slot/core=4.\n")));
  EXPECT_EQ(after("", "--shape slot/ssd"), "Never fits. The machine has no ssd.\n");
}

TEST_F(Explain, ChangesNoLaterAnswer) {
  const std::string match = "match allocate cores1.yaml\n";
  for (const char* policy : {"first", "random", "continuous"}) {
    const std::string said = after(match, "cores1.yaml", {"-P", policy});
    std::string out = on_racks(match + "explain cores1.yaml\n" + match + match, {"-P", policy}).out;

    EXPECT_EQ(out.erase(out.find(said), said.size()),
              on_racks(match + match + match, {"-P", policy}).out);
  }
}

using OneLine = ShellFixture;

TEST_F(OneLine, GetsWhatTheFileGets) {
  const std::string from_file = on_racks("match allocate cores2.yaml", {"-F", "rv1"}).out;
  for (const char* words :
       {"--shape slot=2/core --duration 100", "--duration=100s --shape=\"slot=2/core\"",
        "--shape 'slot=2/core' --duration 100", "--shape \"slot = 2 / core\" --duration 100"})
    EXPECT_EQ(on_racks(std::string("match allocate ") + words, {"-F", "rv1"}).out, from_file);
}

TEST_F(OneLine, OptionsGoWithTheJobspecBeforeThem) {
  const Transcript transcript = on_racks(
      "multi-match allocate cores1.yaml --at 1m --shape slot/core --shape slot/core --at 90");

  EXPECT_THAT(transcript.out, AllOf(HasSubstr(reserved(1, 60)), HasSubstr(allocated(2)),
                                    EndsWith(reserved(3, 90))));
}

TEST_F(OneLine, ARequestIsNotMistakenForAnEarlierOneWithOtherOptions) {
  EXPECT_THAT(on_racks("m allocate --shape slot/node --hosts node2\n"
                       "m allocate --shape slot/node --hosts node3")
                  .out,
              AllOf(HasSubstr("node3[1:x]"), EndsWith(allocated(2))));
}

TEST_F(OneLine, CatPrintsAFileThatMeansTheSame) {
  const std::string request = "--shape node=2/slot/[core;gpu] --hosts node[1-2] --duration 1h";
  const std::string printed = on_racks("cat " + request).out;
  write("printed.yaml", printed.substr(0, printed.find("INFO: ")));

  EXPECT_EQ(on_racks("m allocate printed.yaml", {"-F", "rv1"}).out,
            on_racks("m allocate " + request, {"-F", "rv1"}).out);
}

TEST_F(OneLine, AFaultThatOnlyTheMachineShowsIsMarkedToo) {
  EXPECT_THAT(on_racks("explain --shape node/slot/cores").err,
              AllOf(HasSubstr("did you mean 'core'"), EndsWith("    node/slot/cores\n"
                                                               "              ^\n")));
}

TEST_F(OneLine, AShapeThatHoldsNothingIsAnErrorUnlessThePolicyHoldsNodes) {
  EXPECT_THAT(on_racks("match allocate --shape node=2").err, HasSubstr("try node=2{x}"));
  EXPECT_THAT(on_racks("match allocate --shape node=2", {"-P", "lonodex"}).out,
              EndsWith(allocated(1)));
}

TEST_F(OneLine, MisplacedWordsAreNamedAndBookNothing) {
  const std::pair<std::string, std::string> cases[] = {
      {"--shape", "--shape needs a value"},
      {"--shape slot/core --at --duration 1", "--at needs a value"},
      {"--shape slot/core cores1.yaml", "usage: match OP JOBSPEC"},
      {"--duration 1h", "need a file or a --shape"},
      {"cores1.yaml --durtion 1h", "did you mean '--duration'"},
      {"slot=1/core", "a shape needs --shape"},
  };
  for (const auto& [words, cause] : cases) {
    const Transcript transcript = on_racks("match allocate " + words + "\nlist");
    EXPECT_THAT(transcript.err, HasSubstr(cause));
    EXPECT_EQ(transcript.out, "");
  }
}

}  // namespace
}  // namespace canopy
