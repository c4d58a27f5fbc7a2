// Carries out on the cluster what the queue asks for, and notes each outcome as a decision.
#pragma once

#include <exception>
#include <utility>

#include "match/schedule/job_table.hpp"
#include "match/schedule/scheduler.hpp"
#include "match/schedule/stuck_jobs.hpp"

namespace canopy {

class Dispatcher final : public QueueBackend {
 public:
  // If nothing is reserved and there is no maintenance, a job is booked until it ends.
  Dispatcher(Cluster& cluster, JobTable& jobs, Accounts& accounts, bool reserves,
             const SchedulerOptions& options)
      : cluster_(cluster),
        jobs_(jobs),
        accounts_(accounts),
        reserves_(reserves),
        options_(options) {}

  void set_budget(Budget budget) { searches_left_ = std::max<std::size_t>(budget.searches, 1); }
  void decide(auto decision) { decisions_.emplace_back(std::move(decision)); }
  // They last until the next call, while further ones are noted.
  const std::vector<Decision>& take_decisions() {
    taken_.clear();
    taken_.swap(decisions_);
    return taken_;
  }
  // The jobs for which a search has thrown. They have left the queue.
  std::vector<decision::Reject> take_failures() { return std::exchange(failures_, {}); }
  // What a search has thrown besides, as a caller's policy may. No job has fitted since.
  std::exception_ptr take_fault() { return std::exchange(fault_, nullptr); }
  StuckJobs& stuck_jobs() { return stuck_; }
  const StuckJobs& stuck_jobs() const { return stuck_; }

  void count_under_way(const Job& job, int step);
  // For a job that is booked, and counts as under way.
  void note_running(Job& job);
  // Frees what a running job holds.
  void stop(Job& job);

  bool has_budget() const override { return searches_left_ > 0; }
  bool heeds_estimates() const override { return reserves_ || !cluster_.maintenance().empty(); }
  bool prefers_to_start_beside(const Waiting& entry) override;
  Duration longest_run_from_now(RequestKind kind) override;
  TryResult start(const Waiting& entry) override;
  TryResult reserve(const Waiting& entry, Time& start) override;
  Time bring_forward(const Waiting& entry, Time start) override;
  void start_reserved(const Waiting& entry) override;
  void drop_reservation(const Waiting& entry) override;

 private:
  std::optional<Amount> mhz_of(JobId job) const;
  Timing timing_of(const Job& job) const;
  void count_search() { searches_left_ -= searches_left_ > 0 ? 1 : 0; }
  std::optional<Placement> find(const Job& job, const Timing& timing, When when);
  TryResult set_aside_as_stuck(Job& job);
  std::optional<Placement> search(const Job& job, When when);
  TryResult try_to_book(Job& job, When when, Time& start);
  std::optional<Placement> release_for_sooner(const Job& job, Time start);
  double billing_of(const Job& job) const;
  void start_booked(Job& job);
  void book(Job& job, Placement placement);

  Cluster& cluster_;
  JobTable& jobs_;
  Accounts& accounts_;
  bool reserves_;
  const SchedulerOptions& options_;
  StuckJobs stuck_;
  std::size_t searches_left_ = 0;
  std::vector<Decision> decisions_, taken_;
  std::vector<decision::Reject> failures_;
  std::exception_ptr fault_;
};

}  // namespace canopy
