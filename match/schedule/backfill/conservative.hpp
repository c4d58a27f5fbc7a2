// Every waiting job has a reservation, so a job passes others only if it delays none. When
// something is freed, each moves forward in queue order as far as the others allow.
//
// With a depth, only the first so many jobs have one. The rest start if they fit beside those.
#pragma once

#include <algorithm>
#include <utility>

#include "match/schedule/backfill/queue.hpp"

namespace canopy {

class Conservative final : public Queue {
 public:
  Conservative(QueueBackend& backend, Precedence precedence, std::size_t depth)
      : backend_(backend), precedes_(precedence), depth_(depth) {}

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
  void move(const Waiting& job, const Waiting& moved) override {
    Entry entry = *find(job);
    jobs_.erase(find(job));
    entry.job = moved;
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
    for (std::size_t i = depth_; i < jobs_.size(); ++i)
      if (jobs_[i].start > now) drop_reservation(jobs_[i]);
    for (Entry& entry : jobs_) {
      const bool is_within = kept < depth_;
      if (entry.start > now &&
          (entry.planned_after != times_freed_ || (is_within && entry.is_beyond))) {
        is_done = is_done && backend_.has_budget();
        if (is_done && (is_within ? plan(entry) == TryResult::set_aside : leaves_now(entry)))
          continue;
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
    bool is_beyond = false;           // the depth, at that time
  };

  std::vector<Entry>::iterator find(const Waiting& job) {
    return std::ranges::lower_bound(jobs_, job, precedes_, &Entry::job);
  }

  bool leaves_now(Entry& entry) {
    entry.planned_after = times_freed_;
    entry.is_beyond = true;
    return backend_.longest_run_from_now(entry.job.kind) >= entry.job.estimate &&
           backend_.start(entry.job) != TryResult::no_room;
  }

  TryResult plan(Entry& entry) {
    entry.planned_after = times_freed_;
    entry.is_beyond = false;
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
  std::size_t depth_;
  std::vector<Entry> jobs_;  // in queue order
  Time next_start_ = horizon;
  std::uint64_t times_freed_ = 1;
};

}  // namespace canopy
