// A queue decides which waiting jobs are tried, and which get a reservation. It sees the machine
// only through a QueueBackend. Each way to backfill is one kind of queue.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "planner/time.hpp"
#include "resource/placement.hpp"

namespace canopy {

// These three are numbered densely from 0. Jobs of one kind ask for the same resources, and the
// jobs of one line stand behind one head.
enum class RequestKind : std::uint32_t {};
enum class AccountId : std::uint32_t {};
enum class LineId : std::uint32_t {};

struct Waiting {
  double key;  // never NaN
  JobId job;
  Duration estimate;
  RequestKind kind;
  AccountId account;
  LineId line;

  // The order within one account, which never changes by itself.
  friend bool operator<(const Waiting& a, const Waiting& b) {
    return a.key != b.key ? a.key < b.key : a.job < b.job;
  }
};

// The order across accounts, each of which adds an offset to the keys of its jobs.
struct Precedence {
  const std::vector<double>& offsets;

  bool operator()(const Waiting& a, const Waiting& b) const {
    const double first = a.key + offsets[index_of(a.account)];
    const double second = b.key + offsets[index_of(b.account)];
    return first != second ? first < second : a < b;
  }
};

// Only `no_room` says anything about other jobs, and only then does the job wait on as before.
enum class TryResult : std::uint8_t {
  made,
  no_room,
  set_aside,  // by a limit, or rejected: the backend has taken it out of the queue's hands
};

// What a queue can do with the machine. No call changes the queue.
class QueueBackend {
 public:
  virtual ~QueueBackend() = default;

  // Whether the pass may search once more.
  virtual bool has_budget() const = 0;
  // If not, what is free now stays free, and so all jobs of a kind fail together.
  virtual bool heeds_estimates() const = 0;
  // Whether a new head should first be tried beside the reservation of the head that it has passed.
  virtual bool prefers_to_start_beside(const Waiting& job) = 0;
  // No job of the kind with a longer estimate can start now. It is asked often, and a bound that
  // is too high costs only time.
  virtual Duration longest_run_from_now(RequestKind kind) = 0;
  // Starts the job if it fits from now on for its whole estimate.
  virtual TryResult start(const Waiting& job) = 0;
  // Books the job at its earliest time, which may be now, and sets `start` to that.
  virtual TryResult reserve(const Waiting& job, Time& start) = 0;

  // These three take a job that has a reservation. The first returns its start, which is no later
  // than before.
  virtual Time bring_forward(const Waiting& job, Time start) = 0;
  virtual void start_reserved(const Waiting& job) = 0;
  virtual void drop_reservation(const Waiting& job) = 0;
};

// A job leaves the queue when it starts or is set aside.
class Queue {
 public:
  virtual ~Queue() = default;

  virtual void add(const Waiting& job) = 0;
  // Both take a job that waits, as it was added or last moved.
  virtual void remove(const Waiting& job) = 0;
  // The job gets another key, or another account.
  virtual void move(const Waiting& job, const Waiting& moved) {
    remove(job);
    add(moved);
  }

  // A job has ended or the machine has gained something. Until then, what has found no room is not
  // tried again.
  virtual void note_freed() = 0;
  // The offsets of the accounts have changed.
  virtual void note_reordered() {}
  virtual void drop_reservations() {}

  // Returns whether it has done all that there is to do.
  virtual bool pass(Time now) = 0;
  // Of the first reservation, or else the horizon.
  virtual Time next_start() const { return horizon; }
};

struct Backfill {
  std::string_view name, summary;
  bool reserves;  // if not, estimates count only against maintenance
  // The depth is the most reservations, where every job could have one.
  std::unique_ptr<Queue> (*make)(QueueBackend& backend, Precedence precedence, std::size_t depth);
};
std::span<const Backfill> backfills();

}  // namespace canopy
