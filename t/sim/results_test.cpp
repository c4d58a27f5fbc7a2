#include "utils/sim/results/results.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "t/complaint.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/results/progress_bar.hpp"

namespace canopy::sim {
namespace {

using testing::HasSubstr;
using testing::Not;
using Unit = Figure::Unit;

// Job N arrives at N, waits `wait` seconds, and runs for 10 on one of the nodes, by turns.
Outcome run_of(std::uint32_t jobs, std::uint32_t nodes, int wait, JobLog log = {.file = "a.swf"}) {
  Outcome run{.totals = {{"jobs", "jobs", Unit::count, 1.0 * jobs},
                         {"avg_wait", "mean wait", Unit::seconds, 1.0 * wait},
                         {"makespan", "makespan", Unit::seconds, jobs + wait + 9.0}},
              .series = {epoch, Duration{1}, {1, 2}, {{"core", {0.5, 1}}}},
              .waits = {{"too few free core", 30}, {"the queue", 10}}};
  log.demands = {{.cpus = 200, .total_cpus = 200}};
  for (std::uint32_t job = 0; job < jobs; ++job) {
    log.jobs.push_back({.id = job});
    run.arrivals.push_back(time_at(job));
    run.jobs.push_back({time_at(job + wait), time_at(job + wait + 10), job, 1});
    run.shares.push_back({job % nodes});
  }
  for (std::uint32_t node = 0; node < nodes; ++node)
    run.node_names.push_back(fmt::format("n{}", node));
  run.log = std::make_shared<JobLog>(std::move(log));
  return run;
}

std::vector<Outcome> sweep_of(std::size_t runs, std::uint32_t jobs, std::uint32_t nodes) {
  std::vector<Outcome> sweep;
  for (std::size_t i = 0; i < runs; ++i)
    sweep.emplace_back(run_of(jobs, nodes, 60 / (i + 1))).swept = {{"load", std::to_string(i + 1)}};
  return sweep;
}

std::string csv_of(const std::vector<Outcome>& runs) {
  const ScratchFolder folder;
  write_job_csv("out.csv", runs);
  return read_file("out.csv", 1 << 20);
}

std::size_t count_of(std::string_view piece, std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(piece, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

TEST(Summary, SetsEnergyBesideTheMakespanAndSaysWhatIsMissing) {
  auto runs = sweep_of(2, 31, 1);
  for (Outcome& run : runs) run.totals.push_back({"evictions", "evictions", Unit::count, 1200});
  runs[0].totals.push_back({"energy_joules", "energy", Unit::joules, 2000});
  runs[1].totals.push_back({"energy_joules", "energy", Unit::joules, 2500});
  runs[1].never_ran = {{{"too large", 2}}};

  EXPECT_EQ(summary_table(runs),
            "load                      1                  2\n"
            "jobs                     31                 31\n"
            "mean wait              60 s               30 s\n"
            "makespan              100 s      70 s (-30.0%)\n"
            "energy (modelled)   2.00 kJ   2.50 kJ (+25.0%)\n"
            "evictions             1,200              1,200\n"
            "\n"
            "Never ran with load=2: 2 jobs too large\n");
}

TEST(Summary, GoesOnInAFurtherTableWhenASweepIsWide) {
  const std::string table = summary_table(sweep_of(20, 1, 1));
  EXPECT_EQ(count_of("mean wait", table), 2);
  EXPECT_THAT(table, HasSubstr(" 20\n"));
}

TEST(Summary, IsOneLineOfJsonForEachRun) {
  EXPECT_EQ(summary_json({{run_of(2, 1, 5, {.left_out = {{"with no run time", 3}}})}}),
            R"({"jobs": 2, "avg_wait": 5, "makespan": 16, "left_out": {"with no run time": 3}})"
            "\n");
  EXPECT_THAT(summary_json(sweep_of(2, 1, 1)),
              HasSubstr("}\n{\"options\": {\"load\": \"2\"}, \"jobs\""));
}

TEST(JobCsv, IsSortedByIdAndNamesANodeForEachInstance) {
  Outcome run = run_of(3, 3, 5);
  auto log = std::make_shared<JobLog>(*run.log);
  log->jobs[0].id = 7;
  run.log = log;
  run.shares[0] = {.first_node = 1, .nodes = 2, .instances = 2};
  run.jobs[1] = {};

  EXPECT_EQ(csv_of({run}), "job_id,start,end,nodes\n1,,,\n2,7,17,n2\n7,5,15,n1;n1;n2;n2\n");
  run.has_mhz = true;
  run.jobs[2].mhz = 1500;
  EXPECT_THAT(csv_of({run}), HasSubstr("nodes,mhz\n1,,,,\n2,7,17,n2,1500\n"));
}

TEST(JobCsv, HasAColumnForEachSweptOption) {
  EXPECT_EQ(csv_of(sweep_of(2, 1, 1)), "job_id,start,end,nodes,load\n0,60,70,n0,1\n0,30,40,n0,2\n");
}

TEST(JobCsv, KeepsNamesAsTextEvenInASpreadsheet) {
  Outcome run = run_of(2, 2, 0, {.names = {"4_[1,5]", "=1+1;@x"}});
  run.node_names = {"-n", "a\"b"};

  EXPECT_EQ(csv_of({run}),
            "job_id,start,end,nodes\n\"4_[1,5]\",0,10,'-n\n'=1+1;'@x,1,11,\"a\"\"b\"\n");
}

TEST(JobCsv, LeavesTheOldFileAloneUntilTheNewOneIsWhole) {
  const ScratchFolder folder;
  const auto fail_midway = [](const WritePiece& write) {
    write("new");
    EXPECT_EQ(read_file("out.csv", 99), "old");
    throw InputError("stopped");
  };
  EXPECT_EQ(complaint_of([&] { write_file_in_pieces(file_with("out.csv", "old"), fail_midway); }),
            "stopped");
  EXPECT_EQ(read_file("out.csv", 99), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 1);
}

TEST(Report, KeepsNamesAsText) {
  Outcome run = run_of(1, 2, 0, {.file = "<u>", .names = {"<u>"}, .unused_columns = {"<u>"}});
  run.node_names[0] = run.waits[0].cause = run.series.use[0].type = run.totals[0].label = "\"><u>";
  run.swept = run.options = {{"<u>", "<u>"}};
  const std::string html = report_html({{run, run}});

  EXPECT_THAT(html, Not(HasSubstr("<u>")));
  EXPECT_THAT(html, HasSubstr("job &lt;u&gt;: 2 CPUs, waited 0 s, ran 10 s"));
}

TEST(Report, ShowsTheBestRunTheSpreadOfWaitsAndTheirCauses) {
  const std::string html = report_html(sweep_of(2, 20, 1));

  EXPECT_THAT(html, HasSubstr("shortest with <b>load=2</b>: 30 s, against 60 s with load=1"));
  EXPECT_THAT(html, HasSubstr("<td class=\"best\">30 s"));
  EXPECT_THAT(html, HasSubstr("20 jobs; median 60 s, 95th percentile 60 s"));
  EXPECT_THAT(html, HasSubstr("1.5 s (75%)"));
  EXPECT_EQ(count_of("<rect class=\"wait1\"", html), 40);
}

TEST(Report, StacksJobsThatShareANode) {
  const std::string html = report_html({{run_of(2, 1, 0)}});
  EXPECT_THAT(
      html, testing::ContainsRegex("y=\"137.0\" width=\"[0-9.]+\" height=\"129.0\"><title>job 0"));
  EXPECT_THAT(html,
              testing::ContainsRegex("y=\"8.0\" width=\"[0-9.]+\" height=\"129.0\"><title>job 1"));
}

TEST(Report, DrawsAWideJobAsOneBoxOverASampleOfTheNodes) {
  Outcome run = run_of(1, 1000, 0);
  run.shares[0] = {.first_node = 100, .nodes = 200};
  const std::string html = report_html({{run}});

  EXPECT_EQ(count_of("<title>job 0", html), 1);
  EXPECT_THAT(html, HasSubstr("The rows are 32 of the 200 nodes in use"));
}

TEST(Report, DoesNotGrowWithTheLogAndDrawsEightRunsOfASweep) {
  for (const std::uint32_t nodes : {1, 500})
    EXPECT_LT(report_html({{run_of(20'000, nodes, 5)}}).size(), 100'000);
  const std::string html = report_html(sweep_of(12, 5, 2));
  EXPECT_EQ(count_of("type=\"radio\"", html), 8);
  EXPECT_EQ(count_of("\n<tr><th><i", html), 12);
}

TEST(Report, HasNoUndefinedNumberWhenNoJobRan) {
  Outcome run = run_of(1, 1, 0);
  run.jobs[0] = {};
  run.series = {};
  run.waits = {};
  const std::string html = report_html({{run}});

  EXPECT_THAT(html, HasSubstr("0 jobs in the whole run"));
  EXPECT_THAT(html, Not(testing::ContainsRegex("[^a-z](nan|inf)[^a-z]")));
}

TEST(ProgressBar, DrawsOnATerminalAndWipesItsLine) {
  const int terminal = ::posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_EQ(::unlockpt(terminal), 0);
  std::FILE* const stream = ::fdopen(::open(::ptsname(terminal), O_WRONLY | O_NOCTTY), "w");
  {
    ProgressBar bar(1000, stream);
    bar.advance(400);
    bar.advance();
  }
  std::fclose(stream);
  std::string shown;
  for (char c = 0; ::read(terminal, &c, 1) == 1;) shown += c;
  ::close(terminal);

  EXPECT_EQ(shown, "\r[##########               ]  40%  400 of 1000 jobs\r\x1b[K");
}

TEST(ProgressBar, WritesNothingIntoAFile) {
  std::FILE* const file = std::tmpfile();
  ProgressBar(10, file).advance(5);
  EXPECT_EQ(std::ftell(file), 0);
  std::fclose(file);
}

}  // namespace
}  // namespace canopy::sim
