#include "utils/kube/backlog.hpp"

#include <fmt/core.h>

#include "resource/text/quote.hpp"

namespace canopy::kube {
namespace {

using Stage = TrackedPod::Stage;

bool stands_in_line(const TrackedPod& pod) {
  return pod.terms.rules && pod.stage <= Stage::nominated;
}
auto place_in_line(const TrackedPod& pod) { return std::pair(-pod.terms.priority, pod.job); }
bool is_member(const TrackedPod& pod) { return pod.is_ours && pod.terms.gang; }

// Of each role, how many members are still to start. Those that are being deleted do not count.
GangSizes missing_from(GangSizes sizes, const PodSet& set) {
  for (const auto& [job, pod] : set.members)
    if (pod->stage != Stage::waiting && !pod->deleted) --sizes[pod->terms.gang->role];
  std::erase_if(sizes, [](const auto& size) { return size.second <= 0; });
  return sizes;
}

std::int64_t total_of(const GangSizes& sizes) {
  std::int64_t total = 0;
  for (const auto& [role, size] : sizes) total += std::max<std::int64_t>(size, 0);
  return total;
}

}  // namespace

// Pods without an estimate end in the order in which they began, so a reservation stays with the
// nodes that it has begun to drain. However old they are, their end is never in sight.
Time planned_end(const Pod& pod, Time now) {
  const Time start = pod.started.value_or(now);
  const Time end = pod.terms.estimate
                       ? start + *pod.terms.estimate
                       : std::max(start, now - planned_without_limit / 4) + planned_without_limit;
  return std::min({end, pod.deleted.value_or(horizon), horizon});
}

PodSet* Backlog::set_of(const TrackedPod& pod) {
  return is_member(pod) ? &sets_[pod.terms.gang->key] : nullptr;
}

void Backlog::add(TrackedPod& pod) {
  if (PodSet* set = set_of(pod)) set->members.emplace(pod.job, &pod);
  if (stands_in_line(pod)) {
    line_.emplace(place_in_line(pod), &pod);
    dependent_ += depends_on_others(pod) ? 1 : 0;
    if (is_member(pod)) site_.inventory.want_level(pod.terms.topology.key);
  }
  note_changed(pod);
}

void Backlog::remove(TrackedPod& pod) {
  note_changed(pod);
  changed_pods_.erase(pod.job);
  if (PodSet* set = set_of(pod)) set->members.erase(pod.job);
  if (line_.erase(place_in_line(pod)) > 0) dependent_ -= depends_on_others(pod) ? 1 : 0;
}

void Backlog::note_changed(TrackedPod& pod) {
  withdraw(pod.queued_as);
  if (is_member(pod))
    changed_sets_.insert(pod.terms.gang->key);
  else if (pod.stage == Stage::waiting)
    changed_pods_.emplace(pod.job, &pod);
}

void Backlog::set_pod_group(const std::string& key, std::optional<PodGroup> group) {
  if (const PodGroup* known = find_in(pod_groups_, key); known && group == *known) return;
  if (group) {
    site_.inventory.want_level(group->topology.key);
    pod_groups_[key] = std::move(*group);
  } else {
    pod_groups_.erase(key);
  }
  if (const auto set = sets_.find(key); set != sets_.end())
    for (const auto& [job, pod] : set->second.members) note_changed(*pod);
}

void Backlog::withdraw_all() {
  for (const auto& [place, pod] : line_) note_changed(*pod);
}

std::shared_ptr<Gang> Backlog::take(JobId job) {
  std::shared_ptr<Gang> gang = std::move(entries_.extract(job).mapped().gang);
  for (TrackedPod* pod : gang->members()) pod->queued_as.reset();
  return gang;
}

void Backlog::withdraw(std::optional<JobId> job) {
  if (!job) return;
  take(*job);
  site_.scheduler.handle(epoch, event::Cancel{*job});
}

bool Backlog::catch_up() {
  if (std::exchange(has_storage_changed_, false))
    for (const auto& [place, pod] : line_)
      if (!pod->footprint->claims.empty()) note_changed(*pod);
  const bool has_changed = !changed_pods_.empty() || !changed_sets_.empty();
  for (const auto& [job, pod] : std::exchange(changed_pods_, {})) queue_singly(*pod, nullptr);
  for (const std::string& key : std::exchange(changed_sets_, {})) {
    PodSet& set = sets_.at(key);
    set.members.empty() ? void(sets_.erase(key)) : queue_set(key, set);
  }
  return has_changed;
}

std::string Backlog::obstacle_to(const TrackedPod& pod) const {
  if (!pod.terms.fault.empty()) return fmt::format("It cannot be scheduled: {}.", pod.terms.fault);
  if (site_.world.nodes.node_count() == 0) return "There are no nodes.";
  if (const std::string* resource = site_.inventory.missing_among(pod.footprint->requests))
    return fmt::format("No node has {}.", *resource);
  return site_.world.storage.obstacle_to(pod);
}

void Backlog::queue_singly(TrackedPod& pod, const PodSet* set) {
  if (pod.queued_as && entry(*pod.queued_as).gang->members().size() == 1) return;
  withdraw(pod.queued_as);
  if ((pod.obstacle = obstacle_to(pod)).empty()) submit(std::array{&pod}, set);
}

void Backlog::queue_set(const std::string& key, PodSet& set) {
  std::vector<TrackedPod*> waiting;
  bool has_any_placed = false, has_any_bound = false;
  for (const auto& [job, pod] : set.members) {
    if (pod->stage == Stage::waiting) waiting.push_back(pod);
    has_any_placed |= pod->stage != Stage::waiting && !pod->deleted;
    has_any_bound |= pod->stage == Stage::bound && !pod->deleted;
  }
  const GangMark& mark = *set.members.rbegin()->second->terms.gang;
  const PodGroup* const group = mark.sizes ? nullptr : find_in(pod_groups_, key);
  set.topology = group ? group->topology : TopologyWish();
  const auto hold_back = [&](const std::string& why) {
    for (TrackedPod* pod : waiting) {
      withdraw(pod->queued_as);
      if ((pod->obstacle = obstacle_to(*pod)).empty())
        pod->obstacle = fmt::format("Its gang {} {}.", quote(mark.name), why);
    }
  };
  if (!mark.sizes && !group) return hold_back("has no PodGroup");
  if (group && !group->fault.empty()) return hold_back("cannot be scheduled: " + group->fault);

  const GangSizes sizes = group ? GangSizes{{"", group->size}} : *mark.sizes;
  GangSizes missing = missing_from(sizes, set);
  const auto is_settled = [](const auto& member) {
    return member.second->stage == Stage::waiting || member.second->stage == Stage::bound;
  };
  set.has_started =
      has_any_bound &&
      (set.has_started || (missing.empty() && std::ranges::all_of(set.members, is_settled)));
  if (set.has_started || total_of(sizes) <= 1) {
    for (TrackedPod* pod : waiting) queue_singly(*pod, &set);
    return;
  }

  hold_back("starts with other members first");
  std::vector<TrackedPod*> chosen;
  for (TrackedPod* pod : waiting)
    if (obstacle_to(*pod).empty() && missing[pod->terms.gang->role]-- > 0) chosen.push_back(pod);
  // The members that are missing beside bound ones may have ended before this scheduler began.
  if (const std::int64_t lacking = total_of(missing);
      lacking > 0 && (!has_any_bound || chosen.empty()))
    return hold_back(fmt::format("lacks {} of the pods that must start together", lacking));
  if (!chosen.empty()) submit(chosen, &set, has_any_placed);
}

// A gang that is half bound holds room for nothing, so it goes before all others.
void Backlog::submit(std::span<TrackedPod* const> pods, const PodSet* set, bool is_half_bound) try {
  constexpr double all_priorities = 0x1p32;
  const JobId job = pods.front()->job;
  const auto gang = std::make_shared<Gang>(site_, pods, set);
  site_.scheduler.handle(
      epoch,
      event::Submit{.job = job,
                    .request = gang->outline(),
                    .estimate = gang->estimate(),
                    .key = -double(gang->priority()) - (is_half_bound ? all_priorities : 0),
                    .owner = {pods.front()->name_space},
                    .not_before = std::ranges::max(pods, {}, &TrackedPod::not_before)->not_before,
                    .composer = gang});
  entries_[job] = {gang};
  for (TrackedPod* pod : pods) {
    pod->queued_as = job;
    pod->obstacle.clear();
  }
} catch (const InputError& error) {
  for (TrackedPod* pod : pods)
    pod->obstacle = fmt::format("It cannot be scheduled: {}.", cause_of(error));
}

void Backlog::note_reserved(JobId job, Time start) {
  if (const auto known = entries_.find(job); known != entries_.end())
    known->second.reserved = start;
}

void Backlog::note_rejected(JobId job, const std::string& cause) {
  const std::shared_ptr<Gang> gang = take(job);
  for (TrackedPod* pod : gang->members()) {
    // A search that has passed its limit may be shorter once the cluster has changed.
    pod->setback = fmt::format("It cannot be scheduled: {}.", cause);
    pod->not_before = site_.scheduler.cluster().now() + std::chrono::minutes{5};
    note_changed(*pod);
  }
}

void Backlog::hold_room(TrackedPod& pod, Stage stage) {
  remove(pod);
  pod.stage = stage;
  ++pod.turn;
  pod.end = planned_end(pod, site_.scheduler.cluster().now());
  add(pod);
}

// Pods end one by one, so each member of a gang becomes a job of its own.
std::vector<TrackedPod*> Backlog::start(JobId job) {
  const std::shared_ptr<Gang> gang = take(job);
  const bool is_one_pod = gang->members().size() == 1;
  if (!is_one_pod) site_.scheduler.handle(epoch, event::Ended{job});
  for (TrackedPod* pod : gang->members()) {
    hold_room(*pod, Stage::starting);
    if (!is_one_pod) site_.inventory.book(*pod);
  }
  return {gang->members().begin(), gang->members().end()};
}

// Its nodes are overfull until the victims are gone, so nobody else gets what those free.
std::vector<TrackedPod*> Backlog::nominate(JobId job, std::span<const SlotContents> slots) {
  const std::shared_ptr<Gang> gang = entry(job).gang;
  withdraw(job);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    TrackedPod& pod = *gang->members()[i];
    site_.world.place(pod, site_.inventory.node_of(slots[i]));
    hold_room(pod, Stage::nominated);
    site_.inventory.book(pod);
    pod.obstacle = "It waits for pods that are being evicted, or are ending, to make room.";
  }
  return {gang->members().begin(), gang->members().end()};
}

void Backlog::start_nominated(TrackedPod& pod) {
  hold_room(pod, Stage::starting);
  site_.inventory.note_end(pod);
}

void Backlog::put_back(TrackedPod& pod, std::string cause) {
  constexpr int most_doublings = 6;
  remove(pod);
  site_.inventory.unbook(pod);
  site_.world.unplace(pod);
  pod.stage = Stage::waiting;
  pod.end = horizon;
  if (!(pod.setback = std::move(cause)).empty())
    pod.not_before =
        site_.scheduler.cluster().now() + Duration{1 << std::min(pod.setbacks++, most_doublings)};
  add(pod);
}

bool Backlog::has_bound_siblings(const TrackedPod& pod) const {
  return is_member(pod) &&
         std::ranges::any_of(sets_.at(pod.terms.gang->key).members, [](const auto& member) {
           return member.second->stage == Stage::bound && !member.second->deleted;
         });
}

}  // namespace canopy::kube
