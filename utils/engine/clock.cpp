// The engine's clock, which completes jobs and begins reservations as it passes them.
#include <fmt/core.h>

#include "utils/engine.hpp"

namespace canopy {

void Engine::advance(Duration duration) {
  const Duration most = horizon - cluster_.now() - Duration{1};
  if (duration < Duration::zero() || duration > most)
    throw InputError(fmt::format(
        "the clock can advance by 0 to {} seconds, since time ends after 100 years; got {}",
        most.count(), duration.count()));
  if (is_planning_) plan_pending_jobs();
  const Time target = cluster_.now() + duration;
  for (auto due = jobs_.first_reservation(); due && due->first <= target;
       due = jobs_.first_reservation()) {
    move_clock(due->first);
    begin_reservation(due->second);
  }
  move_clock(target);
}

void Engine::move_clock(Time now) {
  cluster_.advance(now);
  for (auto end = ledger().first_end(); end && end->first <= now; end = ledger().first_end()) {
    cluster_.release(end->second);
    note_ended(end->second, JobState::completed);
  }
}

// It is checked only now, since a node that goes down may be up again in time. A set that `update`
// has booked is not ours to move.
void Engine::begin_reservation(JobId job) {
  if (ledger().find(job)->adopted ||
      (cluster_.is_all_up(job) && !waiting_[job].has_lost_vertices)) {
    cluster_.start(job);
    waiting_.erase(job);
    jobs_.set_state(job, JobState::allocated);
    return;
  }
  cluster_.release(job);
  jobs_.set_state(job, JobState::pending);
  // Others that are pending may fit in what it has left.
  plan_pending_jobs();
}

void Engine::plan_anew(JobId job) try {
  const RequestHandle request = cluster_.request(Source{"jobspec", waiting_[job].jobspec});
  auto placement = cluster_.find(request, timing_of(jobspec_of(request)), When::now_or_later);
  if (!placement) return;
  const Time start = placement->plan.window.start;
  waiting_.erase(job);
  book(job, request, std::move(placement->plan));
  jobs_.set_state(job, start > cluster_.now() ? JobState::reserved : JobState::allocated, start);
} catch (const InputError&) {
  // The jobspec is invalid on the machine as it now is, or the state file did not have it.
  note_ended(job, JobState::canceled);
}

void Engine::plan_pending_jobs() {
  is_planning_ = true;
  for (const JobId job : std::set(jobs_.pending())) plan_anew(job);
  is_planning_ = false;
}

}  // namespace canopy
