// The simulator as a host of the Scheduler. It tells it all that happens in one second, and then
// carries out the decisions of a pass.
#pragma once

#include <queue>

#include "utils/sim/arrivals.hpp"
#include "utils/sim/elastic_pool.hpp"
#include "utils/sim/frequencies.hpp"
#include "utils/sim/gauges.hpp"
#include "utils/sim/machine.hpp"
#include "utils/sim/waiting_room.hpp"

namespace canopy::sim {

inline constexpr Time never = Time::max();

class Simulation {
 public:
  // The machine must outlast it.
  Simulation(const Options& options, std::shared_ptr<const JobLog> log, const Machine& machine,
             Observer observer);

  // `never` once the run is over.
  Time next_instant();
  const Instant& step_to(Time time);
  // Takes the steps that are left, and adds the totals to the outcome.
  void run_to_the_end();

  Time now() const { return now_; }
  const Cluster& cluster() const { return cluster_; }
  const std::shared_ptr<Outcome>& outcome() const { return shared_outcome_; }
  std::span<const std::uint32_t> waiting() const { return room_.jobs(); }
  bool is_waiting(std::uint32_t job) const { return states_[job] == State::waiting; }
  bool is_running(std::uint32_t job) const { return states_[job] == State::running; }
  WaitReasons wait_reasons() { return {scheduler_, requests_, log_}; }

 private:
  enum class State : std::uint8_t {
    not_ready,
    waiting,
    running,
    finished,
    too_large,
    cut_off,
    refused
  };
  // At this time the job ends, unless its end has moved since.
  using Alarm = std::pair<Time, std::uint32_t>;

  SchedulerOptions scheduler_options();
  std::vector<std::string> refusals() const;
  void begin_forecast();
  std::string why_never_ran(std::uint32_t job) const;
  void tally_jobs();
  void sum_up();
  Time pass_due_at(Time time) const;
  void step();
  void end_jobs();
  void admit_jobs();
  void change_capacity();
  void run_passes();
  void carry_out(const decision::Start& start);
  void carry_out(const decision::Reserve& reserve) const;
  void carry_out(const decision::Evict& evict);
  void carry_out(const decision::Reject& reject);
  void note_started(const decision::Start& start, Time time);
  void stop(std::uint32_t job);
  void settle(std::uint32_t job, State state);
  void set_end(std::uint32_t job, Time end);
  Amount target_mhz(JobId job) const;
  bool is_live(Alarm alarm) const {
    return states_[alarm.second] == State::running &&
           alarm.first == outcome_.jobs[alarm.second].end;
  }
  const std::string& refusal(const std::vector<std::string>& by_kind, std::uint32_t job) const {
    return by_kind[requests_.kind_of(log_.jobs[job])];
  }
  bool fits(const std::vector<std::string>& refusals, std::uint32_t job) const {
    return refusal(refusals, job).empty();
  }
  bool is_cut_off(std::uint32_t job) const {
    return capacity_.next_change() == horizon && !fits(refusals_at_last_, job);
  }
  std::span<const NodeRun> shares_of(std::uint32_t job) const {
    return outcome_.shares_of(outcome_.jobs[job]);
  }

  const Site site_;
  const Options options_;  // as they are in force
  const Observer observer_;
  const std::shared_ptr<Outcome> shared_outcome_;
  Outcome& outcome_ = *shared_outcome_;
  const JobLog& log_;
  const Time origin_;

  Scheduler scheduler_;
  const Cluster& cluster_ = scheduler_.cluster();
  Requests requests_;
  NodeNumbers numbers_;
  Capacity capacity_;
  std::optional<ElasticPool> elastic_pool_;
  std::optional<Frequencies> frequencies_;
  Arrivals arrivals_;
  WaitingRoom room_;
  Gauges gauges_;

  Time now_ = epoch, last_end_;
  Instant instant_;
  std::vector<State> states_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  // By kind, and empty for one that fits: on the whole machine, and on what is left after the last
  // change of capacity.
  std::vector<std::string> refusals_at_first_, refusals_at_last_;
  std::map<std::uint32_t, std::string> limits_passed_;  // by the jobs that were refused
  std::set<std::uint32_t> roughly_seated_;
  Amount running_ = 0, evictions_ = 0;
  double lost_gpu_seconds_ = 0;
};

}  // namespace canopy::sim
