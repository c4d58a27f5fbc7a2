#include "utils/kube/binder.hpp"

#include <fmt/core.h>

#include "utils/kube/api/log.hpp"

namespace canopy::kube {

using namespace std::chrono_literals;

void Binder::start(std::span<TrackedPod* const> members) {
  const auto gang = std::make_shared<Start>();
  for (const TrackedPod* pod : members) gang->members.emplace_back(*pod);
  if (std::ranges::all_of(members,
                          [&](const TrackedPod* pod) { return has_all_claims_bound(*pod); })) {
    for (std::size_t i = 0; i < members.size(); ++i) bind(gang, i);
    return;
  }
  provisioning_.emplace_back(gang)->deadline = Clock::now() + 10min;
  std::set<std::string> requested;
  for (const TrackedPod* pod : members) request_volumes(gang, *pod, requested);
}

bool Binder::has_all_claims_bound(const TrackedPod& pod) const {
  return std::ranges::all_of(pod.footprint->claims, [&](const ClaimUse& use) {
    const VolumeClaim* const claim = find_in(host_.world.storage.claims, use.key);
    return claim && claim->is_bound;
  });
}

// The volume controller binds a claim to the volume that names it, and a provisioner makes one for
// a claim that names a node.
void Binder::request_volumes(const SharedStart& gang, const TrackedPod& pod,
                             std::set<std::string>& requested) {
  for (const ClaimUse& use : pod.footprint->claims) {
    if (!requested.insert(use.key).second) continue;
    const auto prepare = [this, ticket = PodTicket(pod),
                          key = use.key]() -> std::optional<ApiRequest> {
      const Storage& storage = host_.world.storage;
      const TrackedPod* const user = ticket.in(host_.pods);
      const VolumeClaim* const claim = find_in(storage.claims, key);
      if (!user || !claim || claim->is_bound || !claim->selected_node.empty()) return std::nullopt;
      const Volume* const volume = storage.volume(storage.use_of(key)->volume);
      if (!volume) return selection_of(host_.world.nodes.name(user->place), key, *claim);
      return volume->claim.empty() ? std::optional(assignment_of(*volume, key, *claim))
                                   : std::nullopt;
    };
    host_.outbox.post(Urgency::binding,
                      {prepare, [gang, key = use.key](const ApiResponse& response) {
                         if (!response.is_success() && !response.describe().empty())
                           gang->failure = fmt::format("The claim {} could not be bound: {}.", key,
                                                       response.describe());
                       }});
  }
}

void Binder::note_unselected(const std::string& claim) {
  for (const auto& gang : provisioning_)
    for (const PodTicket& ticket : gang->members) {
      TrackedPod* const pod = ticket.in(host_.pods);
      if (!pod || std::ranges::count(pod->footprint->claims, claim, &ClaimUse::key) == 0) continue;
      pod->avoided_node = pod->place;
      gang->failure = fmt::format("No volume could be made for the claim {} on {}.", claim,
                                  host_.world.nodes.name(pod->place));
    }
}

void Binder::tick() {
  if (Clock::now() < next_look_) return;
  next_look_ = Clock::now() + 500ms;
  provisioning_.remove_if([&](const auto& gang) { return finish(gang); });
}

// Returns whether the gang waits no more.
bool Binder::finish(const SharedStart& gang) {
  bool is_ready = true;
  for (const PodTicket& ticket : gang->members) {
    const TrackedPod* const pod = ticket.in(host_.pods);
    is_ready = is_ready && pod && has_all_claims_bound(*pod);
    // While a claim is being bound, it names its volume before it says that it is bound.
    if (!pod ||
        ((is_ready || !host_.world.nodes.node(pod->place)) && !objection_to_place(*pod).empty()))
      gang->failure = "The cluster has changed while its volumes were made ready.";
  }
  if (!is_ready && Clock::now() > gang->deadline)
    gang->failure = "Its claims were not bound within 10 minutes.";
  if (!is_ready && gang->failure.empty()) return false;
  for (std::size_t i = 0; i < gang->members.size(); ++i) {
    if (gang->failure.empty())
      bind(gang, i);
    else if (TrackedPod* pod = gang->members[i].in(host_.pods))
      host_.backlog.put_back(*pod, gang->failure);
  }
  return true;
}

// A binding may wait for seconds, while nodes change and other schedulers go on.
std::string_view Binder::objection_to_place(const TrackedPod& pod) const {
  const Node* const node = host_.world.nodes.node(pod.place);
  if (!node) return "are gone";
  if (host_.inventory.is_overfull(pod.place)) return "are overfull";
  for (const auto& [resource, amount] : pod.footprint->requests)
    if (!node->allocatable.contains(resource)) return "lack a resource that it needs";
  if (const auto objection = objection_by(pod.terms.rules->nodes, *node); !objection.empty())
    return objection;
  return Eligibility(host_.world, pod).conflict_on(pod.place);
}

// Until the first member is bound, the whole gang can still be called off.
bool Binder::may_bind(const Start& gang, const TrackedPod& pod) const {
  if (gang.has_bound_any || host_.backlog.has_bound_siblings(pod))
    return objection_to_place(pod).empty();
  return std::ranges::all_of(gang.members, [&](const PodTicket& ticket) {
    const TrackedPod* const member = ticket.in(host_.pods);
    return member && objection_to_place(*member).empty();
  });
}

void Binder::bind(const SharedStart& gang, std::size_t member, Delay delay) {
  const auto prepare = [this, gang, member]() -> std::optional<ApiRequest> {
    const TrackedPod* const pod = gang->members[member].in(host_.pods);
    if (!pod || !may_bind(*gang, *pod)) return std::nullopt;
    return binding_of(*pod, host_.world.nodes.name(pod->place));
  };
  // The watch may show the pod bound before the reply comes.
  const auto finish = [this, gang, member](const ApiResponse& response) {
    if (!response.is_success())
      return find_out(
          gang, member,
          response.describe().empty() ? "the cluster has changed" : response.describe());
    gang->has_bound_any = true;
    ++host_.tallies.bindings;
    if (const TrackedPod* pod = find_in(host_.pods, gang->members[member].uid);
        pod && pod->place != no_node)
      host_.events.record(
          *pod, EventRecorder::Type::normal, "Scheduled",
          fmt::format("Assigned {} to {}", pod->key(), host_.world.nodes.name(pod->place)));
  };
  host_.outbox.post(Urgency::binding, {prepare, finish}, delay);
}

// A failed try may have bound the pod. If it is bound or gone, the watch will say so.
void Binder::find_out(const SharedStart& gang, std::size_t member, const std::string& cause,
                      Delay delay) {
  const auto prepare = [this, gang, member] {
    const TrackedPod* const pod = gang->members[member].in(host_.pods);
    return pod ? std::optional(reading_of(*pod)) : std::nullopt;
  };
  const auto finish = [this, gang, member, cause](const ApiResponse& response) {
    if (!gang->members[member].in(host_.pods)) return;
    try {
      if (!response.is_success()) throw InputError(response.describe());
      if (text_at(read_json({object_source, response.body}).root(), "spec", "nodeName").empty())
        retry(gang, member, cause);
    } catch (const InputError&) {
      find_out(gang, member, cause, 2s);
    }
  };
  host_.outbox.post(Urgency::binding, {prepare, finish}, delay);
}

// Nothing unbinds a pod, so a member keeps its room for as long as others of its gang are bound.
void Binder::retry(const SharedStart& gang, std::size_t member, const std::string& cause) {
  TrackedPod& pod = *gang->members[member].in(host_.pods);
  if (gang->called_off.erase(member) == 0) ++host_.tallies.failed_bindings;
  const std::string text =
      fmt::format("It could not be bound to {}: {}.", host_.world.nodes.name(pod.place), cause);
  if (std::exchange(pod.setback, text) != text) {
    log(fmt::format("{}: {}", pod.key(), text));
    host_.events.record(pod, EventRecorder::Type::warning, "FailedScheduling", text);
  }
  if (!may_bind(*gang, pod)) return call_off(gang, member, cause);
  if (!pod.terms.gang) return host_.backlog.put_back(pod, text);
  if (pod.setbacks == 0 || gang->has_bound_any || host_.backlog.has_bound_siblings(pod))
    return bind(gang, member, backoff(3 + pod.setbacks++, 10s));
  gang->failure = text;
  call_off(gang, member, cause);
}

// A member that went back alone would count on the room that the others still hold, and be bound
// without them. So all go back together, unless one of them turns out to be bound.
void Binder::call_off(const SharedStart& gang, std::size_t member, const std::string& cause) {
  gang->called_off.insert(member);
  const auto holds_room = [&](const PodTicket& ticket) { return ticket.in(host_.pods) != nullptr; };
  std::erase_if(gang->called_off,
                [&](std::size_t each) { return !holds_room(gang->members[each]); });
  if (!gang->has_bound_any &&
      std::ranges::count_if(gang->members, holds_room) > std::ssize(gang->called_off))
    return find_out(gang, member, cause, 2s);
  for (const std::size_t each : std::exchange(gang->called_off, {}))
    host_.backlog.put_back(*gang->members[each].in(host_.pods), gang->failure);
}

}  // namespace canopy::kube
