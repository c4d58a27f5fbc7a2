#include "match/schedule/dispatcher.hpp"

#include "resource/error.hpp"

namespace canopy {

std::optional<Amount> Dispatcher::mhz_of(JobId job) const {
  return options_.mhz_of ? std::optional(options_.mhz_of(job)) : std::nullopt;
}

Timing Dispatcher::timing_of(const Job& job) const {
  return {heeds_estimates() ? job.entry.estimate : horizon - epoch, cluster_.now(),
          mhz_of(job.entry.job)};
}

std::optional<Placement> Dispatcher::find(const Job& job, const Timing& timing, When when) try {
  if (fault_) return std::nullopt;
  return job.composer ? find_composed(cluster_, job.request, *job.composer, timing, when)
                      : cluster_.find(job.request, timing, when);
} catch (const InputError&) {
  throw;
} catch (...) {
  // The queue is in the middle of a pass, which must come to its end.
  fault_ = std::current_exception();
  return std::nullopt;
}

// The totals of the whole machine spare the matcher most questions whose answer is no.
std::optional<Placement> Dispatcher::search(const Job& job, When when) {
  Timing timing = timing_of(job);
  if (when == When::now_or_later)
    timing.begin = cluster_.earliest_start(job.request, timing.duration);
  else if (cluster_.longest_run_from_now(job.request) < timing.duration)
    return std::nullopt;
  if (timing.begin >= horizon) return std::nullopt;
  count_search();
  return find(job, timing, when);
}

// Under fair share, most newcomers pass a wide head, whose reservation is costly to make again.
// That reservation counts towards limits, which must not hold back a job that stands before it.
bool Dispatcher::prefers_to_start_beside(const Waiting& entry) {
  if (!accounts_.charges()) return false;
  const Bill& bill = *jobs_[entry.job].bill;
  return Quotas::obstacle(bill.payer.binds, bill.size).empty();
}

// A request that a change of the machine has made invalid fails when it is tried.
Duration Dispatcher::longest_run_from_now(RequestKind kind) try {
  return cluster_.longest_run_from_now(jobs_.request_of(kind));
} catch (const InputError&) {
  return Duration::max();
}

// No match looks at the past, and all that runs now fits together. So what starts now is booked
// from the epoch, which saves each timeline a step for each job.
void Dispatcher::book(Job& job, Placement placement) {
  if (placement.plan.window.start <= cluster_.now()) placement.plan.window.start = epoch;
  cluster_.book(job.entry.job, std::move(placement.plan));
  job.slots = std::move(placement.slots);
}

TryResult Dispatcher::set_aside_as_stuck(Job& job) {
  job.stage = Job::Stage::stuck;
  stuck_.add(job.entry);
  return TryResult::set_aside;
}

TryResult Dispatcher::try_to_book(Job& job, When when, Time& start) {
  if (stuck_.has_one_like(job.entry)) return set_aside_as_stuck(job);
  if (Bill* bill = job.bill.get())
    bill->held_by = accounts_.quotas().hold_if_full(bill->payer.binds, job.entry, bill->size);
  if (job.bill && job.bill->held_by) {
    job.stage = Job::Stage::set_aside;
    return TryResult::set_aside;
  }
  std::optional<Placement> placement;
  try {
    placement = search(job, when);
  } catch (const InputError& error) {
    job.stage = Job::Stage::set_aside;
    failures_.push_back({job.entry.job, error.what()});
    return TryResult::set_aside;
  }
  if (!placement && when == When::now_or_later && options_.sets_aside_stuck_jobs)
    return set_aside_as_stuck(job);
  if (!placement) return TryResult::no_room;
  start = placement->plan.window.start;
  book(job, std::move(*placement));
  job.planned = cluster_.moment();
  count_under_way(job, 1);
  return TryResult::made;
}

TryResult Dispatcher::start(const Waiting& entry) {
  Job& job = jobs_[entry.job];
  Time start;
  const TryResult result = try_to_book(job, When::now, start);
  if (result == TryResult::made) start_booked(job);
  return result;
}

TryResult Dispatcher::reserve(const Waiting& entry, Time& start) {
  const TryResult result = try_to_book(jobs_[entry.job], When::now_or_later, start);
  if (result == TryResult::made) decide(decision::Reserve{entry.job, start});
  return result;
}

Time Dispatcher::bring_forward(const Waiting& entry, Time start) {
  Job& job = jobs_[entry.job];
  if (auto sooner = release_for_sooner(job, start)) {
    start = sooner->plan.window.start;
    book(job, std::move(*sooner));
    decide(decision::Reserve{entry.job, start});
  }
  job.planned = cluster_.moment();
  return start;
}

// The job keeps its reservation unless there is an earlier placement.
std::optional<Placement> Dispatcher::release_for_sooner(const Job& job, Time start) {
  const JobId id = job.entry.job;
  std::optional<Plan> released;
  try {
    const Time by_totals = cluster_.earliest_start(job.request, job.entry.estimate, start);
    if (by_totals >= start) return std::nullopt;
    count_search();
    Timing timing = timing_of(job);
    timing.begin = by_totals;
    // What a composer allows can change without anything being freed.
    timing.begin = cluster_.first_start_by_nodes(
        job.request, timing, id, job.composer ? std::nullopt : std::optional(job.planned));
    if (timing.begin >= start) return std::nullopt;
    released = cluster_.ledger().find(id)->plan;
    cluster_.release(id);
    auto sooner = find(job, timing, When::now_or_later);
    if (sooner && sooner->plan.window.start < start) return sooner;
  } catch (const InputError&) {
    // The reservation that it has is still good.
  }
  if (released) cluster_.book(id, std::move(*released));
  return std::nullopt;
}

void Dispatcher::start_reserved(const Waiting& entry) {
  cluster_.start(entry.job);
  start_booked(jobs_[entry.job]);
}

// The policy's state follows the jobs that run, and not the reservations that come and go.
void Dispatcher::start_booked(Job& job) {
  const JobId id = job.entry.job;
  if (job.composer && !job.composer->accept(job.slots)) {
    drop_reservation(job.entry);
    set_aside_as_stuck(job);
    return stuck_.loosen();
  }
  cluster_.confirm(id, job.request, mhz_of(id));
  note_running(job);
  if (std::exchange(job.composer, nullptr)) job.request.reset();
  decide(decision::Start{id, std::exchange(job.slots, {})});
}

// A fact that has displaced the reservation has released it already.
void Dispatcher::drop_reservation(const Waiting& entry) {
  if (cluster_.ledger().find(entry.job)) cluster_.release(entry.job);
  Job& job = jobs_[entry.job];
  job.slots.clear();
  count_under_way(job, -1);
  decide(decision::Reserve{entry.job, horizon});
}

void Dispatcher::count_under_way(const Job& job, int step) {
  if (job.bill) accounts_.quotas().count_under_way(job.bill->payer.binds, job.bill->size, step);
}

void Dispatcher::note_running(Job& job) {
  job.stage = Job::Stage::running;
  job.started = cluster_.now();
  if (!job.bill) return;
  accounts_.leave_line(*job.bill, job.entry.job);
  if (accounts_.charges()) accounts_.start_charging(*job.bill, cluster_.now(), billing_of(job));
}

// A job of no given size is billed for the cores that it holds, and one without any counts as one.
double Dispatcher::billing_of(const Job& job) const {
  if (job.bill->size[std::size_t(Measure::cpus)] > 0)
    return job.bill->size[std::size_t(Measure::billing)];
  const Tree& tree = cluster_.tree();
  const auto core = cluster_.graph().find_type("core");
  const Plan& plan = cluster_.ledger().find(job.entry.job)->plan;
  const double cores =
      core ? double(amount_held(tree, plan, *core)) / double(tree.scale(*core)) : 0;
  return cores > 0 ? cores : 1;
}

// A job that has given up its parts one by one is no longer booked.
void Dispatcher::stop(Job& job) {
  if (cluster_.ledger().is_live(job.entry.job)) cluster_.release(job.entry.job);
  count_under_way(job, -1);
  if (job.bill && accounts_.charges()) accounts_.stop_charging(*job.bill, cluster_.now());
}

}  // namespace canopy
