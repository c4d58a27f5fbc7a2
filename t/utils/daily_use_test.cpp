// What people type at the shell from day to day: `jobs`, names for paths, and Slurm's spellings.
#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

class DailyUse : public ShellFixture {
 protected:
  // What the last commands add to the output, after job 1 has three nodes and job 2 waits for two.
  static Transcript when_busy(const std::string& script) {
    const std::string scene =
        "m allocate --shape slot=3/node --duration 01:00:00\n"
        "m allocate_orelse_reserve nodes2.yaml\n";
    Transcript transcript = on_racks(scene + script);
    transcript.out.erase(0, on_racks(scene).out.size());
    return transcript;
  }
};

TEST_F(DailyUse, JobsShowsThoseThatAreLiveUnlessAllAreAskedFor) {
  EXPECT_EQ(when_busy("jobs").out,
            "ID  STATE      START  END   NODES      REQUEST\n"
            "1   ALLOCATED  0      3600  node[0-2]  slot=3/node\n"
            "2   RESERVED   3600   3700  node[0-1]  nodes2.yaml\n");
  EXPECT_THAT(when_busy("cancel 1\njobs").out, Not(HasSubstr("slot=3")));
  EXPECT_THAT(when_busy("cancel 1\njobs all").out,
              MatchesRegex(".*1 +CANCELED +0 +- +- +slot=3.*"));
  EXPECT_THAT(when_busy("set-status cluster0 down\nadvance 1h\njobs").out,
              MatchesRegex(".*2 +PENDING +- +- +- +nodes2.yaml\n"));
}

TEST_F(DailyUse, ExplainTakesAReservedJobAndLeavesItAsItWas) {
  EXPECT_THAT(when_busy("explain 2").out,
              AllOf(StartsWith("Job 2 is reserved for 3600.\nNot now; fits at 3600."),
                    HasSubstr("In the way until 3600: job 1\n")));
  EXPECT_THAT(when_busy("explain --json 2").out, StartsWith(R"({"verdict": "later", "at": 3600)"));
  EXPECT_THAT(when_busy("explain 2\njobs").out, EndsWith(when_busy("jobs").out));
  EXPECT_THAT(when_busy("explain 1").err, HasSubstr("job 1 does not wait"));
  EXPECT_THAT(when_busy("explain 7").err, HasSubstr("there is no job 7"));
}

TEST_F(DailyUse, AFileWhoseNameIsANumberIsStillAJobspec) {
  write("2", samples::cores(1));

  EXPECT_THAT(when_busy("explain 2").out, StartsWith("Fits now"));
}

TEST_F(DailyUse, ANameOrAHostlistWillDoForAPath) {
  EXPECT_EQ(on_racks("set-status node[0-1],rack1 down\nget-status node[1-2],rack1").out,
            "node1 is down\nnode2 is up\nrack1 is down\n");
  EXPECT_EQ(on_racks("set-property node[0-1] a=b\nget-property node0\nget-property node[0-1]").out,
            "a=b\nnode0: a=b\nnode1: a=b\n");
  EXPECT_EQ(on_racks("tree node2").out, on_racks("tree /cluster0/rack1/node2").out);
  EXPECT_EQ(on_racks("tree rack1").out, on_racks("tree /cluster0/rack1/").out);
  EXPECT_EQ(on_racks("maintenance /cluster0/rack1/ 0 1h").err, "");
  EXPECT_EQ(on_racks("remove node[2-3] true\ntree").out, on_racks("remove 2-3 false\ntree").out);
}

TEST_F(DailyUse, ANameThatIsUnknownOrNotUniqueChangesNothing) {
  EXPECT_EQ(on_racks("set-status node[3-4000] down\nget-status node3").out,
            "Could not find path node4 in resource graph.\nnode3 is up\n");
  const Transcript twice = on_racks("set-status node0,socket1 down\nget-status node0");
  EXPECT_EQ(twice.out, "node0 is up\n");
  EXPECT_THAT(twice.err, HasSubstr("4 vertices are named 'socket1'; give a path, such as "
                                   "'/cluster0/rack0/node0/socket1'"));
}

TEST_F(DailyUse, ANodeComesBeforeADeviceOfTheSameName) {
  write("racks.yaml", R"({version: 1, machine: {type: cluster, with: [
    {type: node, count: 2, names: "gpu[0-1]", with: [{type: gpu, count: 2}]}]}})");

  EXPECT_EQ(on_racks("set-status gpu1 down\nget-status /cluster0/gpu1").out,
            "/cluster0/gpu1 is down\n");
}

TEST_F(DailyUse, SlurmsLettersArePowersOf1024AndExitLeaves) {
  write("racks.yaml",
        "{version: 1, machine: {type: node, with: [{type: memory, size: 65536, unit: MiB, "
        "divisible: true}]}}");

  for (const std::string size : {"16G", "16g", "16384M"})
    EXPECT_THAT(on_racks("m allocate --shape slot/memory=" + size).out, HasSubstr("[16384:x]"));
  EXPECT_EQ(on_racks("exit\nstat").out, "");
}

TEST_F(DailyUse, DumpsCarryStatusBookingsAndTotals) {
  when_busy("m allocate cores1.yaml\nset-status node2 down\ngraph m.dot\ngraph m.graphml node3");

  EXPECT_THAT(
      read("m.dot"),
      AllOf(HasSubstr(R"("node0", status="up", bookings="1 held 0-3600; 2 held 3600-3700", )"
                      R"(totals="socket 0/2; core 0/4; gpu 0/2")"),
            HasSubstr(R"("node2", status="down")")));
  EXPECT_THAT(read("m.graphml"), HasSubstr(R"(<data key="bookings">3 shared 0-100</data>)"
                                           R"(<data key="totals">socket 0/2; core 1/4; gpu 0/2<)"));
}

}  // namespace
}  // namespace canopy
