// The queue orders (--queue-order), in one table. An order gives each job a key, and the smallest
// goes first.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <string_view>

#include "planner/time.hpp"

namespace canopy {

// What an order may go by.
struct JobFacts {
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  std::int64_t id = 0;
  Time submit, ready;  // it is ready once it has arrived and the jobs that it follows have ended
  Duration duration{}, estimate{};
  Amount instances = 1;
  double cpus = 0, gpus = 0, memory = 0;  // for each instance; memory is in MiB
  double user_dur = unknown, group_dur = unknown, group_gpu_dur = unknown, priority = unknown;
  bool is_critical = false;
  std::string_view user{}, account{}, partition{}, qos{};  // empty if the log does not say

  // An order that asks for the time is asked about the job again before each pass.
  Time now() const {
    was_asked_the_time = true;
    return clock;
  }
  Time clock{};
  mutable bool was_asked_the_time = false;
};

// A job whose key is NaN comes last.
using QueueKey = std::function<double(const JobFacts&)>;

// A job is critical if its estimate exceeds the mean duration of the jobs that have finished.
class CriticalTest {
 public:
  void note_finished(Duration duration) {
    ++finished_;
    total_ += duration;
  }

  // The longest estimate that is not critical. Before any job has finished, all are.
  Duration threshold() const { return finished_ == 0 ? Duration{-1} : total_ / finished_; }
  bool is_critical(Duration estimate) const { return estimate > threshold(); }

  // The speed at which the job takes about the mean time, or full speed if it is critical.
  Amount target_speed(Duration estimate, Amount full_speed) const {
    __extension__ using Wide = __int128;
    if (is_critical(estimate)) return full_speed;
    return Amount(Wide{estimate.count()} * full_speed * finished_ / total_.count());
  }

 private:
  Amount finished_ = 0;
  Duration total_{};
};

struct QueueOrder {
  std::string_view name, summary;
  double (*key)(const JobFacts& job);
  std::string_view needs{};  // a fact that every job must have
  bool follows_critical_test = false;
};

inline constexpr QueueOrder queue_orders[] = {
    {"fifo", "by arrival", [](const JobFacts& job) { return double(seconds_of(job.submit)); }},
    {"sjf", "shortest run time first",
     [](const JobFacts& job) { return double(job.duration.count()); }},
    {"sju", "by user_dur, an estimate from the user's other jobs",
     [](const JobFacts& job) { return job.user_dur; }, "user_dur"},
    {"sjg", "by group_dur, an estimate from like jobs",
     [](const JobFacts& job) { return job.group_dur; }, "group_dur"},
    {"sjgg", "by group_gpu_dur, an estimate from like jobs with as many GPUs",
     [](const JobFacts& job) { return job.group_gpu_dur; }, "group_gpu_dur"},
    {"priority", "lowest priority first (highest in sacct), and jobs without one last",
     [](const JobFacts& job) { return job.priority; }},
    // The site's rules do the rest. Their weights are whole numbers, so this only breaks ties.
    {"multifactor", "Slurm's weighted factors, with fair share",
     [](const JobFacts& job) { return double(seconds_of(job.submit)) * 1e-9; }},
    {"critical-first", "jobs longer than the mean so far first, then by the time they were ready",
     [](const JobFacts& job) {
       return double(seconds_of(job.ready) + (job.is_critical ? 0 : seconds_of(horizon)));
     },
     "", true},
};

consteval QueueOrder queue_order_named(std::string_view name) {
  return *std::ranges::find(queue_orders, name, &QueueOrder::name);
}

}  // namespace canopy
