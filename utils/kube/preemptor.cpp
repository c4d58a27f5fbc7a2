#include "utils/kube/preemptor.hpp"

#include <fmt/core.h>

#include "utils/kube/api/log.hpp"
#include "utils/kube/victims.hpp"

namespace canopy::kube {

using namespace std::chrono_literals;

bool Preemptor::tick() {
  if ((!is_due_ && tried_.empty()) || !throttle_.is_open()) return false;
  if (tried_.empty()) is_due_ = false;
  const Clock::time_point began = Clock::now();
  std::vector<JobId> jobs;
  for (const auto& [place, pod] : host_.backlog.line()) {
    if (!host_.world.has_pods_below(pod->terms.priority)) break;
    if (pod->queued_as == pod->job && pod->not_before <= host_.scheduler.cluster().now())
      jobs.push_back(pod->job);
  }
  bool has_nominated = false, is_round_over = true;
  for (const JobId job : jobs) {
    if (!(is_round_over = Clock::now() < began + 50ms)) break;
    const std::shared_ptr<Gang> gang = host_.backlog.entry(job).gang;
    const std::pair kind(gang->kind(), gang->priority());
    if (tried_.contains(kind) ||
        !std::ranges::all_of(gang->members(), [](auto* pod) { return pod->terms.may_preempt; }))
      continue;
    if (preempt_for(job, *gang))
      has_nominated = is_due_ = true;
    else
      tried_.insert(kind);
  }
  if (is_round_over) tried_.clear();
  throttle_.note_work_since(began);
  return has_nominated;
}

bool Preemptor::preempt_for(JobId job, Gang& gang) try {
  const auto preemption = find_victims(host_, job, gang);
  if (!preemption) return false;
  const auto& nomination = nominations_.emplace_back(std::make_shared<Nomination>());
  nomination->since = host_.scheduler.cluster().now();
  for (const TrackedPod* pod : host_.backlog.nominate(job, preemption->slots))
    nomination->members.emplace_back(*pod);
  for (TrackedPod* victim : preemption->victims) {
    nomination->victims.emplace_back(*victim);
    if (!victim->deleted) evict(*victim, *gang.members().front(), nomination);
  }
  return true;
} catch (const InputError&) {
  // A search that passes its limit rejects the job when it is next tried.
  return false;
}

void Preemptor::evict(TrackedPod& victim, const TrackedPod& preemptor,
                      const std::shared_ptr<Nomination>& nomination) {
  // The budget's own status follows only later.
  for (auto& [key, budget] : host_.world.budgets)
    budget.allowed -= is_covered_by(budget, victim) ? 1 : 0;
  // The victim's owner may not be allowed to see the names of another namespace.
  const std::string message =
      fmt::format("Preempted by the pod {} on {}", preemptor.uid, victim.node);
  const auto unless_gone = [this, ticket = PodTicket(victim), nomination](auto make_request) {
    return [=, this] {
      const TrackedPod* const pod = ticket.in(host_.pods);
      const bool is_wanted = nomination->failure.empty() &&
                             std::ranges::all_of(nomination->members, [&](auto& member) {
                               return member.in(host_.pods);
                             });
      return pod && is_wanted ? std::optional(make_request(*pod)) : std::nullopt;
    };
  };
  const auto note_failure = [nomination](const ApiResponse& response) {
    if (response.status != 404 && !response.describe().empty())
      log(nomination->failure =
              fmt::format("A pod could not be evicted for it: {}.", response.describe()));
  };
  const auto deleted = [=, this, subject = Pod(victim)](const ApiResponse& response) {
    if (!response.is_success()) return note_failure(response);
    ++host_.tallies.evictions;
    host_.events.record(subject, EventRecorder::Type::normal, "Preempted", message);
  };
  host_.outbox.post(Urgency::binding,
                    {unless_gone([=](const Pod& pod) { return disruption_of(pod, message); }),
                     [=, this](const ApiResponse& response) {
                       if (!response.is_success()) return note_failure(response);
                       host_.outbox.post(Urgency::binding, {unless_gone(deletion_of), deleted});
                     }});
}

bool Preemptor::is_over(const Nomination& nomination) const {
  const Time now = host_.scheduler.cluster().now();
  const auto is_there = [&](const PodTicket& ticket) { return ticket.in(host_.pods) != nullptr; };
  const auto lingers = [&](const PodTicket& ticket) {
    const TrackedPod* const victim = ticket.in(host_.pods);
    return victim &&
           (victim->deleted ? is_stuck_ending(*victim, now) : nomination.since + 2min < now);
  };
  return !nomination.failure.empty() || !std::ranges::all_of(nomination.members, is_there) ||
         std::ranges::none_of(nomination.victims, is_there) ||
         std::ranges::any_of(nomination.victims, lingers);
}

void Preemptor::end_nominations() {
  nominations_.remove_if([&](const auto& nomination) {
    if (!is_over(*nomination)) return false;
    for (const PodTicket& ticket : nomination->members)
      if (TrackedPod* pod = ticket.in(host_.pods))
        host_.backlog.put_back(*pod, nomination->failure);
    return true;
  });
}

}  // namespace canopy::kube
