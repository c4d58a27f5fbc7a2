// Every waiting job has a reservation, so a job passes others only if it delays none. When
// something is freed, each moves forward in queue order as far as the others allow.
#pragma once

#include <algorithm>
#include <utility>

#include "match/schedule/backfill/queue.hpp"

namespace canopy {

class Conservative final : public Queue {
 public:
  Conservative(QueueBackend& backend, Precedence precedence)
      : backend_(backend), precedes_(precedence) {}

  void add(const Waiting& job) override { jobs_.insert(find(job), {job}); }

  void remove(const Waiting& job) override {
    const auto entry = find(job);
    const bool was_next = entry->start == next_start_;
    drop_reservation(*entry);
    jobs_.erase(entry);
    if (was_next)
      next_start_ = jobs_.empty() ? horizon : std::ranges::min(jobs_, {}, &Entry::start).start;
  }

  // The job keeps its reservation.
  void set_key(Waiting job, double key) override {
    Entry entry = *find(job);
    jobs_.erase(find(job));
    entry.job.key = key;
    jobs_.insert(find(entry.job), entry);
  }

  void note_freed() override { ++times_freed_; }
  void note_reordered() override { std::ranges::sort(jobs_, precedes_, &Entry::job); }

  void drop_reservations() override {
    for (Entry& entry : jobs_) drop_reservation(entry);
    next_start_ = horizon;
  }

  // Reservations that are due start even when the budget has ended.
  bool pass(Time now) override {
    next_start_ = horizon;
    bool is_done = true;
    std::size_t kept = 0;
    for (Entry& entry : jobs_) {
      if (entry.planned_after != times_freed_ && entry.start > now) {
        is_done = is_done && backend_.has_budget();
        if (is_done && plan(entry) == TryResult::set_aside) continue;
      }
      if (entry.start <= now) {
        backend_.start_reserved(entry.job);
      } else {
        next_start_ = std::min(next_start_, entry.start);
        jobs_[kept++] = entry;
      }
    }
    jobs_.resize(kept);
    return is_done;
  }

  Time next_start() const override { return next_start_; }

 private:
  struct Entry {
    Waiting job;
    Time start = horizon;             // of its reservation, if it has one
    std::uint64_t planned_after = 0;  // the value of times_freed_ when it was last planned
  };

  std::vector<Entry>::iterator find(const Waiting& job) {
    return std::ranges::lower_bound(jobs_, job, precedes_, &Entry::job);
  }

  TryResult plan(Entry& entry) {
    entry.planned_after = times_freed_;
    if (entry.start == horizon) return backend_.reserve(entry.job, entry.start);
    entry.start = backend_.bring_forward(entry.job, entry.start);
    return TryResult::made;
  }

  void drop_reservation(Entry& entry) {
    if (std::exchange(entry.start, horizon) == horizon) return;
    backend_.drop_reservation(entry.job);
    note_freed();
  }

  QueueBackend& backend_;
  Precedence precedes_;
  std::vector<Entry> jobs_;  // in queue order
  Time next_start_ = horizon;
  std::uint64_t times_freed_ = 1;
};

}  // namespace canopy
