// The jobs of a log that wait. It submits each with the key that the queue order gives it, and
// keeps the keys in step with the critical test and the clock.
#pragma once

#include <map>
#include <set>

#include "match/schedule/priority/orders.hpp"
#include "match/schedule/scheduler.hpp"
#include "utils/sim/requests.hpp"
#include "utils/sim/simulate.hpp"
#include "utils/sim/site/site.hpp"
#include "utils/sim/victims.hpp"

namespace canopy::sim {

class WaitingRoom {
 public:
  // Throws InputError if the log lacks what the order goes by.
  WaitingRoom(const Options& options, const Outcome& outcome, const Site& site,
              const Requests& requests, Scheduler& scheduler);

  // In no order.
  std::span<const std::uint32_t> jobs() const { return jobs_; }
  const CriticalTest& critical_test() const { return critical_test_; }

  void submit(std::uint32_t job, Time now);
  // An evicted job keeps the time at which it was first ready.
  void requeue(std::uint32_t job, Time now);
  void cancel(std::uint32_t job, Time now);
  void leave(std::uint32_t job);
  void note_finished(std::uint32_t job, Time now);
  // Renews the keys that go by the time.
  void follow_the_clock(Time now);

 private:
  struct Ticket {
    Time ready;
    std::uint32_t index = 0;  // in jobs_
  };

  void require_column(std::string_view name) const;
  double key_of(std::uint32_t job, Time now);
  void enter(std::uint32_t job);

  const JobLog& log_;
  std::span<const Time> arrivals_;
  const Site& site_;
  const bool has_rules_ = site_.rules.says_anything();
  const Requests& requests_;
  Scheduler& scheduler_;
  const VictimOrder& victim_order_;
  QueueKey key_;
  bool follows_critical_test_ = false;
  CriticalTest critical_test_;
  std::vector<Ticket> tickets_;  // by job
  std::vector<std::uint32_t> jobs_;
  std::map<std::uint32_t, Time> ageing_;  // the jobs whose keys go by the time, and as of when
  std::set<std::pair<Duration, std::uint32_t>> by_estimate_;  // if keys follow the critical test
};

}  // namespace canopy::sim
