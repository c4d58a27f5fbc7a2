#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include <cmath>

#include "resource/limits.hpp"
#include "t/complaint.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Texts = std::vector<std::string>;

class Logs : public testing::Test {
  ScratchFolder folder_;
};
using Swf = Logs;
using Sacct = Logs;
using JobsCsv = Logs;
using Openb = Logs;
using JobspecLines = Logs;
using NodeLists = Logs;

JobLog log_of(std::string_view text, const JobLogOptions& options = {}) {
  return read_jobs(file_with("log", text), options);
}

std::string complaint(std::string_view text, const JobLogOptions& options = {}) {
  return complaint_of([&] { log_of(text, options); });
}

// "ID @SUBMIT DURATION/ESTIMATE INSTANCESx(CPUS GPUS MEMORY TYPE)", with amounts in hundredths.
Texts jobs_of(const JobLog& log) {
  Texts texts;
  for (const LoggedJob& job : log.jobs) {
    const Demand& demand = log.demands[job.demand];
    texts.push_back(fmt::format("{} @{} {}/{} {}x({} {} {}{}{})",
                                log.names.empty() ? std::to_string(job.id) : log.names[job.id],
                                seconds_of(job.submit), job.duration.count(), job.estimate.count(),
                                demand.instances, demand.cpus, demand.gpus, demand.memory,
                                demand.gpu_type.empty() ? "" : " ", demand.gpu_type));
  }
  return texts;
}
Texts jobs_in(std::string_view text, const JobLogOptions& options = {}) {
  return jobs_of(log_of(text, options));
}

std::string swf(int id, int submit, std::string_view run, int cpus, int asked, int status = 1) {
  return fmt::format(" {} {}\t5 {} {} -1 -1 64 {} -1 {} 3 3 -1 1 -1 -1 -1\n", id, submit, run, cpus,
                     asked, status);
}

TEST_F(Swf, KeepsLogOrderAndCutsAJobOffAtItsEstimate) {
  const JobLog log =
      log_of(swf(9, 0, "50.9", 4, 60) + swf(2, 7, "90", 4, 60) + swf(3, 8, "30", 1, -1));

  EXPECT_THAT(jobs_of(log), ElementsAre("9 @0 50/60 1x(400 0 0)", "2 @7 60/60 1x(400 0 0)",
                                        "3 @8 30/30 1x(100 0 0)"));
  EXPECT_THAT(log.adjusted, ElementsAre(FieldsAre("cut off at the time limit", 1)));
  EXPECT_EQ(log.demands.size(), 2);
}

TEST_F(Swf, CountsWhatItLeavesOutByReason) {
  const JobLog log = log_of(swf(1, 0, "0", 4, 60) + swf(2, 0, "-1", 4, 60) + swf(3, 0, "9", 0, 60) +
                            swf(4, -1, "9", 1, 60) + swf(5, 0, "9", 1, 60) +
                            swf(5, 0, "4", 1, 60, 2) + swf(5, 0, "5", 1, 60, 3));

  EXPECT_THAT(jobs_of(log), ElementsAre("5 @0 9/60 1x(100 0 0)"));
  EXPECT_THAT(log.left_out,
              ElementsAre(FieldsAre("with no run time", 2), FieldsAre("with no processors", 1),
                          FieldsAre("with no submit time", 1), FieldsAre(HasSubstr("part"), 2)));
}

TEST_F(Swf, RunsAJobOfUnderASecondAndOneThatOnlyGivesItsRequest) {
  EXPECT_THAT(jobs_in(swf(1, 0, "0.25", 2, 60) + swf(2, 0, "9", -1, 60)),
              ElementsAre("1 @0 1/60 1x(200 0 0)", "2 @0 9/60 1x(6400 0 0)"));
}

TEST_F(Swf, JoinsThePartsOfAJobThatHasNoRecordOfItsOwn) {
  EXPECT_THAT(
      jobs_in(swf(1, 0, "4", 1, 60, 2) + swf(2, 1, "9", 1, 60) + swf(3, 2, "7", 1, 60) +
              swf(2, -1, "9", 1, 60, 3) + swf(1, -1, "6", 1, 60, 4)),
      ElementsAre("1 @0 10/60 1x(100 0 0)", "2 @1 9/60 1x(100 0 0)", "3 @2 7/60 1x(100 0 0)"));
}

TEST_F(Swf, LetsAJobFollowItsPrecedingJobAndNamesFieldsThatWouldMatter) {
  const JobLog log = log_of(R"(7 0 0 9 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1
8 0 0 9 1 -1 -1 1 60 512 1 1 1 1 1 1 7 30
9 0 0 9 1 -1 -1 1 60 -1 1 1 1 1 1 2 3 -1)");

  EXPECT_THAT(log.dependencies, ElementsAre(FieldsAre(1, 0)));
  EXPECT_THAT(log.unused_columns, ElementsAre("memory requested", "think time", "partition"));
}

TEST_F(Swf, TakesTheMachineFromMaxProcsOrElseMaxNodes) {
  const std::string job = swf(1, 0, "9", 1, 60);
  EXPECT_EQ(log_of("; MaxProcs: 416 (400 16)\n;MaxNodes: 52\n" + job).processors, 416);
  EXPECT_EQ(log_of(";MaxNodes: 52\n" + job).processors, 52);
  EXPECT_EQ(log_of(job).processors, std::nullopt);
}

TEST_F(Swf, NamesTheFieldThatIsWrongAndIgnoresAddedOnes) {
  EXPECT_EQ(complaint("; x\n" + swf(1, 0, "1,5", 1, 60)),
            "log:2: field 4 (run time) must be a number, got '1,5'");
  EXPECT_THAT(complaint(";\n" + swf(1, 0, "1e99", 1, 60)), HasSubstr("field 4 (run time) must be"));
  EXPECT_EQ(complaint("1 0 5 9 1"),
            "log:1: field 6 (mean CPU time) is missing: a record has 18 fields");
  EXPECT_THAT(jobs_in("1 0 0 9 2 1 1 2 60 1 1 ann 1 1 -1 1 1 1 {4,4} short", {.format = "swf"}),
              ElementsAre("1 @0 9/60 1x(200 0 0)"));
}

TEST_F(Logs, ReadTheSameThroughGzipAndRefuseOneThatIsCutShort) {
  std::string text;
  for (int id = 0; id < 6000; ++id) text += swf(id, id * 7, "9", 1 + id % 5, 60);
  gzFile file = gzopen("log.swf.gz", "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  const std::string packed = read_file("log.swf.gz", text.size());

  EXPECT_EQ(log_of(text).jobs.size(), 6000);
  EXPECT_EQ(jobs_of(read_jobs("log.swf.gz")), jobs_in(text));
  EXPECT_EQ(complaint(packed.substr(0, packed.size() - 3)), "log: the gzip data ends too early");
}

TEST_F(Logs, SayWhyAFileCannotBeUsed) {
  EXPECT_EQ(complaint_of([] { read_jobs("gone"); }),
            "gone: cannot be read: No such file or directory");
  EXPECT_EQ(complaint_of([] { read_jobs("."); }), ".: cannot be read: Is a directory");
  EXPECT_EQ(complaint("\n"), "log: is empty");
  EXPECT_THAT(complaint("Dear all,\n"), HasSubstr("give --jobs-format"));
  EXPECT_THAT(complaint("x", {.format = "sfw"}), StartsWith("unknown jobs format 'sfw'"));
  EXPECT_THAT(complaint(std::string("\xFF\xFEj\0o\0", 6)), HasSubstr("not UTF-16"));
  EXPECT_EQ(complaint(swf(1, 0, "0", 1, 1)), "log: holds no job; 1 with no run time");
  EXPECT_THAT(complaint(";\n" + std::string(limits::log_line_bytes + 1, '1')),
              StartsWith("log:2: the line passes the limit"));
}

TEST_F(JobsCsv, SortsByIdWithDefaultsAndExactHundredths) {
  const JobLog log = log_of(
      "owner,duration,job_id,num_gpu,num_cpu,num_inst,gpu_type,memory,submit_time,priority\n"
      "ann,12.9,188.0,0.29,0.125,2.0,T4|V100,1024,5,\n"
      "bob,0.2,9007199254740993,,,,,,,\n"
      "cy,7,3,1,2,,CPU,,1,-2.5\n");

  EXPECT_THAT(jobs_of(log),
              ElementsAre("3 @1 7/7 1x(200 100 0 CPU)", "188 @5 12/12 2x(12 29 1024 T4|V100)",
                          "9007199254740993 @0 1/1 1x(0 0 0)"));
  EXPECT_THAT(log.priority, ElementsAre(-2.5, testing::IsNan(), testing::IsNan()));
  EXPECT_TRUE(log.user_dur.empty());
  EXPECT_THAT(log.unused_columns, ElementsAre("owner"));
}

TEST_F(JobsCsv, GivesTheSameJobsHoweverItWasSaved) {
  for (const std::string_view text : {
           "job_id,duration,num_cpu\n1,60,0.5\n2,30,2",
           "\xEF\xBB\xBFjob_id,duration,num_cpu\r\n1,60,0.5\r\n2,30,2\r\n",
           "job_id,duration,num_cpu\r1,60,0.5\r2,30,2\r",
           "sep=;\nJob ID;Duration;NUM-CPU;\n1;60;0,5;\n;;;\n\n2;30;2;\n",
           "Jobs of May, 2024\n\njob_id\tduration\tnum_cpu\n1\t60\t.5\n2\t3e1\t+2\n",
           "\"job_id\", \"duration\", \"num_cpu\"\n\"1\", \" 60 \", \"0,5\"\n2 , 30 , 2\n",
           "job_id,note,duration,num_cpu\n1,\"a, \"\"b\"\"\nc\",60,0.5\n2,5\" disk,30,2\n",
           "job_id|duration|num_cpu\n1|60|0.5\njob_id|duration|num_cpu\n2|30|2\n",
       })
    EXPECT_THAT(jobs_in(text), ElementsAre("1 @0 60/60 1x(50 0 0)", "2 @0 30/30 1x(200 0 0)"))
        << text;
}

TEST_F(JobsCsv, NamesTheLineTheColumnAndTheCause) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"1,soon,1", "log:2: duration must be a number from"},
      {"1,,1", "log:2: duration is empty"},
      {"1,nan,1", "log:2: duration must be"},
      {"1.5,1,1", "log:2: job_id must be a whole number, got '1.5'"},
      {"Total,1,1", "log:2: job_id must be a whole number, got 'Total'"},
      {"1,1,-1", "log:2: num_cpu must be a number from 0 to 100000000, got '-1'"},
      {"1,\"1,200\",1", "log:2: duration is ambiguous: '1,200'"},
      {"1,\"1,200.5\",1", "log:2: duration must be a number without thousands separators"},
      {"1,1", "log:2: the row ends before the column num_cpu"},
      {"1,1,0,5", "log:2: the row goes on after the last column, num_cpu"},
      {"1,\"1,1\n2,1,1", "log:2: the quote in duration is never closed"},
      {"7,1,1\n3,1,1\n7,1,1", "log:4: job_id 7 is already used on line 2"},
  };
  for (const auto& [rows, message] : cases)
    EXPECT_THAT(complaint("job_id,duration,num_cpu\n" + rows), StartsWith(std::string(message)));
  EXPECT_THAT(complaint("job_id;duration\n1;1.200"), HasSubstr("duration is ambiguous"));
  EXPECT_THAT(complaint("1,5\njob_id,duration\n2,5"), StartsWith("log:1: a record lies above"));
  EXPECT_THAT(complaint("job_id,num_cpu\n"), StartsWith("log:1: the column duration is missing"));
  EXPECT_EQ(complaint("job_id,duration,Duration\n"), "log:1: two columns are named duration");
}

TEST_F(JobsCsv, LinksJobsToThoseThatMustEndFirst) {
  EXPECT_THAT(log_of("job_id,duration,after\n30,1,20; 10;20\n10,1,\n20,1,10.0\n").dependencies,
              ElementsAre(FieldsAre(1, 0), FieldsAre(2, 0), FieldsAre(2, 1)));
  EXPECT_EQ(complaint("job_id,duration,after\n1,1,\n3,1,2\n"),
            "log:3: after names job 2, which is not in the file");
}

TEST_F(Openb, RunsFromSchedulingToDeletionAndLeavesOutWhatNeverStarted) {
  const JobLog log = log_of(
      "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,"
      "scheduled_time\n"
      "pod-07,3152,512,1,460,G2|T4,10,100,40\npod-08,1000,0,2,1000,nan,11,12,\n"
      "pod-09,1000,0,2,1000,nan,11,20,11\n");

  EXPECT_EQ(log.format, "openb");
  EXPECT_THAT(jobs_of(log),
              ElementsAre("7 @10 60/60 1x(315 46 512 G2|T4)", "9 @11 9/9 1x(100 200 0)"));
  EXPECT_THAT(log.left_out, ElementsAre(FieldsAre("never started", 1)));
  EXPECT_THAT(complaint("name,cpu_milli,gpu_milli\npod-1,1,1\n"), HasSubstr("no times to replay"));
}

TEST_F(Sacct, CountsTimeFromTheFirstSubmissionAndSharesTotalsOutAmongNodes) {
  const JobLog log = log_of(
      "JobID|Submit|Elapsed|Timelimit|NNodes|NCPUS|ReqTRES|AllocTRES\n"
      "7_[1,5]|2024-03-01T00:00:10|1-00:00:01|2-00:00:00|2|7||mem=1.50G,gres/gpu=4,gres/gpu:t4=4\n"
      "6+0|2024-02-29T23:59:50|05:00|Partition_Limit|1|1K|gres/gpu:a100=2,gres/gpumem=9G,mem=1T|\n"
      "5|2024-03-01T00:00:00|00:01:20|00:01:00|1|1||\n");

  EXPECT_THAT(jobs_of(log),
              ElementsAre("7_[1,5] @20 86401/172800 2x(400 200 768)",
                          "6+0 @0 300/300 1x(102400 200 1048576 a100)", "5 @10 60/60 1x(100 0 0)"));
  EXPECT_EQ(log.demands[0].total_cpus, 700);
  EXPECT_EQ(log.demands[0].layout, Demand::Layout::nodes);
}

TEST_F(Sacct, LeavesOutStepsAndJobsThatNeverStartedButNotVeryShortOnes) {
  const JobLog log = log_of(
      "JobID|Submit|Start|Elapsed|NCPUS|NodeList\n1|100|100|00:00:00|2|n1\n"
      "1.batch|100|100|00:00:00|2|n1\n2|100|130|00:00:00|2|None assigned\n"
      "3|100|Unknown|00:00:00|2|\n");

  EXPECT_THAT(jobs_of(log), ElementsAre("1 @0 1/1 1x(200 0 0)"));
  EXPECT_THAT(log.left_out,
              ElementsAre(FieldsAre("for a step of a job", 1), FieldsAre("never started", 2)));
}

TEST_F(Sacct, FindsItsCellsPastBarsInFreeText) {
  const std::string header = "JobID|JobName|Submit|Elapsed|Comment|NCPUS";
  for (const std::string end : {"\n", "|\n"})
    EXPECT_THAT(jobs_in(header + end + "1|\"a|b||c|2024-03-01T00:00:00|00:09|x|3|4" + end),
                ElementsAre("1 @0 9/9 1x(400 0 0)"));
  EXPECT_THAT(complaint("JobID|Submit|Elapsed|JobName|NCPUS|Comment\n1|0|00:09|a|3|4|b\n"),
              StartsWith("log:2: a '|' in free text leaves open which cell is NCPUS"));
  EXPECT_EQ(complaint("JobID|Submit|Elapsed|NCPUS\n1|0|00:09|3|4\n"),
            "log:2: the row has 5 cells for 4 columns");
}

TEST_F(Sacct, TakesItsColumnsFromAnOptionIfThereIsNoHeader) {
  const std::string row = "1|2024-03-01T08:00:00|90|2|8\n";
  EXPECT_THAT(jobs_in(row, {.columns = "jobid%20,submit,ElapsedRaw,TimelimitRaw,AllocCPUS"}),
              ElementsAre("1 @0 90/120 1x(800 0 0)"));
  EXPECT_THAT(complaint(row), HasSubstr("name the columns with --columns"));
  EXPECT_THAT(complaint(row, {.columns = "JobID,Submit,A,B,NCPUS"}),
              StartsWith("log: the column Elapsed is missing"));
}

TEST_F(Sacct, NamesTheColumnOfAMalformedValue) {
  const std::string header = "JobID|Submit|Elapsed|NCPUS|AllocTRES\n";
  EXPECT_THAT(complaint(header + "1|2023-02-29T00:00:00|00:09|1|"),
              StartsWith("log:2: Submit must"));
  EXPECT_THAT(complaint(header + "1|0|00:61|1|"), StartsWith("log:2: Elapsed must"));
  EXPECT_THAT(complaint(header + "1|0|00:09|many|"), StartsWith("log:2: NCPUS must"));
  EXPECT_THAT(complaint(header + "1|0|00:09|1|mem=4X"), StartsWith("log:2: AllocTRES must"));
}

std::string json_line(std::string_view id, std::string_view cores, int limit) {
  return fmt::format(
      R"({{"job_id": {}, "submit_time": 5, "duration": 60, "jobspec": {{"version": 1,)"
      R"("resources": [{{"type": "core", "count": {}}}], "tasks": [],)"
      R"("attributes": {{"system": {{"duration": {}}}}}}}}})"
      "\n",
      id, cores, limit);
}

TEST_F(JobspecLines, ShareAJobspecWhateverItsTimeLimit) {
  const JobLog log =
      log_of(json_line("3", "2", 100) + "\n" + json_line("2", "2", 40) + json_line("1", "4", 0));

  EXPECT_THAT(jobs_of(log), ElementsAre(StartsWith("1 @5 60/60"), StartsWith("2 @5 40/40"),
                                        StartsWith("3 @5 60/100")));
  EXPECT_EQ(log.demands.size(), 2);
  EXPECT_EQ(log.jobs[1].demand, log.jobs[2].demand);
}

TEST_F(JobspecLines, KeepFileOrderOnceAnIdIsText) {
  EXPECT_THAT(log_of(json_line("9", "1", 0) + json_line("\"f2Ab\"", "1", 0)).names,
              ElementsAre("9", "f2Ab"));
  EXPECT_EQ(complaint(repeated(json_line("\"a\"", "1", 0), 2)),
            "log:2: job_id 'a' is already used on line 1");
}

TEST_F(JobspecLines, NameTheLineOfAFault) {
  const std::string good = json_line("1", "1", 0);
  EXPECT_THAT(complaint(good + json_line("2", "\"two\"", 0)), StartsWith("log:2: count"));
  EXPECT_THAT(complaint(good + json_line("2", "1", -5)), StartsWith("log:2: duration"));
  EXPECT_THAT(complaint(good + "{\"job_id\": 2,"), StartsWith("log:2: not valid JSON"));
  EXPECT_THAT(complaint(good + "{}"), testing::AllOf(StartsWith("log:2: "), HasSubstr("jobspec")));
}

TEST_F(Logs, ReadAlibabasSpotList) {
  const JobLog log = log_of(
      "job_name,organization,gpu_model,cpu_request,gpu_request,worker_num,submit_time,duration,job_"
      "type\n"
      "70,2,H800,15.0,0.5,4,20.0,300.0,Spot\n");

  EXPECT_THAT(jobs_of(log), ElementsAre("70 @20 300/300 4x(1500 50 0 H800)"));
  EXPECT_THAT(log.unused_columns, ElementsAre("organization", "job_type"));
}

TEST_F(Logs, NameTheColumnsThatNoReaderUsed) {
  const auto nodes = read_nodes(file_with("n.csv", "name,,,cpus,ram\na,,x,1,2\n"));

  EXPECT_THAT(nodes.unused_columns, ElementsAre("column 3", "ram"));
  EXPECT_THAT(
      read_capacity(file_with("c.csv", "time,name,cpus,gpus,memory\n"), nodes.rows).unused_columns,
      ElementsAre("memory"));
  EXPECT_THAT(
      log_of("name,cpu_milli,qos,creation_time,deletion_time\np-1,1000,LS,0,5\n").unused_columns,
      ElementsAre("qos"));
}

std::vector<NodeRecord> nodes_of(std::string_view text) {
  return read_nodes(file_with("n.csv", text)).rows;
}

TEST_F(NodeLists, GiveTheSameNodeInEachDialect) {
  for (const std::string_view text :
       {"name,cpus,gpus,gpu_type\nn1,32,2,T4\n",
        "sn,cpu_milli,memory_mib,gpu,model\nn1,32000,,2,T4\n",
        "gpu_model,gpu_capacity_num,cpu_num,node_name\nT4,2,32,n1\n"}) {
    const NodeRecord node = nodes_of(text).at(0);
    EXPECT_THAT(std::tie(node.name, node.cpus, node.gpus, node.gpu_type, node.memory),
                FieldsAre("n1", 3200, 200, "T4", std::nullopt));
  }
  EXPECT_EQ(nodes_of("name,cpus,min_mhz,max_mhz\nn,1,800,3000").at(0).start_mhz, 3000);
  EXPECT_TRUE(is_node_list("site/Nodes.CSV.gz"));
  EXPECT_FALSE(is_node_list("a.csv/slurm"));
}

TEST_F(NodeLists, RefuseANodeThatCannotBe) {
  const auto refusal = [](std::string rows) {
    return complaint_of([&] { nodes_of("name,cpus,min_mhz,max_mhz\n" + rows); });
  };
  EXPECT_EQ(refusal("a,1,,\na,1,,"), "n.csv:3: name 'a' is already used on line 2");
  EXPECT_EQ(refusal("a,0,,"), "n.csv:2: cpus must be above 0, got '0'");
  EXPECT_THAT(refusal("a,1,2000,1000"), StartsWith("n.csv:2: max_mhz must be a number from 2000"));
  EXPECT_THAT(refusal("a,1,,\nTotal,1,,"), StartsWith("n.csv:3: a row of totals"));
  EXPECT_EQ(refusal(""), "n.csv:1: no node follows the header");
}

TEST_F(NodeLists, HaveCapacityChangesInOrderOfTimeAndWithinTheirSize) {
  const auto nodes = nodes_of("name,cpus,gpus\na,8,2\nb,4,0\n");
  const auto changes = [&](const std::string& rows) {
    return read_capacity(file_with("c.csv", "time,name,cpus,gpus\n" + rows), nodes).rows;
  };
  EXPECT_THAT(changes("9,a,1,1\n5,b,0,0\n9,a,,0.5\n"),
              ElementsAre(FieldsAre(time_at(5), 1, 0, 0), FieldsAre(time_at(9), 0, 100, 100),
                          FieldsAre(time_at(9), 0, 800, 50)));
  EXPECT_EQ(complaint_of([&] { changes("1,b,5,0"); }),
            "c.csv:2: cpus must be at most the node's 4, got '5'");
  EXPECT_EQ(complaint_of([&] { changes("1,c,1,0"); }),
            "c.csv:2: name must be a node of the machine, got 'c'");
}

}  // namespace
}  // namespace canopy::sim
