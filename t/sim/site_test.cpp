// A site's priorities, limits and maintenance, from its own files to the results.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "t/complaint.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/results/figures.hpp"
#include "utils/sim/results/results.hpp"

namespace canopy::sim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* all_backfills[] = {"none", "easy", "conservative", "greedy"};

class SiteReplay : public testing::Test {
 protected:
  static Outcome run(std::string_view site, std::string_view log, Settings settings = {}) {
    settings.insert(settings.begin(), {{"jobs", file_with("jobs.sacct", log)},
                                       {"machine", file_with("slurm.conf", site)},
                                       {"verify", "true"}});
    return simulate(options_from(settings));
  }
  static std::string summary(const Outcome& outcome) { return summary_table({&outcome, 1}); }

  // -1 for a job that never ran.
  static std::vector<Amount> starts(const Outcome& outcome) {
    std::vector<Amount> all;
    for (const JobResult& job : outcome.jobs) all.push_back(job.ran() ? seconds_of(job.start) : -1);
    return all;
  }

  // Of the users u0 to u5, each in the account a0, a1 or a2.
  static std::string random_log(std::mt19937& random, int jobs, Amount gap, int most_cpus) {
    std::string log = "JobID|User|Account|QOS|Submit|ElapsedRaw|TimelimitRaw|NCPUS|NNodes\n";
    Amount now = 0;
    for (int id = 0; id < jobs; ++id) {
      const auto user = random() % 6, minutes = 1 + random() % 5, cpus = 1 + random() % most_cpus;
      log += fmt::format("{}|u{}|a{}|q{}|{}|{}|{}|{}|1\n", id, user, user % 3, id % 2, now,
                         1 + random() % (60 * minutes), minutes, cpus);
      now += Amount(random() % gap);
    }
    return log;
  }

  static constexpr std::string_view one_cpu = "NodeName=n CPUs=1\n",
                                    four_nodes = "NodeName=n[0-3] CPUs=4\n";

  ScratchFolder folder_;
};

TEST_F(SiteReplay, NoLimitIsEverPassedAndEveryJobRuns) {
  const std::string associations =
      file_with("assoc",
                "Account|User|Par "
                "Name|MaxJobs|GrpJobs|GrpTRES\na0||top|2||\ntop||root|||cpu=7\na1||top||3|\n");
  const std::string qos = file_with("qos", "Name|MaxTRESPU\nq0|\nq1|cpu=4\n");
  for (std::mt19937 random(1);
       const char* backfill : {"none", "easy", "conservative", "greedy", "easy", "conservative"}) {
    const Outcome outcome = run(four_nodes, random_log(random, 300, 10, 4),
                                {{"associations", associations},
                                 {"qos", qos},
                                 {"backfill", backfill},
                                 {"weight_fairshare", "100"},
                                 {"weight_age", "50000"}});
    const JobLog& log = *outcome.log;
    std::map<std::string, Amount> peaks;
    for (const JobResult& moment : outcome.jobs) {
      ASSERT_TRUE(moment.ran());
      std::map<std::string, Amount> used;
      for (std::size_t i = 0; i < log.jobs.size(); ++i) {
        if (!Window{outcome.jobs[i].start, outcome.jobs[i].end}.contains(moment.start)) continue;
        const Owner& owner = log.owners[log.jobs[i].owner];
        const Amount cpus = log.demands[log.jobs[i].demand].total_cpus / hundredths_in_one;
        ++used["jobs of " + owner.user];
        ++used["jobs of " + owner.account];
        used[owner.qos + " of " + owner.user] += cpus;
        if (owner.account != "a2") used["CPUs of top"] += cpus;
      }
      for (const auto& [name, amount] : used) peaks[name] = std::max(peaks[name], amount);
    }
    EXPECT_EQ(peaks["CPUs of top"], 7) << backfill;
    EXPECT_LE(std::max(peaks["jobs of u0"], peaks["jobs of u3"]), 2) << backfill;
    EXPECT_LE(peaks["jobs of a1"], 3) << backfill;
    for (int user = 0; user < 6; ++user) EXPECT_LE(peaks[fmt::format("q1 of u{}", user)], 4);
  }
}

TEST_F(SiteReplay, NoJobReachesIntoAWindow) {
  std::mt19937 random(2);
  for (int round = 0; round < 12; ++round) {
    std::string table = "start,end,nodes\n";
    std::multimap<std::uint32_t, Window> windows;
    for (int i = 0; i < 8; ++i) {
      const auto start = Amount(random() % 3000), end = start + 1 + Amount(random() % 400);
      const std::uint32_t first = random() % 4, last = first + random() % (4 - first);
      table += fmt::format("{},{},n[{}-{}]\n", start, end, first, last);
      for (auto node = first; node <= last; ++node)
        windows.insert({node, {time_at(start), time_at(end)}});
    }
    const Outcome outcome = run(four_nodes, random_log(random, 150, 40, 4),
                                {{"maintenance", file_with("windows.csv", table)},
                                 {"backfill", all_backfills[round % 4]},
                                 {"pass_interval", round < 8 ? "0" : "30"}});
    for (std::size_t i = 0; i < outcome.jobs.size(); ++i) {
      const JobResult& job = outcome.jobs[i];
      ASSERT_TRUE(job.ran());
      for (const auto& [node, window] : windows)
        EXPECT_FALSE(node == outcome.shares_of(job).front().first_node &&
                     window.overlaps({job.start, job.start + outcome.log->jobs[i].estimate}))
            << "job " << i << " in round " << round;
    }
  }
}

TEST_F(SiteReplay, UnderSaturationEachAccountGetsItsShare) {
  const std::string associations =
      file_with("assoc", "Account|User|Share\na0||50\na1||30\na2||20\n");
  for (std::mt19937 random(3); const char* backfill : {"none", "easy", "greedy"}) {
    const Outcome outcome =
        run(std::string(four_nodes) + "PriorityWeightFairshare=1000\nPriorityCalcPeriod=1\n",
            random_log(random, 4000, 1, 1),
            {{"associations", associations}, {"backfill", backfill}, {"verify", "false"}});
    constexpr Amount saturated = 12'000;
    std::map<std::string, double> part;
    for (std::size_t i = 0; i < outcome.jobs.size(); ++i)
      if (const JobResult& job = outcome.jobs[i]; job.start < time_at(saturated))
        part[outcome.log->owners[outcome.log->jobs[i].owner].account] +=
            double((job.end - job.start).count()) / (16 * saturated);
    EXPECT_NEAR(part["a0"], 0.5, 0.02) << backfill;
    EXPECT_NEAR(part["a1"], 0.3, 0.02) << backfill;
    EXPECT_NEAR(part["a2"], 0.2, 0.02) << backfill;
  }
}

TEST_F(SiteReplay, ATierComesBeforeAllFactorsAndSacctsPriorityGoesHighestFirst) {
  const std::string site = std::string(one_cpu) +
                           "PriorityWeightQOS=1000000\nPartitionName=low "
                           "Nodes=n\nPartitionName=high Nodes=n PriorityTier=2\n";
  constexpr std::string_view log =
      "JobID|Submit|ElapsedRaw|NCPUS|Partition|QOS|Priority\n1|0|10|1|low|plain|9\n2|0|10|1|low|"
      "rush|1\n3|0|10|1|high|plain|5\n";
  const Settings qos{{"qos", file_with("qos", "Name|Priority\nplain|0\nrush|7\n")}};
  EXPECT_THAT(starts(run(site, log, qos)), ElementsAre(20, 10, 0));
  EXPECT_THAT(starts(run(site, log, {{"queue_order", "priority"}})), ElementsAre(0, 20, 10));
}

TEST_F(SiteReplay, SaysWhatWasCutRefusedUnlistedOrNotModelled) {
  const Outcome outcome =
      run(std::string(four_nodes) +
              "SchedulerParameters=bf_window=60\nPartitionName=p Nodes=ALL Default=YES MaxTime=1\n",
          "JobID|User|Account|Submit|ElapsedRaw|NCPUS\n1|u|a|0|10|3\n2|u|a|0|100|2\n3|v|a|0|10|1\n",
          {{"associations",
            file_with("assoc", "Account|User|GrpTRES|GrpTRESMins\na|u|cpu=2|cpu=5\n")}});
  EXPECT_THAT(starts(outcome), ElementsAre(-1, 0, 0));
  EXPECT_EQ(outcome.jobs[1].end, time_at(60));
  EXPECT_THAT(summary(outcome),
              AllOf(HasSubstr("1 job cut off at the longest time"),
                    HasSubstr("1 job past the limit on CPUs of the user 'u' (id 1)"),
                    HasSubstr("1 job of the user 'v' in the account 'a'"),
                    HasSubstr("Not modelled: GrpTRESMins, bf_window")));
}

TEST_F(SiteReplay, NamesTheLineOfABadRule) {
  const auto about = [&](const std::string& option, std::string_view text) {
    return complaint_of([&] {
      run(four_nodes, "JobID|Submit|ElapsedRaw|NCPUS\n1|0|10|1\n",
          {{option, file_with("rules", text)}});
    });
  };
  EXPECT_THAT(about("associations", "Account|User|ParentName\na||b\nb||a\n"),
              HasSubstr("rules:2: the account 'a' lies beneath itself"));
  EXPECT_THAT(about("associations", "Account|User|ParentName\na||typo\n"),
              HasSubstr("rules:2: no row defines the parent 'typo'"));
  EXPECT_THAT(about("associations", "Account|User\na|u\na|u\n"), HasSubstr("rules:3: line 2 has"));
  EXPECT_THAT(about("maintenance", "start,end,nodes\n46085,46086,n0\n"), HasSubstr("spreadsheet"));
  EXPECT_THAT(about("qos", "Name|GrpTRES\nq|cpu\n"), HasSubstr("rules:2: GrpTRES must be"));
  EXPECT_THAT(about("maintenance", "start,end,nodes\n0,5,n9\n"),
              HasSubstr("rules:2: the machine has no node, rack or switch 'n9'"));
  EXPECT_THAT(about("maintenance", "start,end,nodes\n5,5,n0\n"),
              HasSubstr("rules:2: the window must end after it starts"));
  EXPECT_THAT(complaint_of([&] {
                run("NodeName=n\nPriorityMaxAge=week\n",
                    "JobID|Submit|ElapsedRaw|NCPUS\n1|0|10|1\n");
              }),
              HasSubstr("slurm.conf:2: PriorityMaxAge: must be"));
}

// The replayed waits are 0, 10, 20 and 30, and two of the recorded ones are tied.
TEST_F(SiteReplay, SetsRecordedWaitsBesideReplayedOnes) {
  const Outcome outcome = run(one_cpu,
                              "JobID|User|Submit|Start|ElapsedRaw|NCPUS\n1|<u>|0|0|10|1\n2|<u>|0|"
                              "900|10|1\n3|v|0|900|10|1\n4|v|0|200|10|1\n",
                              {{"by", "user"}});
  EXPECT_EQ(total_of(outcome, "recorded_avg_wait")->value, 500);
  EXPECT_NEAR(total_of(outcome, "wait_rank_correlation")->value, 1.5 / std::sqrt(4.5 * 5), 1e-9);
  EXPECT_THAT(summary_json({&outcome, 1}),
              HasSubstr(R"("v": {"jobs": 2, "finished": 2, "avg_jct": 35, "avg_wait": 25)"));
  EXPECT_THAT(report_html({&outcome, 1}),
              AllOf(HasSubstr("The replay does not match"), HasSubstr("<td>&lt;u&gt;")));
}

TEST_F(SiteReplay, ForecastsFromTheNodesThatRunningJobsHold) {
  const Outcome outcome =
      run("NodeName=a CPUs=2\nNodeName=b CPUs=2 Features=fast\n",
          "JobID|State|Submit|Start|ElapsedRaw|TimelimitRaw|NCPUS|Constraints|NodeList\n"
          "1|RUNNING|0|100|200|10|2||b\n"
          "2_[1,5]|PENDING|50|Unknown|0|1|2|fast|None assigned\n"
          "3|PENDING|60|Unknown|0|1|2||None assigned\n"
          "4|COMPLETED|0|0|10|1|2||a\n",
          {{"forecast", "true"}});
  EXPECT_THAT(outcome.log->names, ElementsAre("1", "2_1", "2_5", "3"));
  EXPECT_THAT(starts(outcome), ElementsAre(100, 700, 760, 300));
  EXPECT_THAT(summary_json({&outcome, 1}),
              HasSubstr(R"({"job_id": "2_1", "start": "1970-01-01T00:11:40", "reason": ")"));
}

}  // namespace
}  // namespace canopy::sim
