// Jobs start from the head of each line while they fit. With backfill, a later job may then start
// if it fits beside a reservation for each head.
//
// A head's reservation is made only once a job could pass it, and stands from one pass to the next:
// the jobs that start beside it cannot delay it, so it can only move forward.
#pragma once

#include <optional>

#include "match/schedule/backfill/jobs_by_kind.hpp"

namespace canopy {

class Easy final : public Queue {
 public:
  Easy(QueueBackend& backend, Precedence precedence, bool backfills)
      : backend_(backend),
        precedes_(precedence),
        backfills_(backfills),
        by_kind_(backend, precedence) {}

  void add(const Waiting& job) override;
  void remove(const Waiting& job) override;
  void move(const Waiting& job, const Waiting& moved) override;
  void note_freed() override;
  void note_reordered() override;
  void drop_reservations() override;
  bool pass(Time now) override;
  Time next_start() const override;

 private:
  struct Line {
    JobsByAccount jobs;
    std::optional<Waiting> head;  // if that is known
    std::size_t size = 0;
    std::optional<Waiting> blocked;  // the head, once it has found no room
    Time reserved = horizon;         // its reservation, if it has one
    bool has_freed = false;          // since the head was last tried
  };

  const Waiting& head_of(Line& line) const;
  void erase(const Waiting& job);
  void unblock(Line& line);
  bool start_heads(Time now);
  bool start_head(Line& line, Time now);
  void reserve_blocked_heads(Time now);

  QueueBackend& backend_;
  Precedence precedes_;
  bool backfills_;
  std::vector<Line> lines_;
  JobsByKind by_kind_;  // only with backfill

  // For one pass: the lines whose heads are still to be tried, and those that have found no room
  // and are still to be given a reservation.
  std::vector<Line*> open_, unreserved_;
  bool must_repeat_ = false;  // a line that has had its turn needs another
};

}  // namespace canopy
