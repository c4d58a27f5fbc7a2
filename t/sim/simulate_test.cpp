// The simulator's choices, each by its smallest example, and the program around them.
#include "utils/sim/simulate.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "t/complaint.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/results/figures.hpp"
#include "utils/sim/results/results.hpp"

namespace canopy::sim {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::StartsWith;

const std::string small_cluster = CANOPY_SOURCE_DIR "/graphs/machines/small-cluster.yaml";

class Simulator : public testing::Test {
 protected:
  static Outcome run(std::string_view jobs, Settings settings) {
    settings.insert(settings.begin(), {{"jobs", file_with("jobs.csv", jobs)}, {"verify", "true"}});
    return simulate(options_from(settings));
  }

  static Outcome run_on(std::string_view nodes, std::string_view jobs, Settings settings = {}) {
    settings.emplace_back("machine", file_with("nodes.csv", nodes));
    return run(jobs, settings);
  }

  // "START-END NODE;NODE" for each job.
  static std::vector<std::string> schedule(const Outcome& outcome) {
    std::vector<std::string> rows;
    for (const JobResult& job : outcome.jobs) {
      std::string& row = rows.emplace_back("never");
      if (job.ran()) row = fmt::format("{}-{}", seconds_of(job.start), seconds_of(job.end));
      char separator = ' ';
      for (const NodeRun share : outcome.shares_of(job))
        for (std::uint32_t i = 0; i < share.nodes * share.instances; ++i)
          row += std::exchange(separator, ';') +
                 outcome.node_names[share.first_node + i / share.instances];
    }
    return rows;
  }

  static std::vector<Amount> starts(const Outcome& outcome) {
    std::vector<Amount> times;
    for (const JobResult& job : outcome.jobs) times.push_back(seconds_of(job.start));
    return times;
  }

  static double total(const Outcome& outcome, std::string_view key) {
    const Figure* const figure = total_of(outcome, key);
    return figure ? figure->value : -1;
  }

  // The exit status, and then all that the program prints.
  static std::string program(const std::string& arguments) {
    const int status = std::system((RESOURCE_SIM " " + arguments + " >printed 2>&1").c_str());
    return fmt::format("{} {}", WEXITSTATUS(status), read_file("printed", 1 << 20));
  }

 private:
  ScratchFolder folder_;
};

// On four processors. Job 3 fits beside the first two, but not beside job 2.
constexpr std::string_view contest =
    "job_id,submit_time,num_cpu,duration\n0,0,2,10\n1,1,3,10\n2,2,4,10\n3,3,1,30\n4,4,1,50\n";

TEST_F(Simulator, BackfillDecidesWhoMayPass) {
  const auto under = [](const char* rule) {
    return starts(run(contest, {{"processors", "4"}, {"backfill", rule}}));
  };
  EXPECT_THAT(under("none"), ElementsAre(0, 10, 20, 30, 30));
  EXPECT_THAT(under("easy"), ElementsAre(0, 10, 33, 3, 43));
  EXPECT_THAT(under("conservative"), ElementsAre(0, 10, 20, 30, 30));
  EXPECT_THAT(under("greedy"), ElementsAre(0, 33, 54, 3, 4));
}

TEST_F(Simulator, TotalsFollowFromTheSchedule) {
  const Outcome outcome = run("job_id,num_cpu,duration\n0,2,30\n1,1,20\n", {{"processors", "2"}});
  EXPECT_EQ(total(outcome, "avg_wait"), 15);
  EXPECT_EQ(total(outcome, "p95_wait"), 30);
  EXPECT_EQ(total(outcome, "avg_jct"), 40);
  EXPECT_EQ(total(outcome, "avg_bounded_slowdown"), 1.75);
  EXPECT_EQ(total(outcome, "makespan"), 50);
  EXPECT_EQ(total(outcome, "utilisation_core"), 0.8);
  EXPECT_EQ(total_of(outcome, "utilisation_gpu"), nullptr);
}

TEST_F(Simulator, AJobThatCanNeverRunIsCountedAndBlocksNobody) {
  const Outcome outcome = run("job_id,num_cpu,duration,after\n0,9,5,\n1,1,5,\n2,1,5,0\n",
                              {{"processors", "4"}, {"backfill", "none"}});
  EXPECT_THAT(schedule(outcome), ElementsAre("never", "0-5 pool", "never"));
  EXPECT_THAT(outcome.never_ran, ElementsAre(Field(&Tally::reason, HasSubstr("cannot hold")),
                                             Field(&Tally::reason, HasSubstr("follow"))));
}

TEST_F(Simulator, AJobThatOutlastsItsEstimateKeepsItsResources) {
  for (const char* rule : {"easy", "conservative"})
    EXPECT_THAT(starts(run("job_id,num_cpu,duration,estimate\n0,1,50,5\n1,2,5,5\n2,1,3,3\n",
                           {{"processors", "2"}, {"backfill", rule}})),
                ElementsAre(0, 50, 0));
}

TEST_F(Simulator, ACallersKeyOrdersTheQueue) {
  Options options = options_from(
      {{"jobs", file_with("jobs.csv", "job_id,num_cpu,duration\n0,1,1\n1,1,3\n2,1,2\n")},
       {"processors", "1"}});
  options.queue_key = [](const JobFacts& job) { return -double(job.duration.count()); };
  EXPECT_THAT(starts(simulate(options)), ElementsAre(5, 0, 3));
}

TEST_F(Simulator, LoadDividesTheGapsBetweenArrivals) {
  EXPECT_THAT(starts(run("job_id,submit_time,duration\n0,100,1\n1,140,1\n",
                         {{"processors", "1"}, {"load", "4"}})),
              ElementsAre(100, 110));
}

TEST_F(Simulator, AGangFillsEachNodeBeforeTheNextOrWaitsWhole) {
  EXPECT_THAT(schedule(run_on("name,cpus\na,4\nb,4\n",
                              "job_id,num_inst,num_cpu,duration\n0,3,2,10\n1,2,2,10\n")),
              ElementsAre("0-10 a;a;b", "10-20 a;a"));
}

TEST_F(Simulator, SharesLieOnOneDeviceUnlessPooled) {
  const auto under = [](const char* rule) {
    return starts(run_on("name,cpus,gpus\na,4,2\n",
                         "job_id,num_gpu,duration\n0,0.6,10\n1,0.6,10\n2,0.6,10\n",
                         {{"gpu_shares", rule}}));
  };
  EXPECT_THAT(under("device"), ElementsAre(0, 0, 10));
  EXPECT_THAT(under("pooled"), ElementsAre(0, 0, 0));
}

TEST_F(Simulator, GpuModelsCountAsTheRuleSays) {
  const auto under = [](const char* rule) {
    return schedule(run_on("name,cpus,gpus,gpu_type\na,4,4,P100\nb,4,4,V100\nc,4,4,T4\n",
                           "job_id,num_gpu,gpu_type,duration\n0,1,V100,1\n1,1,A10|T4,1\n",
                           {{"gpu_type_match", rule}}));
  };
  EXPECT_THAT(under("any"), ElementsAre("0-1 a", "0-1 a"));
  EXPECT_THAT(under("v100"), ElementsAre("0-1 b", "0-1 a"));
  EXPECT_THAT(under("exact"), ElementsAre("0-1 b", "0-1 c"));
}

TEST_F(Simulator, MemoryDoesNotCountOnANodeWithoutAFigure) {
  EXPECT_THAT(schedule(run_on("name,cpus,memory\na,4,100\nb,4,\n",
                              "job_id,num_cpu,memory,duration\n0,1,80,1\n1,1,80,1\n2,1,9999,1\n")),
              ElementsAre("0-1 a", "0-1 b", "0-1 b"));
}

TEST_F(Simulator, AnOverfullNodeTakesNothingAndEvictsInVictimOrder) {
  const auto under = [](const char* order) {
    return run_on(
        "name,cpus,gpus\na,8,3\n",
        "job_id,submit_time,num_cpu,num_gpu,duration\n0,0,1,2,30\n1,0,1,1,20\n2,11,1,0,1\n",
        {{"capacity", file_with("capacity.csv", "time,name,cpus,gpus\n10,a,8,2\n")},
         {"backfill", "greedy"},
         {"victim_order", order}});
  };
  EXPECT_THAT(starts(under("none")), ElementsAre(0, 0, 20));
  EXPECT_THAT(starts(under("shortest")), ElementsAre(0, 30, 11));
  const Outcome outcome = under("most-gpus");
  EXPECT_THAT(starts(outcome), ElementsAre(20, 0, 11));
  EXPECT_EQ(total(outcome, "evictions"), 1);
  EXPECT_EQ(total(outcome, "lost_gpu_seconds"), 20);
}

TEST_F(Simulator, AJobThatTheLastCapacityCannotHoldLeavesTheQueue) {
  EXPECT_THAT(
      schedule(run_on("name,cpus\na,4\n", "job_id,num_cpu,duration\n0,1,50\n1,4,5\n2,1,5\n",
                      {{"capacity", file_with("capacity.csv", "time,name,cpus,gpus\n10,a,2,0\n")},
                       {"backfill", "none"}})),
      ElementsAre("0-50 a", "never", "10-15 a"));
}

const Settings elastic{{"policy", "blocks"},       {"selector", "newest-block"},
                       {"workers_per_block", "2"}, {"init_blocks", "0"},
                       {"min_blocks", "0"},        {"max_blocks", "2"},
                       {"parallelism", "1"},       {"launch_delay", "3"},
                       {"strategy_period", "5"},   {"max_idletime", "10"}};

TEST_F(Simulator, BlocksComeWithDemandAndGoWhenIdle) {
  const Outcome outcome = run("job_id,duration\n0,100\n1,5\n2,5\n", elastic);
  EXPECT_THAT(schedule(outcome), ElementsAre("3-103 b1", "3-8 b1", "3-8 b0"));
  EXPECT_EQ(total(outcome, "blocks_requested"), 2);
  EXPECT_EQ(total(outcome, "block_seconds"), (20 - 3) + (120 - 3));
}

TEST_F(Simulator, ALongQuietStretchTakesNoDecisions) {
  const Outcome outcome = run("job_id,duration\n0,2000000000\n", elastic);
  EXPECT_EQ(total(outcome, "block_seconds"), 2'000'000'020 - 3);
}

TEST_F(Simulator, AShortJobIsSlowedToTheMeanAndDrawsLess) {
  const auto under = [](const char* scale) {
    return run_on("name,cpus,min_mhz,max_mhz,idle_watts,max_watts\na,1,500,2000,10,90\n",
                  "job_id,num_cpu,duration,after\n0,1,40,\n1,1,20,0\n",
                  {{"policy", "dvfs"}, {"scale", scale}});
  };
  const Outcome slowed = under("true");
  EXPECT_THAT(schedule(slowed), ElementsAre("0-40 a", "40-80 a"));
  EXPECT_EQ(slowed.jobs[1].mhz, 1000);
  EXPECT_DOUBLE_EQ(total(slowed, "energy_joules"), 40 * 90 + 40 * (10 + 80.0 / 8));
  EXPECT_DOUBLE_EQ(total(under("false"), "energy_joules"), 60 * 90);
}

TEST_F(Simulator, ReplaysJobspecsOnAMachineOfResourceQuery) {
  const std::string machine =
      file_with("machine.yaml",
                "{version: 1, machine: {type: cluster, with: [{type: node, count: 2, with: "
                "[{type: socket, count: 2, with: [{type: core, count: 2}]}]}]}}");
  const std::string line =
      R"({"job_id": ID, "submit_time": 0, "duration": 7, "jobspec": {"version": 1, "resources": )"
      R"([{"type": "slot", "count": 3, "label": "s", "with": [{"type": "core", "count": 2}]}], )"
      R"("tasks": [{"command": ["a"], "slot": "s", "count": {"per_slot": 1}}], )"
      R"("attributes": {"system": {"duration": 9}}}})"
      "\n";
  const auto with_id = [&](const char* id) { return std::string(line).replace(11, 2, id); };
  EXPECT_THAT(schedule(run("", {{"jobs", file_with("jobs.jsonl", with_id("1") + with_id("2"))},
                                {"machine", machine}})),
              ElementsAre("0-7 node0;node1", "7-14 node0;node1"));
  // An instance may span the sockets of a node, and a share of a core is a whole one.
  EXPECT_THAT(
      schedule(run("job_id,num_cpu,duration\n0,2.5,5\n1,4,5\n2,2,5\n", {{"machine", machine}})),
      ElementsAre("0-5 node0", "0-5 node1", "5-10 node0"));
}

TEST_F(Simulator, AHistoryAccountsForTheWaiting) {
  Options options = options_from(
      {{"jobs", file_with("jobs.csv", contest)}, {"processors", "4"}, {"backfill", "none"}});
  options.keeps_history = true;
  const Outcome outcome = simulate(options);
  const std::vector<double>& lengths = outcome.series.queue_length;
  const double waited = 5 * total(outcome, "avg_wait");
  EXPECT_EQ(lengths.size(), total(outcome, "makespan"));
  EXPECT_DOUBLE_EQ(std::accumulate(lengths.begin(), lengths.end(), 0.0), waited);
  EXPECT_EQ(outcome.series.use.at(0).fraction.at(0), 0.5);
  ASSERT_THAT(outcome.waits,
              testing::UnorderedElementsAre(Field(&WaitCause::cause, "too few free cores"),
                                            Field(&WaitCause::cause, "jobs ahead in the queue")));
  EXPECT_DOUBLE_EQ(outcome.waits[0].seconds + outcome.waits[1].seconds, waited);
}

TEST_F(Simulator, WaitingForAnotherJobHasItsOwnCause) {
  const auto jobs = "job_id,submit_time,duration,num_cpu,after\n1,0,100,1,\n2,30,10,1,1\n";
  Options options = options_from({{"jobs", file_with("jobs.csv", jobs)}, {"processors", "4"}});
  options.keeps_history = true;
  EXPECT_THAT(simulate(options).waits,
              ElementsAre(testing::FieldsAre("jobs that they follow", 70)));
}

TEST_F(Simulator, ASweepGivesTheSameInOrderOnAnyNumberOfThreads) {
  const std::vector axes{parse_axis("backfill=none,easy,greedy"), parse_axis("processors=4,5")};
  const Sweep sweep({{"jobs", file_with("jobs.csv", contest)}}, axes);
  const std::vector<Outcome> runs = sweep.run(4);
  ASSERT_EQ(runs.size(), 6);
  EXPECT_EQ(run_name(runs[3], runs), "backfill=easy processors=5");
  const Outcome files[] = {{.swept = {{"qos", "old/qos"}, {"jobs", "logs/may.swf"}}},
                           {.swept = {{"qos", "new/qos"}, {"jobs", "logs/may.swf"}}}};
  EXPECT_EQ(run_name(files[0], files), "qos=old/qos jobs=may.swf");
  EXPECT_THAT(starts(runs[2]), ElementsAre(0, 10, 33, 3, 43));
  EXPECT_EQ(summary_json(runs), summary_json(sweep.run(1)));
}

TEST_F(Simulator, ChoicesThatDoNotCombineAreRefusedWithTheReason) {
  const auto complaint = [](Settings settings, const Settings& more = {}) {
    settings.insert(settings.end(), more.begin(), more.end());
    return complaint_of([&] { run(contest, settings); });
  };
  EXPECT_THAT(complaint({}), HasSubstr("add --machine or --processors"));
  EXPECT_THAT(complaint({{"backfill", "eazy"}}), HasSubstr("did you mean 'easy'"));
  EXPECT_THAT(complaint({{"load", "0"}}), HasSubstr("load must be a number above 0"));
  EXPECT_THAT(complaint({{"processors", "4"}, {"machine", small_cluster}}), HasSubstr("not both"));
  EXPECT_THAT(complaint({{"processors", "4"}, {"queue_order", "sju"}}), HasSubstr("user_dur"));
  EXPECT_THAT(complaint({{"processors", "4"}, {"scale", "true"}}), HasSubstr("needs min_mhz"));
  EXPECT_THAT(complaint({{"processors", "4"}, {"load", "1e-12"}}), HasSubstr("100 years"));
  EXPECT_THAT(complaint({{"machine", small_cluster}, {"gpu_shares", "pooled"}}),
              HasSubstr("needs a list of nodes"));
  EXPECT_THAT(complaint_of([] {
                run("job_id,num_inst,duration\n0,100001,1\n", {{"processors", "4"}});
              }),
              StartsWith("jobs.csv:2: num_inst must be at most"));
  EXPECT_THAT(complaint({{"max_blocks", "4"}}), HasSubstr("need workers_per_block"));
  EXPECT_THAT(complaint(elastic, {{"processors", "4"}}), HasSubstr("their own machine"));
  EXPECT_THAT(complaint(elastic, {{"min_blocks", "3"}}), HasSubstr("must not exceed"));
}

TEST_F(Simulator, AFlagWinsOverTheOptionsFileWhosePathsAreItsOwn) {
  std::filesystem::create_directory("study");
  file_with("study/jobs.csv", contest);
  file_with("study/options.yaml", "jobs: jobs.csv\nprocessors: 4\nbackfill: none\n");
  EXPECT_THAT(program("--backfill greedy study/options.yaml --json --out rows.csv"),
              StartsWith("0 {"));
  EXPECT_THAT(read_file("rows.csv", 1000), HasSubstr("\n4,4,54,pool\n"));
}

TEST_F(Simulator, TheProgramNamesAFaultInOneLineAndOverwritesNoInput) {
  file_with("jobs.csv", contest);
  file_with("options.yaml", "jobs: jobs.csv\nprocessors: many\n");
  EXPECT_THAT(program("options.yaml"), StartsWith("1 ERROR: options.yaml:2: processors must be"));
  EXPECT_THAT(program("--jobs jobs.csv --processors 4 --out ./jobs.csv"),
              StartsWith("1 ERROR: ./jobs.csv: this output would overwrite"));
  EXPECT_EQ(read_file("jobs.csv", 1000), contest);
}

TEST_F(Simulator, CountsGpusThatAreFreeButStranded) {
  const auto stranded = [](const std::string& jobs) {
    return total(
        run_on("name,cpus,gpus\nn,8,4\n", "job_id,submit_time,duration,num_cpu,num_gpu\n" + jobs),
        "stranded_gpus");
  };

  // For half of the run, three GPUs have no core beside them.
  EXPECT_DOUBLE_EQ(stranded("1,0,10,7,0\n2,0,20,1,1\n"), 1.5);
  // What is left beside a share of 0.7 suits one of the two jobs.
  EXPECT_DOUBLE_EQ(stranded("1,0,10,1,0.7\n2,10,10,1,0.25\n"), 0.3 / 2 / 2);
  // One GPU is left beside each wide job, and one that can never run does not count.
  EXPECT_DOUBLE_EQ(stranded("1,0,10,1,3\n2,0,10,1,3\n3,0,10,1,100\n"), 1);
  EXPECT_EQ(stranded("1,0,10,8,0\n"), -1);
}

}  // namespace
}  // namespace canopy::sim
