#include "utils/kube/host.hpp"

#include <fmt/core.h>

#include "utils/kube/api/log.hpp"

namespace canopy::kube {
namespace {

using Stage = TrackedPod::Stage;

// An object that cannot be read counts as gone.
template <class Object, class Read>
void keep_in(std::unordered_map<std::string, Object>& table, const std::string& key,
             const Value* object, Read read) {
  table.erase(key);
  if (object) table.emplace(key, read(*object));
}

// Where the server says that a pod holds room. We know our own nominations better than it does.
const std::string& node_shown_for(const Pod& pod) {
  return pod.node.empty() && !pod.is_ours && !pod.deleted ? pod.nominated_node : pod.node;
}

}  // namespace

Host::Host(const Options& options, Outbox& outbox, Tallies& tallies)
    : reader_(options.scheduler_name),
      scheduler_(Cluster(empty_machine(), options.cluster), options.scheduler),
      events_(outbox, options.scheduler_name),
      context_{
          {world_, inventory_, scheduler_, choices_}, pods_, backlog_, outbox, events_, tallies} {
  scheduler_.pass(time_now());
}

std::vector<Informer::Subject> Host::subjects() {
  const auto storage_in = [this](auto& table, auto read) {
    return [this, &table, read](const std::string& key, const Value* object) {
      note_storage_changed();
      keep_in(table, key, object, read);
    };
  };
  Storage& storage = world_.storage;
  std::vector<Informer::Subject> subjects{
      {{"/api/v1/nodes"}, std::bind_front(&Host::note_node, this)},
      {.paths = {"/api/v1/pods"},
       .note = std::bind_front(&Host::note_pod, this),
       .query =
           "fieldSelector=" + url_escaped("status.phase!=Succeeded,status.phase!=Failed") + '&',
       .is_keyed_by_uid = true},
      {{"/api/v1/namespaces"},
       [this](const std::string& name, const Value* object) {
         must_reconsider_ |= world_.neighbours.set_namespace(
             name, object ? std::optional(labels_of(field(*object, "metadata", "labels")))
                          : std::nullopt);
       }},
      {{"/api/v1/persistentvolumeclaims"}, std::bind_front(&Host::note_claim, this)},
      {{"/api/v1/persistentvolumes"}, std::bind_front(&Host::note_volume, this)},
      {{"/apis/storage.k8s.io/v1/storageclasses"}, storage_in(storage.classes, read_storage_class)},
      {{"/apis/storage.k8s.io/v1/csinodes"}, storage_in(storage.attach_limits, read_attach_limits)},
      {{"/apis/policy/v1/poddisruptionbudgets"},
       [this](const std::string& key, const Value* object) {
         keep_in(world_.budgets, key, object, read_budget);
       }}};
  for (const PodGroupApi& api : pod_group_apis()) {
    Informer::Subject& subject = subjects.emplace_back(Informer::Subject{.is_optional = true});
    for (const std::string_view version : api.versions)
      subject.paths.push_back(fmt::format("/apis/{}/{}/podgroups", api.group, version));
    subject.note = [this, &api](const std::string& key, const Value* object) {
      backlog_.set_pod_group(gang_key(api.group, key),
                             object ? std::optional(read_pod_group(*object)) : std::nullopt);
    };
  }
  return subjects;
}

void Host::note_node(const std::string& name, const Value* object) try {
  inventory_.set_node(name, object ? std::optional(read_node(*object)) : std::nullopt);
  node_faults_.erase(name);
} catch (const InputError& error) {
  inventory_.set_node(name, std::nullopt);
  const std::string text = fmt::format("The node {} gets no pods: {}.", name, cause_of(error));
  if (std::exchange(node_faults_[name], text) == text) return;
  log(text);
  events_.record(
      EventRecorder::Subject{"Node", "", name, std::string(text_at(*object, "metadata", "uid"))},
      EventRecorder::Type::warning, "Unusable", text);
}

void Host::note_pod(const std::string& uid, const Value* object) {
  std::optional<Pod> fresh;
  if (object) fresh = reader_.read(*object);
  const auto known = pods_.find(uid);
  if (!fresh || fresh->is_finished || (!fresh->terms.rules && node_shown_for(*fresh).empty())) {
    if (known != pods_.end()) forget(known->second);
    return;
  }
  if (known != pods_.end()) return update(known->second, std::move(*fresh));

  // The scheduler breaks ties by id, so that is the age in seconds and then the order of arrival.
  constexpr int arrival_bits = 31;
  TrackedPod& pod = pods_[uid];
  pod.footprint = std::make_shared<const Footprint>();
  pod.job = JobId{seconds_of(fresh->created) << arrival_bits |
                  (arrivals_++ & ((1U << arrival_bits) - 1))};
  update(pod, std::move(*fresh));
}

void Host::update(TrackedPod& pod, Pod fresh) {
  const std::string& shown = node_shown_for(fresh);
  const NodeNumber place = shown.empty() ? pod.place : world_.nodes.number_of(shown);
  const Stage stage = shown.empty()        ? pod.stage
                      : fresh.node.empty() ? Stage::nominated
                                           : Stage::bound;
  const bool has_moved =
      place != pod.place || *fresh.footprint != *pod.footprint || fresh.deleted != pod.deleted;
  const bool keeps_its_room =
      place == pod.place && fresh.footprint->requests == pod.footprint->requests;
  const bool keeps_its_end = pod.place != no_node && fresh.started == pod.started &&
                             fresh.deleted == pod.deleted &&
                             fresh.terms.estimate == pod.terms.estimate;
  const bool has_changed = has_moved || stage != pod.stage || fresh.terms != pod.terms;
  if (has_changed) {
    has_moved || pod.stage == Stage::nominated ? note_moved(pod) : note_changed();
    backlog_.remove(pod);
    if (!keeps_its_room && pod.place != no_node) inventory_.unbook(pod);
    world_.unplace(pod);
  }
  static_cast<Pod&>(pod) = std::move(fresh);
  pod.stage = stage;
  if (place != no_node && !keeps_its_end) pod.end = planned_end(pod, time_now());
  if (has_changed) {
    if (place != no_node) world_.place(pod, place);
    backlog_.add(pod);
  }
  if (place == no_node) return;
  if (!keeps_its_room)
    inventory_.book(pod);
  else if (!keeps_its_end)
    inventory_.note_end(pod);
}

void Host::forget(TrackedPod& pod) {
  note_moved(pod);
  backlog_.remove(pod);
  if (pod.place != no_node) inventory_.unbook(pod);
  world_.unplace(pod);
  pods_.erase(pods_.find(pod.uid));
}

// The scheduler hears of room that is freed, but not of what else a pod means to others.
void Host::note_moved(const TrackedPod& pod) {
  must_reconsider_ |=
      backlog_.watches_others() ||
      (pod.place != no_node && (!pod.footprint->anti_affinity.empty() || pod.terms.gang) &&
       !backlog_.line().empty());
  note_changed();
}

void Host::note_claim(const std::string& key, const Value* object) {
  auto& claims = world_.storage.claims;
  const bool was_selected = claims.contains(key) && !claims.at(key).selected_node.empty();
  note_storage_changed();
  keep_in(claims, key, object, read_claim);
  if (was_selected && (!object || claims.at(key).selected_node.empty()))
    binder_.note_unselected(key);
}

void Host::note_volume(const std::string& name, const Value* object) {
  note_storage_changed();
  world_.storage.remove_volume(name);
  if (object) world_.storage.add_volume(read_volume(*object));
}

void Host::note_storage_changed() {
  backlog_.note_storage_changed();
  binder_.note_storage_changed();
}

void Host::note_changed() {
  preemptor_.note_changed();
  reasons_.note_changed();
}

void Host::catch_up() {
  if (!inventory_.is_outdated()) return;
  backlog_.withdraw_all();
  choices_.forget();
  inventory_.catch_up();
}

bool Host::schedule() {
  using namespace std::chrono_literals;
  constexpr Budget budget{.searches = 256};
  binder_.tick();
  // Decisions that ran far ahead of the server would only grow stale while they wait.
  if (context_.outbox.load(Urgency::binding) > budget.searches) return false;
  if (preemptor_.end_nominations()) must_reconsider_ |= backlog_.watches_others();
  catch_up();
  if (backlog_.catch_up()) note_changed();
  if (must_reconsider_ && Clock::now() >= next_reconsideration_) {
    scheduler_.handle(epoch, event::Reconsider{});
    must_reconsider_ = false;
    next_reconsideration_ = Clock::now() + 200ms;
  }
  const auto has_work = [&] { return scheduler_.next_wakeup() <= scheduler_.cluster().now(); };
  if (const Time now = time_now(); has_work() || now > scheduler_.cluster().now())
    for (const Decision& decision : scheduler_.pass(now, budget)) carry_out(decision);

  context_.tallies.nodes = world_.nodes.node_count();
  context_.tallies.waiting_pods = backlog_.line().size();
  if (has_work() || preemptor_.tick()) return true;
  reasons_.tick();
  return false;
}

void Host::carry_out(const Decision& decision) {
  note_changed();
  if (const auto* start = std::get_if<decision::Start>(&decision)) {
    binder_.start(backlog_.start(start->job));
    must_reconsider_ |= backlog_.watches_others();
  } else if (const auto* reserve = std::get_if<decision::Reserve>(&decision)) {
    backlog_.note_reserved(reserve->job, reserve->start);
  } else if (const auto* reject = std::get_if<decision::Reject>(&decision)) {
    backlog_.note_rejected(reject->job, reject->cause);
  }
}

}  // namespace canopy::kube
