// Seeded random runs, held against rules that are checked from the results alone.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <list>
#include <map>
#include <random>

#include "match/policies/policy.hpp"
#include "match/schedule/backfill/queue.hpp"
#include "t/scratch_folder.hpp"
#include "utils/sim/machine.hpp"
#include "utils/sim/simulate.hpp"
#include "utils/sim/victims.hpp"

namespace canopy::sim {
namespace {

int seeds() {
  const char* const given = std::getenv("CANOPY_SEEDS");
  return given ? std::atoi(given) : 20;
}

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  int between(int least, int most) { return least + int(random_() % (most - least + 1)); }
  bool one_in(int cases) { return between(1, cases) == 1; }
  std::string one_of(std::initializer_list<const char*> words) {
    return words.begin()[between(0, int(words.size()) - 1)];
  }
  template <class Table>
  std::string name_from(const Table& table) {
    return std::string(table[between(0, int(std::size(table)) - 1)].name);
  }

 private:
  std::mt19937 random_;
};

// What can make a job start later than it was promised.
struct Upsets {
  bool capacity, short_estimates, dependencies, scaling, blocks;
};

void write_inputs(Dice& dice, Upsets upsets) {
  std::string nodes = "name,cpus,gpus,gpu_type,memory,min_mhz,max_mhz,idle_watts,max_watts\n";
  std::string capacity = "time,name,cpus,gpus\n";
  for (int node = dice.between(1, 4); node > 0; --node) {
    const int cpus = dice.between(2, 8), gpus = dice.between(0, 3);
    nodes += fmt::format("n{},{}{},{},{},{},1000,{},50,150\n", node, cpus,
                         dice.one_of({"", "", ".5"}), gpus, dice.one_of({"V100", "T4"}),
                         dice.one_of({"", "64", "128"}), dice.one_of({"2000", "3000"}));
    for (int change = 0; change < 3; ++change)
      capacity += fmt::format("{},n{},{},{}\n", dice.between(0, 200), node, dice.between(0, cpus),
                              dice.between(0, 2 * gpus) / 2.0);
  }
  std::string jobs =
      "job_id,submit_time,duration,estimate,num_inst,num_cpu,num_gpu,memory,gpu_type,user_dur,"
      "group_dur,group_gpu_dur,priority,after\n";
  for (int job = 0; job < 25; ++job) {
    const int duration = dice.between(1, 40), guess = dice.between(1, 40);
    jobs += fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n", job, dice.between(0, 120), duration,
        upsets.short_estimates ? guess : std::max(duration, guess),
        upsets.scaling ? "1" : dice.one_of({"1", "1", "2", "3"}),
        dice.one_of({"0", "0.5", "1", "2", "4"}), dice.one_of({"0", "0", "0.3", "0.6", "1", "2"}),
        dice.one_of({"0", "16", "48"}), dice.one_of({"", "CPU", "V100", "T4|V100"}), guess,
        guess % 7, guess % 3, dice.one_of({"", "1", "2"}),
        upsets.dependencies && job > 0 && dice.one_in(4) ? std::to_string(dice.between(0, job - 1))
                                                         : "");
  }
  file_with("nodes.csv", nodes);
  file_with("capacity.csv", capacity);
  file_with("jobs.csv", jobs);
}

Settings draw_settings(Dice& dice, Upsets upsets) {
  Settings settings{{"jobs", "jobs.csv"},
                    {"verify", "true"},
                    {"load", dice.one_of({"1", "3"})},
                    {"match_policy", dice.name_from(describe_policies())},
                    {"gpu_type_match", dice.one_of({"any", "exact", "v100"})},
                    {"gpu_shares", dice.one_of({"device", "pooled"})},
                    {"victim_order", dice.name_from(victim_orders)}};
  if (upsets.blocks) {
    for (const char* key : {"workers_per_block", "launch_delay", "strategy_period", "max_idletime"})
      settings.emplace_back(key, dice.one_of({"1", "3", "7"}));
    settings.insert(settings.end(), {{"init_blocks", dice.one_of({"0", "2"})},
                                     {"min_blocks", dice.one_of({"0", "1"})},
                                     {"max_blocks", "3"},
                                     {"parallelism", dice.one_of({"0.5", "1"})}});
    return settings;
  }
  settings.emplace_back("machine", "nodes.csv");
  if (upsets.capacity) settings.emplace_back("capacity", "capacity.csv");
  if (upsets.scaling) settings.emplace_back("scale", dice.one_of({"true", "false"}));
  return settings;
}

struct Load {
  Amount cpus = 0, gpus = 0, memory = 0, jobs = 0;
};

Load load_on(const Outcome& run, std::uint32_t node, Time time) {
  Load load;
  for (std::size_t job = 0; job < run.jobs.size(); ++job) {
    if (!Window{run.jobs[job].start, run.jobs[job].end}.contains(time)) continue;
    const Demand& demand = run.log->demands[run.log->jobs[job].demand];
    for (const NodeRun share : run.shares_of(run.jobs[job]))
      if (node - share.first_node < share.nodes)
        load = {load.cpus + share.instances * demand.cpus,
                load.gpus + share.instances * demand.gpus,
                load.memory + share.instances * demand.memory, load.jobs + 1};
  }
  return load;
}

void expect_within_capacity(const Outcome& run, const Options& options, const Machine& machine,
                            std::uint32_t node, Time time) {
  const Load load = load_on(run, node, time);
  if (options.blocks) {
    EXPECT_LE(load.jobs, options.blocks->workers_per_block);
    return;
  }
  NodeRecord size = machine.records[node];
  for (const CapacityChange& change : machine.changes)
    if (change.node == node && change.time <= time)
      std::tie(size.cpus, size.gpus) = std::pair(change.cpus, change.gpus);
  EXPECT_LE(load.cpus, size.cpus);
  EXPECT_LE(load.gpus, size.gpus);
  EXPECT_LE(load.memory, size.memory.value_or(unlimited));
}

void expect_lawful(const Outcome& run, const Options& options, const Machine& machine) {
  const JobLog& log = *run.log;
  std::size_t accounted = 0;
  for (const Tally& tally : run.never_ran) accounted += tally.count;
  for (std::size_t job = 0; job < run.jobs.size(); ++job) {
    const JobResult& result = run.jobs[job];
    if (!result.ran()) continue;
    SCOPED_TRACE(fmt::format("job {}", job));
    ++accounted;
    EXPECT_GE(result.start, run.arrivals[job]);
    EXPECT_GE(result.end - result.start, log.jobs[job].duration);
    EXPECT_TRUE(options.scale || result.end - result.start == log.jobs[job].duration);
    Amount instances = 0;
    for (const NodeRun share : run.shares_of(result)) {
      instances += Amount{share.nodes} * share.instances;
      for (std::uint32_t i = 0; i < share.nodes; ++i)
        expect_within_capacity(run, options, machine, share.first_node + i, result.start);
    }
    EXPECT_EQ(instances, options.blocks ? 1 : log.demands[log.jobs[job].demand].instances);
  }
  EXPECT_EQ(accounted, run.jobs.size());
  for (const auto [job, after] : log.dependencies)
    EXPECT_TRUE(!run.jobs[job].ran() ||
                (run.jobs[after].ran() && run.jobs[after].end <= run.jobs[job].start));
}

TEST(RandomRuns, StartNoJobEarlyOrBeyondCapacityOrAfterItsReservation) {
  const ScratchFolder folder;
  std::size_t promises_checked = 0;
  for (int seed = 0; seed < 8 * seeds() && !HasFailure(); ++seed) {
    Dice dice(seed);
    const Upsets upsets{dice.one_in(3), dice.one_in(4), dice.one_in(4), dice.one_in(6),
                        dice.one_in(8)};
    write_inputs(dice, upsets);
    Options options = options_from(draw_settings(dice, upsets));
    options.backfill = backfills()[seed % backfills().size()].name;
    options.queue_order = dice.one_in(3) ? "fifo" : dice.name_from(queue_orders);
    options.keeps_history = dice.one_in(8);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, testing::PrintToString(describe(options))));

    const auto log = std::make_shared<const JobLog>(read_jobs(options.jobs));
    const Machine machine = load_machine(options, *log);
    std::map<std::uint32_t, Time> promises;
    const Outcome run = simulate(
        options, log, machine,
        {.job_reserved = [&](std::uint32_t job, Time start) { promises.try_emplace(job, start); }});
    expect_lawful(run, options, machine);

    // Under EASY, a job that comes to stand before the head takes the reservation from it.
    const bool keeps_its_turn = options.backfill == "conservative" ||
                                (options.queue_order == "fifo" && !upsets.dependencies);
    if (upsets.capacity || upsets.short_estimates || upsets.scaling || !keeps_its_turn) continue;
    for (const auto& [job, start] : promises)
      EXPECT_LE(run.jobs[job].start, start) << "job " << job;
    promises_checked += promises.size();
  }
  EXPECT_GT(promises_checked, 0);
}

// The four rules on one pool, second by second, with an array of what is booked.
class PlainPool {
 public:
  struct Job {
    int submit, size, duration, estimate, start = -1;
  };

  PlainPool(int size, std::string_view rule) : size_(size), rule_(rule) {}

  void replay(std::vector<Job>& jobs) {
    for (now_ = 0; now_ < int(booked_.size()) / 2; ++now_) {
      bool has_ended = false;
      for (Job& job : jobs) {
        if (job.submit == now_) queue_.push_back(&job);
        if (job.start < 0 || job.start + job.duration != now_) continue;
        book(job, job.start, -1);
        has_ended = true;
      }
      if (rule_ == "conservative")
        plan_all(has_ended);
      else
        start_what_may();
    }
  }

 private:
  void book(const Job& job, int start, int sign) {
    for (int time = start; time < start + job.estimate; ++time) booked_.at(time) += sign * job.size;
  }

  int earliest(const Job& job) const {
    int start = now_;
    for (int time = start; time < start + job.estimate; ++time)
      if (booked_.at(time) + job.size > size_) start = time + 1;
    return start;
  }

  void start_what_may() {
    const Job* head = nullptr;
    int reserved = 0;
    queue_.remove_if([&](Job* job) {
      if (head && rule_ == "none") return false;
      const int start = earliest(*job);
      if (start == now_) book(*job, job->start = now_, 1);
      if (start == now_ || head) return start == now_;
      head = job;
      if (rule_ == "easy") book(*head, reserved = start, 1);
      return false;
    });
    if (head && rule_ == "easy") book(*head, reserved, -1);
  }

  void plan_all(bool has_ended) {
    queue_.remove_if([&](Job* job) {
      if (job->start >= 0 && !has_ended) return job->start == now_;
      if (job->start >= 0) book(*job, job->start, -1);
      book(*job, job->start = earliest(*job), 1);
      return job->start == now_;
    });
  }

  int size_, now_ = 0;
  std::string_view rule_;
  std::vector<int> booked_ = std::vector<int>(3000);
  std::list<Job*> queue_;
};

TEST(RandomRuns, OnAPoolStartEachJobWhenThePlainRulesDo) {
  const ScratchFolder folder;
  for (int seed = 0; seed < 4 * seeds(); ++seed) {
    Dice dice(seed);
    std::vector<PlainPool::Job> jobs(40);
    std::string text = "job_id,submit_time,num_cpu,duration,estimate\n";
    int id = 0, now = 0;
    for (PlainPool::Job& job : jobs) {
      const int duration = dice.between(1, 20);
      job = {now += dice.between(0, 6), dice.between(1, dice.one_in(3) ? 8 : 3), duration,
             duration + dice.between(0, 1) * dice.between(0, 15)};
      text += fmt::format("{},{},{},{},{}\n", id++, job.submit, job.size, duration, job.estimate);
    }
    const std::string rule(backfills()[seed % backfills().size()].name);
    PlainPool(8, rule).replay(jobs);

    const Outcome run = simulate(options_from(
        {{"jobs", file_with("jobs.csv", text)}, {"processors", "8"}, {"backfill", rule}}));
    for (std::size_t job = 0; job < jobs.size(); ++job)
      ASSERT_EQ(seconds_of(run.jobs[job].start), jobs[job].start)
          << rule << ", seed " << seed << ", job " << job;
  }
}

}  // namespace
}  // namespace canopy::sim
