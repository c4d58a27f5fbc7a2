#include "utils/kube/objects/pod.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "resource/text/duration.hpp"

namespace canopy::kube {
namespace {

void add_ports(const Value& container, std::vector<HostPort>& ports) {
  for (const Value& port : items_at(container, "ports")) {
    const std::string_view protocol = text_at(port, "protocol"), address = text_at(port, "hostIP");
    if (const std::int64_t number = integer_of(field(port, "hostPort")); number > 0)
      ports.push_back({number, std::string(protocol.empty() ? "TCP" : protocol),
                       std::string(address == "0.0.0.0" || address == "::" ? "" : address)});
  }
}

Footprint read_footprint(const Value& object, const Pod& pod) {
  const Value& spec = field(object, "spec");
  Footprint footprint{.labels = labels_of(field(object, "metadata", "labels")),
                      .requests = read_requests(object),
                      .anti_affinity = read_required_terms(
                          field(spec, "affinity", "podAntiAffinity"), pod.name_space)};
  for (const Value& container : items_at(spec, "containers")) add_ports(container, footprint.ports);
  for (const Value& container : items_at(spec, "initContainers"))
    if (text_at(container, "restartPolicy") == "Always") add_ports(container, footprint.ports);
  for (const Value& volume : items_at(spec, "volumes")) {
    const std::string_view claim = text_at(volume, "persistentVolumeClaim", "claimName");
    const ClaimUse use =
        claim.empty() ? ClaimUse{fmt::format("{}-{}", pod.key(), text_at(volume, "name")), true}
                      : ClaimUse{key_of(pod.name_space, claim), false};
    if ((!claim.empty() || !field(volume, "ephemeral").is_null()) &&
        std::ranges::count(footprint.claims, use) == 0)
      footprint.claims.push_back(use);
  }
  return footprint;
}

bool is_a_service(const Value& object) {
  return std::ranges::any_of(
      items_at(object, "metadata", "ownerReferences"), [](const Value& owner) {
        const std::string_view kind = text_at(owner, "kind");
        return kind == "ReplicaSet" || kind == "StatefulSet" || kind == "DaemonSet" ||
               kind == "ReplicationController" || kind == "Node";
      });
}

// The grace period comes on top of a deadline.
std::optional<Duration> read_estimate(const Value& object) {
  const auto seconds = [](const Value& value) {
    return std::clamp(Duration{integer_of(value)}, Duration{0}, horizon - epoch);
  };
  std::optional<Duration> estimate;
  const auto limit_to = [&](Duration most) {
    estimate = std::min(estimate.value_or(horizon - epoch), most);
  };
  const Value &spec = field(object, "spec"), &metadata = field(object, "metadata");
  for (const Value* deadline : {&field(spec, "activeDeadlineSeconds"),
                                &field(metadata, "labels", "kueue.x-k8s.io/max-exec-time-seconds")})
    if (!deadline->is_null())
      limit_to(seconds(*deadline) + seconds(field(spec, "terminationGracePeriodSeconds")));
  if (const Value& given = field(metadata, "annotations", "canopy/estimate"); !given.is_null())
    try {
      limit_to(parse_duration(given.text()));
    } catch (const InputError& error) {
      throw InputError("the annotation canopy/estimate: " + cause_of(error));
    }
  if (!estimate && is_a_service(object)) limit_to(horizon - epoch);
  return estimate;
}

// To bind such a pod would be to break a rule that is not checked here.
void refuse_unsupported(const Value& object) {
  const Value& spec = field(object, "spec");
  if (!items_at(spec, "resourceClaims").empty())
    throw InputError("resourceClaims are not supported; ask for devices as extended resources");
  if (!field(spec, "workloadRef").is_null())
    throw InputError("workloadRef is not supported; name a PodGroup");
  if (!field(object, "metadata", "annotations", "kueue.x-k8s.io/podset-slice-required-topology")
           .is_null())
    throw InputError("a required topology for slices of a gang is not supported");
  for (const Value& volume : items_at(spec, "volumes"))
    for (const char* kind :
         {"awsElasticBlockStore", "azureDisk", "cinder", "gcePersistentDisk", "iscsi", "rbd"})
      if (!field(volume, kind).is_null())
        throw InputError(fmt::format("an inline {} volume is not supported; use a claim", kind));
}

}  // namespace

std::size_t hash_value(const Footprint& footprint) {
  std::size_t hash = 0;
  const auto add = [&](const auto&... values) { (boost::hash_combine(hash, values), ...); };
  for (const auto& [key, value] : footprint.labels) add(key, value);
  for (const auto& [name, amount] : footprint.requests) add(name, amount);
  for (const HostPort& port : footprint.ports) add(port.number, port.protocol, port.address);
  for (const ClaimUse& claim : footprint.claims) add(claim.key);
  for (const PodTerm& term : footprint.anti_affinity) add(term.signature);
  return hash;
}

// Many pods have labels of their own, so a whole signature would cost more than sharing saves.
std::shared_ptr<const Footprint> PodReader::shared(Footprint footprint) {
  auto known =
      footprints_.get(fmt::format("{:x}", hash_value(footprint)), [&] { return footprint; });
  return *known == footprint ? known : std::make_shared<const Footprint>(std::move(footprint));
}

Pod PodReader::read(const Value& object) {
  const Value &metadata = field(object, "metadata"), &spec = field(object, "spec"),
              &status = field(object, "status");
  const std::string_view phase = text_at(status, "phase");
  Pod pod{.uid = std::string(text_at(metadata, "uid")),
          .name_space = std::string(text_at(metadata, "namespace")),
          .name = std::string(text_at(metadata, "name")),
          .version = std::string(text_at(metadata, "resourceVersion")),
          .node = std::string(text_at(spec, "nodeName")),
          .nominated_node = std::string(text_at(status, "nominatedNodeName")),
          .is_ours = text_at(spec, "schedulerName") == scheduler_name_,
          .is_finished = phase == "Succeeded" || phase == "Failed"};
  for (const Value& condition : items_at(status, "conditions"))
    if (text_at(condition, "type") == "PodScheduled") pod.reason = text_at(condition, "message");

  try {
    pod.footprint = shared(read_footprint(object, pod));
  } catch (const InputError& error) {
    // Nobody knows what it takes, so its node is full.
    pod.footprint = shared({.requests = {{"pods", more_than_any_node}}});
    pod.terms.fault = cause_of(error);
  }
  try {
    read_terms(object, pod);
  } catch (const InputError& error) {
    pod.terms.fault = cause_of(error);
  }
  return pod;
}

// What matters of a pod that runs comes first, since a fault ends the reading.
void PodReader::read_terms(const Value& object, Pod& pod) {
  static const auto no_rules = std::make_shared<const PodRules>();
  const Value &metadata = field(object, "metadata"), &spec = field(object, "spec");
  const bool is_to_be_placed = pod.is_ours && pod.node.empty() &&
                               field(metadata, "deletionTimestamp").is_null() &&
                               items_at(spec, "schedulingGates").empty();
  Terms& terms = pod.terms;
  if (is_to_be_placed) terms.rules = no_rules;
  terms.priority =
      std::clamp<std::int64_t>(integer_of(field(spec, "priority")), INT32_MIN, INT32_MAX);
  terms.may_preempt = text_at(spec, "preemptionPolicy") != "Never";
  pod.created = time_of(field(metadata, "creationTimestamp")).value_or(epoch);
  pod.deleted = time_of(field(metadata, "deletionTimestamp"));
  pod.started = time_of(field(object, "status", "startTime"));
  terms.topology = read_topology_wish(object);
  if (const auto mark = read_gang_mark(object))
    terms.gang = gangs_.get(mark->signature(), [&] { return *mark; });
  terms.estimate = read_estimate(object);
  if (!is_to_be_placed) return;
  terms.rules = rules_.get(signature_of_rules(spec, pod.name_space),
                           [&] { return read_pod_rules(spec, pod.name_space); });
  refuse_unsupported(object);
}

}  // namespace canopy::kube
