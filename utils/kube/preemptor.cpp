#include "utils/kube/preemptor.hpp"

#include <fmt/core.h>

#include "utils/kube/api/log.hpp"

namespace canopy::kube {

using namespace std::chrono_literals;

std::vector<JobId> Preemptor::jobs_that_may_preempt() {
  std::vector<JobId> jobs;
  due_again_ = horizon;
  for (const auto& [place, pod] : host_.backlog.line()) {
    if (!host_.world.has_pods_below(pod->terms.priority)) break;
    if (pod->not_before > host_.scheduler.cluster().now())
      due_again_ = std::min(due_again_, pod->not_before);
    else if (pod->queued_as == pod->job)
      jobs.push_back(pod->job);
  }
  return jobs;
}

void Preemptor::add_victims(Surplus& surplus, const Nomination& nomination) const {
  for (const PodTicket& ticket : nomination.victims)
    if (const TrackedPod* victim = ticket.in(host_.pods)) surplus.add(*victim);
}

bool Preemptor::tick() {
  is_due_ |= due_again_ <= host_.scheduler.cluster().now();
  if ((!is_due_ && tried_.empty()) || !throttle_.is_open()) return false;
  if (tried_.empty()) is_due_ = false;
  const Clock::time_point began = Clock::now();
  const std::vector<JobId> jobs = jobs_that_may_preempt();
  Surplus surplus(host_.world);
  if (!jobs.empty())
    for (const auto& nomination : nominations_) add_victims(surplus, *nomination);
  bool has_nominated = false, is_round_over = true;
  for (const JobId job : jobs) {
    if (!(is_round_over = Clock::now() < began + 50ms)) break;
    const std::shared_ptr<Gang> gang = host_.backlog.entry(job).gang;
    const std::pair kind(gang->kind(), gang->priority());
    if (tried_.contains(kind) ||
        !std::ranges::all_of(gang->members(), [](auto* pod) { return pod->terms.may_preempt; }) ||
        surplus.take_for(*gang))
      continue;
    if (preempt_for(job, *gang)) {
      add_victims(surplus, *nominations_.back());
      has_nominated = is_due_ = true;
    } else {
      tried_.insert(kind);
    }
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
  for (auto& [key, budget] : host_.world.budgets)
    if (is_covered_by(budget, victim)) budget.spent.insert(victim.uid);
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

// The members start on the room that they hold. In the queue, a gang ahead of them could reserve
// it, and pods would have been evicted for nothing.
void Preemptor::end(const Nomination& nomination) {
  std::vector<TrackedPod*> members;
  for (const PodTicket& ticket : nomination.members)
    if (TrackedPod* pod = ticket.in(host_.pods)) members.push_back(pod);
  bool may_start = nomination.failure.empty() && members.size() == nomination.members.size();
  for (const PodTicket& ticket : nomination.victims)
    if (const TrackedPod* victim = ticket.in(host_.pods)) {
      may_start = false;
      if (!victim->deleted)
        for (auto& [key, budget] : host_.world.budgets) budget.spent.erase(victim->uid);
    }
  if (may_start)
    for (TrackedPod* pod : members) host_.backlog.start_nominated(*pod);
  const auto keeps_to_the_rules = [&](const TrackedPod* pod) {
    return binder_.objection_to_place(*pod).empty() &&
           Eligibility(host_.world, *pod).objection_to(pod->place).empty();
  };
  if (may_start && std::ranges::all_of(members, keeps_to_the_rules)) return binder_.start(members);
  for (TrackedPod* pod : members) host_.backlog.put_back(*pod, nomination.failure);
}

bool Preemptor::end_nominations() {
  return nominations_.remove_if([&](const auto& nomination) {
    const bool ends = is_over(*nomination);
    if (ends) end(*nomination);
    return ends;
  }) > 0;
}

}  // namespace canopy::kube
