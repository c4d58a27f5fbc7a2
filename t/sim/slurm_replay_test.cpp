// A sacct log means on a machine what it means to Slurm, and the results say where it cannot.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "resource/text/wording.hpp"
#include "t/complaint.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/results/results.hpp"
#include "utils/sim/simulate.hpp"

namespace canopy::sim {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Texts = std::vector<std::string>;

class SlurmReplay : public testing::Test {
 protected:
  // Each row is a job of a minute that is submitted at time 0. Its id is its number from 1.
  static std::string log_with(std::string_view columns, const Texts& rows) {
    std::string text = fmt::format("JobID|Submit|Elapsed|{}\n", columns);
    for (int id = 1; const std::string& row : rows)
      text += fmt::format("{}|0|01:00|{}\n", id++, row);
    return text;
  }

  static Outcome run(std::string_view log, Settings settings) {
    settings.insert(settings.begin(), {{"jobs", file_with("jobs.sacct", log)}, {"verify", "true"}});
    Options options = options_from(settings);
    options.keeps_history = true;
    return simulate(options);
  }

  static Outcome run_on(std::string_view site, std::string_view log, Settings settings = {}) {
    settings.emplace_back("machine", file_with("slurm.conf", site));
    return run(log, settings);
  }

  static Texts nodes_of(const Outcome& outcome, const JobResult& job) {
    Texts names;
    for (const NodeRun share : outcome.shares_of(job))
      for (std::uint32_t i = 0; i < share.nodes; ++i)
        names.push_back(outcome.node_names[share.first_node + i]);
    return names;
  }

  // "START NODE;NODE" for each job.
  static Texts schedule(const Outcome& outcome) {
    Texts rows;
    for (const JobResult& job : outcome.jobs)
      rows.push_back(job.ran() ? fmt::format("{} {}", seconds_of(job.start),
                                             joined(nodes_of(outcome, job), ";"))
                               : "never");
    return rows;
  }

  static Texts replay(std::string_view site, std::string_view columns, const Texts& rows) {
    return schedule(run_on(site, log_with(columns, rows)));
  }

  static Texts reasons(const std::vector<JobTally>& tallies) {
    Texts texts;
    for (const JobTally& tally : tallies)
      texts.push_back(joined(tally.ids, ",") + " " + tally.reason);
    return texts;
  }

  static JobLog read(std::string_view log) { return read_jobs(file_with("jobs.sacct", log)); }
  static SlurmComponent only_row(std::string_view columns, const std::string& row) {
    return read(log_with(columns, {row})).demands.at(0).components.at(0);
  }

 private:
  ScratchFolder folder_;
};

TEST_F(SlurmReplay, MemoryIsInMebibytesAndIsUsedUpOnlyWhereItIsConsumable) {
  const std::string nodes =
      "NodeName=a CPUs=8 RealMemory=1000\nNodeName=b CPUs=8 RealMemory=4096\n";
  const auto under = [&](const std::string& parameters) {
    return replay("SelectType=select/cons_tres\nSelectTypeParameters=" + parameters + "\n" + nodes,
                  "NNodes|AllocTRES", {"1|cpu=1,mem=4G", "1|cpu=1,mem=4G", "1|cpu=1,mem=4097M"});
  };
  EXPECT_THAT(under("CR_Core_Memory"), ElementsAre("0 b", "60 b", "never"));
  EXPECT_THAT(under("CR_Core"), ElementsAre("0 b", "0 b", "never"));
}

TEST_F(SlurmReplay, ReqMemStandsInForTheTresColumns) {
  const auto memory = [](const std::string& cell) {
    return only_row("NNodes|NCPUS|ReqMem", "2|6|" + cell).memory;
  };
  EXPECT_EQ(memory("1Gn"), 2048);
  EXPECT_EQ(memory("100Mc"), 600);
  EXPECT_EQ(memory("3G"), 3072);
  EXPECT_EQ(memory("2147483748Mn"), 600);
  EXPECT_EQ(memory("0?"), 0);
  EXPECT_THAT(complaint_of([&] { memory("lots"); }), StartsWith("jobs.sacct:2: ReqMem must be"));
  EXPECT_THAT(replay("NodeName=a CPUs=8 RealMemory=900", "NNodes|NCPUS|ReqMem",
                     {"1|1|0n", "1|1|1Mn", "1|1|1Mn"}),
              ElementsAre("0 a", "60 a", "60 a"));
}

TEST_F(SlurmReplay, CpusAreThreadsAndNoTwoJobsShareACore) {
  const std::string threaded = "NodeName=a CPUs=4 Sockets=1 CoresPerSocket=2 ThreadsPerCore=2\n";
  EXPECT_THAT(replay(threaded, "NNodes|NCPUS", {"1|1", "1|2", "1|1"}),
              ElementsAre("0 a", "0 a", "60 a"));
  EXPECT_THAT(replay(threaded + "NodeName=b CPUs=3", "NNodes|NCPUS", {"2|7", "1|3", "1|3", "1|1"}),
              ElementsAre("0 a;b", "60 a", "60 b", "120 a"));
}

TEST_F(SlurmReplay, TotalsMayLieUnevenly) {
  EXPECT_THAT(replay("NodeName=a CPUs=2 RealMemory=90 Gres=gpu:3\n"
                     "NodeName=b CPUs=6 RealMemory=10 Gres=gpu:1\n",
                     "AllocTRES", {"node=2,cpu=7,mem=100M,gres/gpu=4", "node=1,cpu=1"}),
              ElementsAre("0 a;b", StartsWith("0 ")));
}

const std::string two_partitions =
    "NodeName=login,a[1-2] CPUs=2\nNodeName=b[1-2] CPUs=2 Features=left\n"
    "PartitionName=left Nodes=a[1-2]\nPartitionName=right Nodes=b[1-2] Default=YES\n";

TEST_F(SlurmReplay, AJobLiesWithinOneOfItsPartitions) {
  EXPECT_THAT(replay(two_partitions, "Partition|NNodes|NCPUS",
                     {"left|1|2", "left,right|2|4", "left,right|2|4", "left,right|3|3"}),
              ElementsAre("0 a1", "0 b1;b2", "60 a1;a2", "never"));
}

TEST_F(SlurmReplay, AFeatureIsNotAPartitionOfTheSameName) {
  EXPECT_THAT(replay(two_partitions, "Partition|NNodes|NCPUS|Constraints",
                     {"|1|2|left", "left|1|2|", "left|1|2|", "left|1|2|"}),
              ElementsAre("0 b1", "0 a1", "0 a2", "60 a1"));
}

TEST_F(SlurmReplay, ANodeInNoPartitionRunsNothingOfAnyLog) {
  EXPECT_THAT(replay(two_partitions, "NNodes|NCPUS", Texts(5, "1|2")),
              ElementsAre("0 a1", "0 a2", "0 b1", "0 b2", "60 a1"));
  EXPECT_THAT(schedule(run_on(two_partitions, "job_id,num_cpu,duration\n1,2,5\n",
                              {{"jobs_format", "csv"}})),
              ElementsAre("0 a1"));
}

TEST_F(SlurmReplay, WhatASiteLacksIsReportedWithIds) {
  const Outcome outcome =
      run_on(two_partitions + "PartitionName=old Nodes=login State=DOWN\n",
             log_with("Partition|NNodes|AllocTRES|Constraints",
                      {"gone|1|cpu=1|", "left|1|cpu=1|fast", "left|1|cpu=1|left", "old|1|cpu=1|",
                       "left|1|cpu=3|", "left|3|cpu=3|", "left|1|cpu=1,gres/gpu=1|",
                       "gone|1|cpu=1|", "gone,left|1|cpu=1|"}));
  EXPECT_THAT(
      reasons(outcome.never_ran),
      ElementsAre("1,8 in the partition 'gone', which the machine lacks",
                  "2 that need the feature 'fast', which no node has",
                  "3 with the features 'left', for which the partition has no node",
                  "4 in the partition 'old', which is not up",
                  "5 that the machine cannot hold, with too few cores",
                  "6 that the machine cannot hold, with too few nodes where the job may run",
                  "7 that the machine cannot hold, with too few gpus"));
  EXPECT_THAT(reasons(outcome.approximated),
              ElementsAre(StartsWith("9 that ran without the part")));
  EXPECT_THAT(summary_table({&outcome, 1}), HasSubstr("which the machine lacks (ids 1, 8); "));
  EXPECT_THAT(summary_json({&outcome, 1}), HasSubstr(R"(the machine lacks": ["1", "8"])"));
  EXPECT_THAT(report_html({&outcome, 1}), HasSubstr("too few gpus (id 7)"));
}

TEST_F(SlurmReplay, OtherMachinesBindWhatTheyKnowAndNameTheRest) {
  const std::string log = log_with("Partition|NNodes|NCPUS|Constraints", {"main|1|2|T4&ib"});
  const Outcome listed =
      run(log, {{"machine", file_with("n.csv", "name,cpus,gpus,gpu_type\na,2,0,\nb,2,1,T4\n")}});
  EXPECT_THAT(schedule(listed), ElementsAre("0 b"));
  EXPECT_THAT(reasons(listed.approximated),
              ElementsAre(HasSubstr("feature 'ib'"), HasSubstr("partition 'main'")));
  EXPECT_THAT(reasons(run(log, {{"processors", "2"}}).approximated),
              ElementsAre(HasSubstr("only the CPUs count")));
}

TEST_F(SlurmReplay, ConstraintsHaveTheSyntaxOfSbatch) {
  const auto nodes_for = [](const std::string& count, const std::string& features) {
    return replay(
               "NodeName=a Features=r1,old\nNodeName=b Features=r2,ib\nNodeName=c Features=r2\n"
               "NodeName=d Features=r3,ib\n",
               "NNodes|Constraints|NCPUS", {count + "|" + features + "|" + count})
        .at(0);
  };
  EXPECT_EQ(nodes_for("1", "r3&ib"), "0 d");
  EXPECT_EQ(nodes_for("1", "r3,ib"), "0 d");
  EXPECT_EQ(nodes_for("2", "r1|r2"), "0 a;b");
  EXPECT_EQ(nodes_for("2", "[r1|r2]"), "0 b;c");
  EXPECT_EQ(nodes_for("1", "r1|r3&ib"), "0 d");
  EXPECT_EQ(nodes_for("1", "r1|(r3&ib)"), "0 a");
  EXPECT_EQ(nodes_for("2", "r3*1"), "0 a;d");
  EXPECT_EQ(nodes_for("2", "[ib*1&(r2&ib)*1]"), "0 b;d");
  EXPECT_EQ(nodes_for("1", "ib*1&r3*1"), "0 d");
  EXPECT_EQ(nodes_for("1", "[ib*1&r3*1]"), "never");
  EXPECT_THAT(complaint_of([&] { nodes_for("1", "(r1&"); }),
              StartsWith("jobs.sacct:2: Constraints must be"));
}

TEST_F(SlurmReplay, ABarInConstraintsIsToldFromOneBetweenCells) {
  const SlurmComponent row = only_row("JobName|Partition|Constraints|NCPUS", "x|main|a|b|c|4");
  EXPECT_EQ(row.partitions + " " + row.features, "main a|b|c");
  EXPECT_EQ(only_row("Comment|Constraints|Container|NCPUS", "|a|b||4").features, "a|b");
  EXPECT_EQ(only_row("JobName|Constraints|NCPUS", "x|y||4").features, "");
  EXPECT_EQ(only_row("Constraints|Partition|NCPUS|JobName", "a|b|main|4|x|y").features, "a|b");
}

TEST_F(SlurmReplay, ARowMayGoOnAfterALineBreakInFreeText) {
  EXPECT_EQ(only_row("SubmitLine|NCPUS", "sh -c 'a\n\nb | c'|4").cpus, 4);
  EXPECT_EQ(read(log_with("NCPUS|SubmitLine", {"4|a\nb | c", "2|d"})).jobs.size(), 2);
  EXPECT_THAT(complaint_of([] {
                read(log_with("SubmitLine|NCPUS", {"cut", "x|2"}));
              }),
              AllOf(StartsWith("jobs.sacct:2: the row ends before"), HasSubstr("line break")));
}

TEST_F(SlurmReplay, NamesTheColumnsThatItDidNotUse) {
  const Outcome outcome = run(log_with("NCPUS|WCKey|Partiton", {"1|a|b"}), {{"processors", "1"}});
  EXPECT_THAT(outcome.log->unused_columns, ElementsAre("WCKey", "Partiton"));
  EXPECT_THAT(summary_json({&outcome, 1}), HasSubstr(R"(["WCKey", "Partiton"])"));
}

TEST_F(SlurmReplay, AJobWaitsUntilItIsEligibleAndBlocksNobodyMeanwhile) {
  const Outcome outcome = run_on("NodeName=a", log_with("Eligible|NCPUS", {"500|1", "Unknown|1"}),
                                 {{"backfill", "none"}});
  EXPECT_THAT(schedule(outcome), ElementsAre("500 a", "0 a"));
  EXPECT_THAT(outcome.waits, ElementsAre(testing::FieldsAre("their Eligible time", 500)));
}

TEST_F(SlurmReplay, WholeNodesAndSocketsAreHeldWhereTheSiteSaysSo) {
  const std::string node = "NodeName=a Sockets=2 CoresPerSocket=2\n";
  const auto under = [&](const std::string& line) {
    return replay(node + line, "NNodes|NCPUS", Texts(3, "1|1"));
  };
  EXPECT_THAT(under("SelectType=select/linear"), ElementsAre("0 a", "60 a", "120 a"));
  EXPECT_THAT(under("PartitionName=p Nodes=a OverSubscribe=EXCLUSIVE"),
              ElementsAre("0 a", "60 a", "120 a"));
  EXPECT_THAT(under("SelectType=select/cons_tres\nSelectTypeParameters=CR_Socket"),
              ElementsAre("0 a", "0 a", "60 a"));
  EXPECT_THAT(
      replay(node + "NodeName=b CPUs=2\nSelectType=select/linear", "NNodes|NCPUS", {"2|5", "1|1"}),
      ElementsAre("0 a;b", "60 a"));
}

TEST_F(SlurmReplay, GpusMayStandUnderGres) {
  EXPECT_EQ(only_row("NNodes|NCPUS|AllocGRES", "2|2|gpu:t4:3(IDX:0,1),gpu:a2:1").gpus, 4);
  EXPECT_EQ(only_row("NNodes|NCPUS|ReqGRES", "2|2|gpu:3").gpus, 6);
  EXPECT_THAT(replay("NodeName=a CPUs=4 Gres=gpu:1", "NCPUS|AllocGRES", {"1|gpu:1", "1|gpu", "1|"}),
              ElementsAre("0 a", "60 a", "0 a"));
}

TEST_F(SlurmReplay, ShardsCountExactlyAndKeepTheirGpuFromOthers) {
  EXPECT_THAT(replay("NodeName=a CPUs=8 Gres=gpu:1,shard:64", "NNodes|AllocTRES",
                     {"1|cpu=1,gres/shard=63", "1|cpu=1,gres/gpu=1", "1|cpu=1,gres/shard=1",
                      "1|cpu=1,gres/shard=1"}),
              ElementsAre("0 a", "60 a", "0 a", "120 a"));
}

TEST_F(SlurmReplay, AModelBindsEachGpuInEitherCase) {
  const std::string whole = "1|cpu=1,gres/gpu=1,gres/gpu:h100=1";
  for (const char* columns : {"NNodes|ReqTRES", "NNodes|AllocTRES"})
    EXPECT_THAT(schedule(run_on("NodeName=a CPUs=8 Gres=gpu:H100:1,gpu:2g.20gb:3",
                                log_with(columns, {whole, whole, "1|cpu=1,gres/gpu:2g.20gb=1"}),
                                {{"gpu_type_match", "exact"}})),
                ElementsAre("0 a", "60 a", "0 a"));
}

TEST_F(SlurmReplay, OtherResourcesCountOrAreNamed) {
  const Outcome outcome =
      run_on("NodeName=a CPUs=8 Gres=fpga:1",
             log_with("NNodes|AllocTRES", Texts(2, "1|cpu=1,gres/fpga=1,license/cad=1")));
  EXPECT_THAT(schedule(outcome), ElementsAre("0 a", "60 a"));
  EXPECT_THAT(reasons(outcome.approximated), ElementsAre(HasSubstr("'license/cad'")));
}

TEST_F(SlurmReplay, NoJobSpansIslands) {
  file_with("topology.conf", "SwitchName=s Nodes=a[1-2]\nSwitchName=t Nodes=b[1-2]\n");
  EXPECT_THAT(replay("TopologyPlugin=topology/tree\nNodeName=a[1-2],b1\nNodeName=b2 Features=x",
                     "NNodes|NCPUS|Constraints", {"2|2|x*1", "3|3|", "2|2|"}),
              ElementsAre("0 b1;b2", "never", "0 a1;a2"));
}

// The first component could take the one node that the second needs.
TEST_F(SlurmReplay, TheComponentsOfAJobStartTogetherUnderEveryBackfill) {
  const std::string log =
      "JobID|Submit|Elapsed|NNodes|NCPUS|Constraints\n1|0|01:00|1|2|big\n7+0|0|00:30|1|2|\n"
      "8|0|05:00|1|2|\n7+1|0|00:40|1|2|big\n";
  const auto under = [&](const char* backfill) {
    return run_on("NodeName=a CPUs=2 Features=big\nNodeName=b CPUs=2", log,
                  {{"backfill", backfill}});
  };
  for (const char* backfill : {"none", "easy", "conservative"})
    EXPECT_THAT(schedule(under(backfill)), ElementsAre("0 a", "60 a;b", "100 a")) << backfill;
  const Outcome greedy = under("greedy");
  EXPECT_THAT(schedule(greedy), ElementsAre("0 a", "300 a;b", "0 b"));
  EXPECT_THAT(greedy.log->names, ElementsAre("1", "7", "8"));
  EXPECT_THAT(greedy.log->adjusted, ElementsAre(Field(&Tally::reason, HasSubstr("longest"))));
}

// Every component fills its nodes, so no two jobs may be on one node at a time.
TEST_F(SlurmReplay, RandomHeterogeneousJobsAllRunInTheirPartitionsAndNeverCollide) {
  std::mt19937 random(7);
  std::string log = "JobID|Submit|Elapsed|Timelimit|Partition|NNodes|NCPUS\n";
  std::vector<std::array<std::size_t, 2>> wanted(60);
  for (std::size_t job = 0; job < wanted.size(); ++job) {
    wanted[job] = {random() % 3, 1 + random() % 2};
    const auto seconds = 1 + random() % 59;
    for (std::size_t side = 0; side < 2; ++side)
      if (const std::size_t nodes = wanted[job][side]; nodes > 0)
        log += fmt::format("{}+{}|{}|00:{:02}|01:00|{}|{}|{}\n", job, side, job * 9, seconds,
                           side == 0 ? "left" : "right", nodes, 2 * nodes);
  }
  for (const char* backfill : {"none", "easy", "conservative", "greedy"}) {
    const Outcome outcome = run_on(two_partitions, log, {{"backfill", backfill}});
    ASSERT_THAT(outcome.never_ran, IsEmpty());
    std::set<std::pair<std::string, Time>> used;
    for (std::size_t job = 0; job < wanted.size(); ++job) {
      std::array<std::size_t, 2> got{};
      for (const std::string& node : nodes_of(outcome, outcome.jobs[job])) {
        ++got.at(node[0] - 'a');
        for (Time time = outcome.jobs[job].start; time < outcome.jobs[job].end; time += Duration{1})
          ASSERT_TRUE(used.emplace(node, time).second) << backfill;
      }
      EXPECT_EQ(got, wanted[job]) << backfill;
    }
  }
}

// The busy node lacks both cores and memory, but cores are idle elsewhere.
TEST_F(SlurmReplay, AWaitIsPutDownToWhatIsReallyShort) {
  const std::string site =
      "NodeName=fat CPUs=4 RealMemory=800 Features=x\nNodeName=thin[1-3] CPUs=4 RealMemory=100";
  const auto causes = [&](const Texts& rows) {
    Texts texts;
    for (const WaitCause& wait : run_on(site, log_with("AllocTRES|Constraints", rows)).waits)
      texts.push_back(wait.cause);
    return texts;
  };
  EXPECT_THAT(causes(Texts(2, "node=1,cpu=4,mem=800M|")), ElementsAre("too little free memory"));
  EXPECT_THAT(causes(Texts(2, "node=1,cpu=4,mem=10M|x")),
              ElementsAre("too few free cores where the job may run"));
  EXPECT_THAT(causes(Texts(2, "node=1,cpu=4,mem=200M|")),
              ElementsAre("too few nodes with enough free cores and memory at once"));
  EXPECT_THAT(causes(Texts(5, "node=1,cpu=4,mem=10M|")), Contains("too few free cores"));
  EXPECT_THAT(causes(Texts(5, "node=1,cpu=3|")),
              ElementsAre("too few nodes with enough free cores"));
}

TEST_F(SlurmReplay, ALoggedJobspecThatHoldsNothingIsAnError) {
  const std::string line =
      R"({"job_id": 1, "duration": 5, "jobspec": {"version": 1, "tasks": [], "resources": )"
      R"([{"type": "core", "count": 1}], "attributes": {"system": {"duration": 9}}}})";
  EXPECT_THAT(complaint_of([&] {
                run("\n" + line, {{"jobs_format", "jsonl"}, {"processors", "2"}});
              }),
              StartsWith("jobs.sacct:2: the jobspec holds nothing"));
}

}  // namespace
}  // namespace canopy::sim
