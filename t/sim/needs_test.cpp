// What a run says or refuses when a file lacks a column, or has one too many.
#include <gmock/gmock.h>

#include "t/complaint.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/results/results.hpp"
#include "utils/sim/simulate.hpp"

namespace canopy::sim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Columns : public testing::Test {
  ScratchFolder folder_;
};

constexpr std::string_view plain_nodes = "name,cpus,gpus\na,4,1\nb,4,1\n";
constexpr std::string_view typed_nodes = "name,cpus,gpus,gpu_type\na,4,1,L4\nb,4,1,H100\n";
constexpr std::string_view plain_job = "job_id,duration,num_cpu\n1,10,1\n";
constexpr std::string_view typed_job = "job_id,duration,num_gpu,gpu_type\n1,10,1,H100\n";

std::vector<Outcome> run(std::string_view nodes, std::string_view jobs, Settings settings = {}) {
  settings.emplace_back("machine", file_with("n.csv", nodes));
  settings.emplace_back("jobs", file_with("j.csv", jobs));
  return {simulate(options_from(settings))};
}

std::string node_of_first_job(const std::vector<Outcome>& runs) {
  const Outcome& outcome = runs.front();
  return outcome.shares.empty() ? "none" : outcome.node_names[outcome.shares.front().first_node];
}

TEST_F(Columns, OfGpuModelsBindExceptUnderTheGpuQueuePreset) {
  EXPECT_EQ(node_of_first_job(run(typed_nodes, typed_job)), "b");
  EXPECT_EQ(node_of_first_job(run(typed_nodes, typed_job, {{"policy", "gpu-queue"}})), "a");
  EXPECT_EQ(node_of_first_job(run("name,cpus,gpus,gpu_type\na,4,1,L4\n", typed_job)), "none");
}

TEST_F(Columns, OfGpuModelsAreSaidNotToCountOnAMachineThatHasNone) {
  const auto runs = run(plain_nodes, typed_job);

  EXPECT_EQ(node_of_first_job(runs), "a");
  EXPECT_THAT(summary_table(runs), HasSubstr("GPU models not heeded: the machine names none"));
  EXPECT_THAT(summary_json(runs), HasSubstr(R"("gpu_models_heeded": false)"));
  EXPECT_THAT(summary_table(run(typed_nodes, typed_job)), Not(HasSubstr("not heeded")));
}

TEST_F(Columns, ThatAnOptionNeedsMustBeThere) {
  const auto refusal = [](std::string_view jobs, const char* key, const char* value) {
    return complaint_of([&] { run(plain_nodes, jobs, {{key, value}}); });
  };

  EXPECT_THAT(refusal(plain_job, "queue_order", "priority"),
              HasSubstr("j.csv: queue_order priority needs the column priority"));
  EXPECT_EQ(refusal(plain_job, "load", "2"), "j.csv: load 2 needs the column submit_time");
  EXPECT_THAT(refusal(plain_job, "victim_order", "most-gpus"), HasSubstr("num_gpu"));
  EXPECT_THAT(refusal(plain_job, "gpu_type_match", "v100"), HasSubstr("j.csv: gpu_type_match"));
  EXPECT_THAT(refusal(typed_job, "gpu_type_match", "exact"), HasSubstr("n.csv: gpu_type_match"));
  EXPECT_THAT(refusal(plain_job, "match_policy", "dvfs"), HasSubstr("max_mhz"));
}

TEST_F(Columns, OfTheMachineThatWereNotUsedAreNamed) {
  const auto runs = run("name,cpus,ram\na,4,64\n", plain_job,
                        {{"capacity", file_with("c.csv", "time,name,cpus,gpus,why\n")}});

  EXPECT_THAT(summary_table(runs), AllOf(HasSubstr("Node columns not used: 'ram'"),
                                         HasSubstr("Capacity columns not used: 'why'")));
  EXPECT_THAT(summary_json(runs), AllOf(HasSubstr(R"("unused_node_columns": ["ram"])"),
                                        HasSubstr(R"("unused_capacity_columns": ["why"])")));
}

}  // namespace
}  // namespace canopy::sim
