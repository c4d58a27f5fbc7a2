#include "utils/kube/objects/storage.hpp"

#include <algorithm>

namespace canopy::kube {
namespace {

StorageTerms read_storage_terms(const Value& object, const Value& size) {
  const Value& spec = field(object, "spec");
  const Value& old_class =
      field(object, "metadata", "annotations", "volume.beta.kubernetes.io/storage-class");
  const std::string_view mode = text_at(spec, "volumeMode");
  return {std::string(text_of(old_class.is_null() ? field(spec, "storageClassName") : old_class)),
          std::string(mode.empty() ? "Filesystem" : mode), texts_of(field(spec, "accessModes")),
          size.is_null() ? 0 : parse_quantity(size.text(), 0, Round::up)};
}

// A volume in several zones has them in one label, with __ between.
bool lists_zone(const std::string& zones, const std::string& zone) {
  return ("__" + zones + "__").find("__" + zone + "__") != std::string::npos;
}

}  // namespace

VolumeClaim read_claim(const Value& object) {
  const Value &metadata = field(object, "metadata"), &spec = field(object, "spec");
  const Value& annotations = field(metadata, "annotations");
  VolumeClaim claim{
      .uid = std::string(text_at(metadata, "uid")),
      .version = std::string(text_at(metadata, "resourceVersion")),
      .wanted = read_storage_terms(object, field(spec, "resources", "requests", "storage")),
      .volume = std::string(text_at(spec, "volumeName")),
      .selected_node = std::string(text_at(annotations, "volume.kubernetes.io/selected-node")),
      .is_deleted = !field(metadata, "deletionTimestamp").is_null()};
  claim.is_bound =
      !claim.volume.empty() && !field(annotations, "pv.kubernetes.io/bind-completed").is_null();
  if (const Value& selector = field(spec, "selector"); !selector.is_null())
    claim.selector = Selector::of_labels(selector);
  for (const Value& owner : items_at(metadata, "ownerReferences"))
    claim.owners.emplace_back(text_at(owner, "uid"));
  return claim;
}

// A cluster whose nodes have no zones has just one.
bool Volume::reaches(const Node& node) const {
  constexpr std::string_view keys[][2] = {
      {"topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"},
      {"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"}};
  bool has_zones = false, is_in_zone = true;
  for (const auto& [key, old_key] : keys) {
    const std::string* const own = node.domain(key) ? node.domain(key) : node.domain(old_key);
    has_zones |= own != nullptr;
    for (const std::string_view each : {key, old_key})
      if (const auto label = labels.find(each); label != labels.end())
        is_in_zone &= own && lists_zone(label->second, *own);
  }
  return (is_in_zone || !has_zones) && affinity.match(node.labels, node.name);
}

bool Volume::suits(const VolumeClaim& claim) const {
  const StorageTerms& wanted = claim.wanted;
  return offered.storage_class == wanted.storage_class &&
         offered.volume_mode == wanted.volume_mode && offered.bytes >= wanted.bytes &&
         claim.selector.matches(labels) &&
         std::ranges::all_of(wanted.access_modes,
                             [&](const std::string& mode) { return offered.has_mode(mode); });
}

Volume read_volume(const Value& object) {
  const Value &metadata = field(object, "metadata"), &spec = field(object, "spec");
  const Value& claim = field(spec, "claimRef");
  return {.name = key_of(object),
          .version = std::string(text_at(metadata, "resourceVersion")),
          .labels = labels_of(field(metadata, "labels")),
          .offered = read_storage_terms(object, field(spec, "capacity", "storage")),
          .affinity = NodeTerms::of(field(spec, "nodeAffinity", "required")),
          .claim = key_of(text_at(claim, "namespace"), text_at(claim, "name")),
          .claim_uid = std::string(text_at(claim, "uid")),
          .driver = std::string(text_at(spec, "csi", "driver")),
          .is_available = claim.is_null() && text_at(object, "status", "phase") == "Available" &&
                          field(metadata, "deletionTimestamp").is_null()};
}

StorageClass read_storage_class(const Value& object) {
  const std::string_view provisioner = text_at(object, "provisioner");
  StorageClass result{std::string(provisioner == "kubernetes.io/no-provisioner" ? "" : provisioner),
                      text_at(object, "volumeBindingMode") == "WaitForFirstConsumer"};
  const std::span<const Value> topologies = items_at(object, "allowedTopologies");
  result.topologies.terms.resize(std::max<std::size_t>(topologies.size(), 1));
  for (std::size_t i = 0; i < topologies.size(); ++i)
    for (const Value& rule : items_at(topologies[i], "matchLabelExpressions"))
      result.topologies.terms[i].require_one_of(text_at(rule, "key"),
                                                texts_of(field(rule, "values")));
  return result;
}

AttachLimits read_attach_limits(const Value& object) {
  AttachLimits limits;
  for (const Value& driver : items_at(object, "spec", "drivers"))
    if (const Value& count = field(driver, "allocatable", "count"); !count.is_null())
      limits.emplace(text_at(driver, "name"), count.integer());
  return limits;
}

}  // namespace canopy::kube
