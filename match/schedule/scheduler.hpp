// Events in, decisions out. The scheduler has no clock, does no input or output, and knows nothing
// of jobs to come. Its host, such as the simulator or a live system, tells it what has happened and
// carries out what it decides. docs/scheduler.md shows a host.
#pragma once

#include <functional>
#include <variant>

#include "match/schedule/priority/site_rules.hpp"
#include "match/schedule/trial.hpp"

namespace canopy {

// The host numbers its jobs. Of two with the same key, the lower id goes first.
namespace event {

struct Submit {
  JobId job;
  RequestHandle request;  // its jobspec's duration and begin time do not count
  Duration estimate = horizon - epoch;
  double key = 0;     // the smallest goes first
  std::string queue;  // the head of one queue does not block another
  Owner owner;
  JobSize size;  // for the site's rules; without it, the job is billed for the cores that it gets
  Time not_before = epoch;
  std::optional<Time> submitted;  // from which it ages, if not from when it may start
  // An overfull node evicts the job with the smallest, and never one that has none.
  std::optional<double> eviction_key;
  // If there is one, it makes the job's real requests, and `request` is just the least that they
  // come to. The cluster must list slots. Once it has started, it is like an adopted job.
  std::shared_ptr<Composer> composer;
};

// A job that runs keeps its resources until it has ended.
struct Cancel {
  JobId job;
};

struct Reprioritise {
  JobId job;
  double key;
};

struct Ended {
  JobId job;
};

// A job that runs has given up these vertices, with all beneath them. If that leaves it nothing, it
// has ended.
struct Released {
  JobId job;
  std::vector<VertexId> vertices;
};

// A job that runs is now expected to end then.
struct SetEnd {
  JobId job;
  Time end;
};

// The start has failed, or the job has been evicted. It waits again under its key.
struct Requeue {
  JobId job;
  Time not_before = epoch;
};

// A job runs that this scheduler has not started: another has placed it, or the host has restarted.
struct Adopt {
  JobId job;
  std::vector<Claim> claims;  // in any order, with or without their ancestors
  std::vector<Portion> portions;
  Time end = horizon;  // as far as is known
  Owner owner;
  JobSize size;
};

struct SetStatus {
  std::vector<VertexId> vertices;
  Status status;
};

// Each vertex has just these properties from now on.
struct SetProperties {
  std::map<VertexId, Properties> vertices;
};

// Something has changed that only the composers know of, so a job that did not fit may do so now.
struct Reconsider {};

}  // namespace event

using Event =
    std::variant<event::Submit, event::Cancel, event::Reprioritise, event::Ended, event::Released,
                 event::SetEnd, event::Requeue, event::Adopt, event::SetStatus,
                 event::SetProperties, event::Reconsider, TopologyChange, MaintenanceWindow>;

namespace decision {

// The ledger has the job's plan until the host says that it has ended.
struct Start {
  JobId job;
  std::vector<SlotContents> slots;  // only if ClusterOptions asks
};

// The job should start then. The horizon says that it has lost its reservation.
struct Reserve {
  JobId job;
  Time start;
};

// The host is to stop the job, and answer with Requeue or Ended.
struct Evict {
  JobId job;
};

// The scheduler has forgotten the job.
struct Reject {
  JobId job;
  std::string cause;
  std::string limit{};  // the one of the site's that refuses it, if that is the cause
};

}  // namespace decision

using Decision =
    std::variant<decision::Start, decision::Reserve, decision::Evict, decision::Reject>;

// An estimate for a job that has no time limit. If it had no end, a job that waits for it would
// have no reservation, and others like it could pass that job for ever.
inline constexpr Duration planned_without_limit = std::chrono::days{365};

struct SchedulerOptions {
  std::string backfill = "easy";
  // Under `conservative`, the most jobs that have a reservation.
  std::size_t backfill_depth = std::numeric_limits<std::size_t>::max();
  // Turn this off if nodes may yet join that would hold such a job.
  bool rejects_unsatisfiable = true;
  // The host stops a job at the end of its estimate, so an overrun lasts only while it cleans up.
  bool enforces_estimates = false;
  // A job that fits at no time in sight leaves the queue until that may have changed, so that the
  // next one gets the head's reservation.
  bool sets_aside_stuck_jobs = false;

  SiteRules rules{};

  // If set, gives the frequency at which a job would run if it started at this moment.
  std::function<Amount(JobId)> mhz_of;
};

// How many times one pass may search for resources.
struct Budget {
  std::size_t searches = std::numeric_limits<std::size_t>::max();
};

class Scheduler {
 public:
  // The cluster must have no jobs. Throws InputError for an unknown backfill, and for rules that
  // contradict each other.
  explicit Scheduler(Cluster cluster, SchedulerOptions options = {});
  Scheduler(Scheduler&&) noexcept;
  Scheduler& operator=(Scheduler&&) noexcept;
  ~Scheduler();

  // For making requests, reading plans and asking why a job waits.
  const Cluster& cluster() const;
  // Those that wait or run.
  std::size_t job_count() const;

  // A time before the latest counts as the latest. Throws InputError for an id that is unknown, or
  // is live when it should be new, and then only the clock has moved.
  void handle(Time now, Event event);
  // Only moves the clock, for a host that wants to look at the cluster.
  void advance(Time now);
  // The decisions are to be carried out in order. They last until the next pass. If a function of
  // the caller's throws, that is passed on, and no job has started.
  const std::vector<Decision>& pass(Time now, Budget budget = {});
  // When the next pass is due if nothing happens before: now if there is work left, and the horizon
  // if none is in sight.
  Time next_wakeup() const;
  // Why a job waits, apart from the jobs before it that have no reservation. There are no
  // suggestions in it. Throws InputError for a job that does not wait, and as a match does.
  Explanation explain(JobId job);
  // The limit that keeps a job from starting now, or else nothing.
  std::string limit_in_the_way(JobId job);
  // A trial from now on for that job's estimate, in which its own reservation is not in the way.
  // It must end before the next call. Throws InputError for a job that does not wait.
  std::unique_ptr<Trial> trial_for(JobId job);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace canopy
