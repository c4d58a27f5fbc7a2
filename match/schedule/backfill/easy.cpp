#include "match/schedule/backfill/easy.hpp"

#include <utility>

namespace canopy {

void Easy::add(const Waiting& job) {
  if (index_of(job.line) >= lines_.size()) lines_.resize(index_of(job.line) + 1);
  Line& line = lines_[index_of(job.line)];
  line.jobs.add(job);
  if (line.head && precedes_(job, *line.head)) line.head = job;
  ++line.size;
  if (backfills_) by_kind_.add(job);
}

void Easy::remove(const Waiting& job) {
  Line& line = lines_[index_of(job.line)];
  if (line.blocked && line.blocked->job == job.job) unblock(line);
  erase(job);
  if (backfills_) by_kind_.remove(job);
}

// A head keeps its reservation until a pass finds another job before it.
void Easy::move(const Waiting& job, const Waiting& moved) {
  erase(job);
  if (backfills_) by_kind_.remove(job);
  add(moved);
  std::optional<Waiting>& blocked = lines_[index_of(job.line)].blocked;
  if (blocked && blocked->job == job.job) blocked = moved;
}

void Easy::erase(const Waiting& job) {
  Line& line = lines_[index_of(job.line)];
  line.jobs.remove(job);
  --line.size;
  if (line.head && line.head->job == job.job) line.head.reset();
}

const Waiting& Easy::head_of(Line& line) const {
  if (!line.head) line.head = line.jobs.first(precedes_);
  return *line.head;
}

void Easy::note_reordered() {
  for (Line& line : lines_) line.head.reset();
}

void Easy::note_freed() {
  for (Line& line : lines_) line.has_freed = true;
  by_kind_.note_freed();
}

void Easy::unblock(Line& line) {
  if (std::exchange(line.reserved, horizon) != horizon) {
    backend_.drop_reservation(*line.blocked);
    note_freed();
    must_repeat_ |= lines_.size() > 1;
  }
  line.blocked.reset();
}

void Easy::drop_reservations() {
  for (Line& line : lines_) unblock(line);
}

Time Easy::next_start() const {
  Time first = horizon;
  for (const Line& line : lines_) first = std::min(first, line.reserved);
  return first;
}

bool Easy::pass(Time now) {
  must_repeat_ = false;
  if (!start_heads(now)) return false;
  const auto has_followers = [](const Line& line) { return line.size > 1; };
  if (must_repeat_ || !backfills_ || std::ranges::none_of(lines_, has_followers))
    return !must_repeat_;
  for (const Line& line : lines_)
    if (line.blocked) by_kind_.rule_out(*line.blocked);
  if (!by_kind_.find_candidates()) return true;
  reserve_blocked_heads(now);
  return !must_repeat_ && by_kind_.start_candidates([&](const Waiting& job) { erase(job); });
}

// Takes the heads of all lines in queue order. Returns false if the budget ends first.
bool Easy::start_heads(Time now) {
  open_.clear();
  unreserved_.clear();
  for (Line& line : lines_)
    if (line.size > 0) open_.push_back(&line);
  while (!open_.empty()) {
    const auto first = std::ranges::min_element(
        open_, precedes_, [&](Line* line) -> const Waiting& { return head_of(*line); });
    Line& line = **first;
    if (!backend_.has_budget()) return false;
    const bool has_left = start_head(line, now);
    line.has_freed &= has_left;
    if (!has_left && line.reserved == horizon && backfills_) unreserved_.push_back(&line);
    if (!has_left || line.size == 0) open_.erase(first);
  }
  return true;
}

// Returns whether the head has left the line.
bool Easy::start_head(Line& line, Time now) {
  const Waiting head = head_of(line);
  if (line.blocked && line.blocked->job != head.job) {
    if (line.reserved != horizon && unreserved_.empty() && backend_.prefers_to_start_beside(head) &&
        backend_.start(head) != TryResult::no_room) {
      remove(head);
      return true;
    }
    unblock(line);
  }
  if (line.blocked && !line.has_freed && line.reserved > now) return false;
  reserve_blocked_heads(now);
  if (line.reserved != horizon) {
    if (line.reserved > now) line.reserved = backend_.bring_forward(head, line.reserved);
    if (line.reserved > now) return false;
    backend_.start_reserved(head);
    line.reserved = horizon;
  } else if (backend_.start(head) == TryResult::no_room) {
    line.blocked = head;
    return false;
  }
  remove(head);
  return true;
}

// A job behind them is about to be tried, so this is not put off for the budget.
void Easy::reserve_blocked_heads(Time now) {
  for (Line* line : unreserved_) {
    const Waiting head = *line->blocked;
    const bool is_set_aside = backend_.reserve(head, line->reserved) == TryResult::set_aside;
    if (!is_set_aside && line->reserved > now) continue;
    // Another line has given up a reservation since the head was tried.
    if (!is_set_aside) backend_.start_reserved(head);
    line->reserved = horizon;
    remove(head);
    must_repeat_ = true;
  }
  unreserved_.clear();
}

}  // namespace canopy
