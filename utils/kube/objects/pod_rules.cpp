#include "utils/kube/objects/pod_rules.hpp"

#include <algorithm>

namespace canopy::kube {
namespace {

constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view preferred = "preferredDuringSchedulingIgnoredDuringExecution";
constexpr std::int64_t highest_weight = 100;

std::int64_t weight_of(const Value& preference) {
  return std::clamp<std::int64_t>(integer_of(field(preference, "weight")), 0, highest_weight);
}

bool is_tolerated(const Taint& taint, std::span<const Toleration> tolerations) {
  return std::ranges::any_of(tolerations,
                             [&](const Toleration& each) { return each.covers(taint); });
}

PodTerm read_term(const Value& term, std::string_view name_space, std::int64_t weight = 0) {
  PodTerm result{.pods = Selector::of_labels(field(term, "labelSelector")),
                 .namespaces = texts_of(field(term, "namespaces")),
                 .namespace_selector = Selector::of_labels(field(term, "namespaceSelector")),
                 .topology_key = std::string(text_at(term, "topologyKey")),
                 .signature = std::string(name_space),
                 .weight = weight};
  if (result.namespaces.empty() && field(term, "namespaceSelector").is_null())
    result.namespaces.emplace_back(name_space);
  append_signature(term, result.signature);
  return result;
}

NodeRules read_node_rules(const Value& spec) {
  const Value& affinity = field(spec, "affinity", "nodeAffinity");
  NodeRules rules{.affinity = NodeTerms::of(field(affinity, required))};
  rules.selector.require_labels(field(spec, "nodeSelector"));
  for (const Value& each : items_at(affinity, preferred))
    rules.preferences.push_back(
        {weight_of(each), Selector::of_node_term(field(each, "preference"))});
  for (const Value& each : items_at(spec, "tolerations")) {
    // One whose operator is not known here tolerates nothing.
    const std::string_view op = text_at(each, "operator");
    if (op.empty() || op == "Equal" || op == "Exists")
      rules.tolerations.push_back({std::string(text_at(each, "key")),
                                   std::string(text_at(each, "value")),
                                   std::string(text_at(each, "effect")), op == "Exists"});
  }
  for (const Value* part : {&affinity, &field(spec, "nodeSelector"), &field(spec, "tolerations")})
    append_signature(*part, rules.signature);
  return rules;
}

}  // namespace

PodRules read_pod_rules(const Value& spec, std::string_view name_space) {
  const Value& affinity = field(spec, "affinity");
  PodRules rules{read_node_rules(spec),
                 read_required_terms(field(affinity, "podAffinity"), name_space)};
  for (const auto& [kind, sign] : {std::pair{"podAffinity", 1}, {"podAntiAffinity", -1}})
    for (const Value& each : items_at(affinity, kind, preferred))
      rules.preferences.push_back(
          read_term(field(each, "podAffinityTerm"), name_space, sign * weight_of(each)));
  for (const Value& each : items_at(spec, "topologySpreadConstraints")) {
    if (text_at(each, "whenUnsatisfiable") == "ScheduleAnyway")
      rules.preferences.push_back(read_term(each, name_space, -1));
    else
      rules.spreads.push_back({read_term(each, name_space), integer_of(field(each, "maxSkew"), 1),
                               integer_of(field(each, "minDomains"), 1),
                               text_at(each, "nodeAffinityPolicy") != "Ignore",
                               text_at(each, "nodeTaintsPolicy") == "Honor"});
  }
  return rules;
}

bool NodeRules::tolerate(const Node& node) const {
  return std::ranges::all_of(node.taints, [&](const Taint& taint) {
    return taint.is_only_a_preference() || is_tolerated(taint, tolerations);
  });
}

std::int64_t NodeRules::score(const Node& node) const {
  std::int64_t sum = 0;
  for (const auto& [weight, nodes] : preferences)
    sum += nodes.matches(node.labels, node.name) ? weight : 0;
  for (const Taint& taint : node.taints)
    sum -= is_tolerated(taint, tolerations) ? 0 : 2 * highest_weight;
  return sum;
}

std::vector<PodTerm> read_required_terms(const Value& affinity, std::string_view name_space) {
  std::vector<PodTerm> terms;
  for (const Value& term : items_at(affinity, required))
    terms.push_back(read_term(term, name_space));
  return terms;
}

std::string signature_of_rules(const Value& spec, std::string_view name_space) {
  std::string signature(name_space);
  for (const char* key : {"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"})
    append_signature(field(spec, key), signature);
  return signature;
}

}  // namespace canopy::kube
