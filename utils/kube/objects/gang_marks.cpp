#include "utils/kube/objects/gang_marks.hpp"

#include "resource/text/json_writer.hpp"

namespace canopy::kube {
namespace {

constexpr std::string_view coscheduling = "scheduling.x-k8s.io", volcano = "scheduling.volcano.sh",
                           kai = "scheduling.run.ai", upstream = "scheduling.k8s.io";

struct Place {
  std::string_view section, key;  // in the pod's metadata

  const Value& in(const Value& pod) const { return field(pod, "metadata", section, key); }
};

struct Convention {
  std::string_view api_group;
  Place name;
  std::optional<Place> size{};  // if the pod gives it, no PodGroup is needed
  bool has_pod_groups = true;
};

constexpr Convention conventions[] = {
    {coscheduling,
     {"labels", "scheduling.x-k8s.io/pod-group"},
     Place{"labels", "fluence.group-size"}},
    {"pod-group.scheduling.sigs.k8s.io",
     {"labels", "pod-group.scheduling.sigs.k8s.io/name"},
     Place{"labels", "pod-group.scheduling.sigs.k8s.io/min-available"},
     false},
    {"kueue.x-k8s.io",
     {"labels", "kueue.x-k8s.io/pod-group-name"},
     Place{"annotations", "kueue.x-k8s.io/pod-group-total-count"},
     false},
    {volcano, {"annotations", "scheduling.k8s.io/group-name"}},
    {volcano, {"annotations", "scheduling.volcano.sh/group-name"}},
    {kai, {"annotations", "pod-group-name"}},
};

constexpr std::int64_t largest_gang = INT32_MAX;

GangSizes read_task_groups(const Value& annotation) {
  const std::string text(annotation.text());
  const Document document = read_json({annotation.key(), text});
  GangSizes sizes;
  for (const Value& group : document.root().items())
    sizes[std::string(group.required("name").text())] =
        group.required("minMember").integer(0, largest_gang);
  return sizes;
}

TopologyWish wish_for(std::string_view required_key, std::string_view preferred_key) {
  return {std::string(required_key.empty() ? preferred_key : required_key), !required_key.empty()};
}

}  // namespace

TopologyWish read_topology_wish(const Value& pod) {
  const Value& annotations = field(pod, "metadata", "annotations");
  const auto either = [&](std::string_view one, std::string_view other) {
    return text_at(annotations, text_at(annotations, one).empty() ? other : one);
  };
  return wish_for(either("kueue.x-k8s.io/podset-required-topology",
                         "kai.scheduler/topology-required-placement"),
                  either("kueue.x-k8s.io/podset-preferred-topology",
                         "kai.scheduler/topology-preferred-placement"));
}

std::string GangMark::signature() const {
  std::string text = json_string(key) + json_string(role) + (sizes ? ':' : '-');
  for (const auto& [each, size] : sizes.value_or(GangSizes()))
    text += json_string(each) + std::to_string(size);
  return text;
}

std::optional<GangMark> read_gang_mark(const Value& pod) {
  const auto mark = [&](std::string_view api_group, std::string_view name) {
    return GangMark{gang_key(api_group, key_of(text_at(pod, "metadata", "namespace"), name)),
                    std::string(name)};
  };
  if (const auto name = text_at(pod, "spec", "schedulingGroup", "podGroupName"); !name.empty())
    return mark(upstream, name);
  for (const Convention& convention : conventions) {
    const std::string_view name = text_of(convention.name.in(pod));
    if (name.empty()) continue;
    GangMark found = mark(convention.api_group, name);
    if (convention.size && !convention.size->in(pod).is_null())
      found.sizes = {{"", convention.size->in(pod).integer(0, largest_gang)}};
    else if (!convention.has_pod_groups)
      throw InputError("the size of its gang is missing: " + std::string(convention.size->key));
    return found;
  }
  const Value& annotations = field(pod, "metadata", "annotations");
  const std::string_view application = text_at(pod, "metadata", "labels", "applicationId");
  const std::string_view role = text_at(annotations, "yunikorn.apache.org/task-group-name");
  const Value& groups = field(annotations, "yunikorn.apache.org/task-groups");
  if (application.empty() || (role.empty() && groups.is_null())) return std::nullopt;
  GangMark found = mark("yunikorn.apache.org", application);
  found.role = role;
  found.sizes = groups.is_null() ? GangSizes() : read_task_groups(groups);
  return found;
}

PodGroup read_pod_group(const Value& object) try {
  const Value& spec = field(object, "spec");
  const Value& policy = field(spec, "schedulingPolicy");
  const Value& size =
      policy.is_null() ? field(spec, "minMember") : field(policy, "gang", "minCount");
  PodGroup group{size.is_null() ? 1 : size.integer(0, largest_gang),
                 wish_for(text_at(spec, "topologyConstraint", "requiredTopologyLevel"),
                          text_at(spec, "topologyConstraint", "preferredTopologyLevel"))};
  if (const auto keys = items_at(spec, "schedulingConstraints", "topology"); !keys.empty())
    group.topology = wish_for(text_at(keys.front(), "key"), "");
  if (const Value& network = field(spec, "networkTopology");
      !network.is_null() && text_at(network, "mode") != "soft")
    group.fault = "a hard networkTopology is not supported";
  return group;
} catch (const InputError& error) {
  return {.fault = cause_of(error)};
}

std::span<const PodGroupApi> pod_group_apis() {
  static const PodGroupApi apis[] = {{coscheduling, {"v1alpha1"}},
                                     {volcano, {"v1beta1"}},
                                     {kai, {"v2alpha2"}},
                                     {upstream, {"v1", "v1beta1", "v1alpha3", "v1alpha2"}}};
  return apis;
}

std::string gang_key(std::string_view api_group, std::string_view object) {
  return key_of(api_group, object);
}

}  // namespace canopy::kube
