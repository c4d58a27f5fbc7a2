// The waiting jobs, grouped by the kind of their request. Until something is freed, a job that
// finds no room rules out every job of its kind that is no shorter. So a pass over a long queue
// costs in proportion to its kinds, not its jobs.
#pragma once

#include <algorithm>
#include <vector>

#include "match/schedule/backfill/jobs_by_account.hpp"

namespace canopy {

class JobsByKind {
 public:
  JobsByKind(QueueBackend& backend, Precedence precedence)
      : backend_(backend), comes_later_{precedence} {}

  void add(const Waiting& job) {
    if (index_of(job.kind) >= groups_.size()) groups_.resize(index_of(job.kind) + 1);
    Group& group = group_of(job.kind);
    if (group.jobs.empty()) {
      group.bounds = bounds_.size();
      bounds_.push_back({job.kind, job.estimate});
    }
    group.jobs.add(job);
    bounds_[group.bounds].shortest = std::min(bounds_[group.bounds].shortest, job.estimate);
  }

  void remove(const Waiting& job) {
    Group& group = group_of(job.kind);
    group.jobs.remove(job);
    if (!group.jobs.empty()) return;
    bounds_[group.bounds] = bounds_.back();
    group_of(bounds_.back().kind).bounds = group.bounds;
    bounds_.pop_back();
  }

  void note_freed() {
    for (Bounds& bounds : bounds_) bounds.longest = Duration::max();
  }

  // The job waits here, and cannot start now.
  void rule_out(const Waiting& job) {
    Duration& longest = bounds_[group_of(job.kind).bounds].longest;
    longest =
        backend_.heeds_estimates() ? std::min(longest, job.estimate - Duration{1}) : Duration{0};
  }

  // Finds the first job of each kind that may start. Returns whether there is any.
  bool find_candidates() {
    candidates_.clear();
    for (Bounds& bounds : bounds_) {
      if (may_start(bounds) && !push_candidate(bounds, nullptr))
        bounds.shortest = group_of(bounds.kind).jobs.shortest();
    }
    return !candidates_.empty();
  }

  // Goes on from there in queue order, and calls left(job) for each job that starts or is set
  // aside. Returns false if the budget ends first.
  template <class Left>
  bool start_candidates(Left left) {
    while (!candidates_.empty() && backend_.has_budget()) {
      std::ranges::pop_heap(candidates_, comes_later_);
      const Waiting job = *candidates_.back();
      candidates_.pop_back();
      Bounds& bounds = bounds_[group_of(job.kind).bounds];
      // The jobs that have started before it may have taken what its kind needs.
      if (!may_start(bounds)) continue;
      const bool stays = backend_.start(job) == TryResult::no_room;
      if (stays) rule_out(job);
      if (may_start(bounds)) push_candidate(bounds, &job);
      if (stays) continue;
      remove(job);
      left(job);
    }
    return candidates_.empty();
  }

 private:
  struct Group {
    JobsByAccount jobs;
    std::size_t bounds = 0;  // in bounds_, if there are jobs
  };
  struct Bounds {
    RequestKind kind;
    Duration shortest;                   // no job of the kind has a shorter estimate
    Duration longest = Duration::max();  // none with a longer one can start
  };
  struct ComesLater {
    Precedence precedes;
    bool operator()(const Waiting* a, const Waiting* b) const { return precedes(*b, *a); }
  };

  Group& group_of(RequestKind kind) { return groups_[index_of(kind)]; }

  bool may_start(Bounds& bounds) {
    if (bounds.longest < bounds.shortest) return false;
    bounds.longest = std::min(bounds.longest, backend_.longest_run_from_now(bounds.kind));
    return bounds.longest >= bounds.shortest;
  }

  bool push_candidate(const Bounds& bounds, const Waiting* passed) {
    const Waiting* const first =
        group_of(bounds.kind).jobs.first_within(bounds.longest, comes_later_.precedes, passed);
    if (!first) return false;
    candidates_.push_back(first);
    std::ranges::push_heap(candidates_, comes_later_);
    return true;
  }

  QueueBackend& backend_;
  ComesLater comes_later_;
  std::vector<Group> groups_;               // by kind
  std::vector<Bounds> bounds_;              // of the kinds that have jobs
  std::vector<const Waiting*> candidates_;  // a heap
};

}  // namespace canopy
