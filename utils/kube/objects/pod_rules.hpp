// What a pod says about where it may run, and where it would like to.
#pragma once

#include "utils/kube/objects/node.hpp"
#include "utils/kube/objects/selector.hpp"

namespace canopy::kube {

struct Toleration {
  std::string key, value, effect;
  bool takes_any_value;

  bool covers(const Taint& taint) const {
    return (effect.empty() || effect == taint.effect) &&
           (key == taint.key || (key.empty() && takes_any_value)) &&
           (takes_any_value || value == taint.value);
  }
};

// The rules that depend on the node alone.
struct NodeRules {
  struct Preference {
    std::int64_t weight;
    Selector nodes;
  };

  bool select(const Node& node) const {
    return selector.matches(node.labels) && affinity.match(node.labels, node.name);
  }
  bool tolerate(const Node& node) const;
  // Higher is better.
  std::int64_t score(const Node& node) const;

  Selector selector;
  NodeTerms affinity;
  std::vector<Toleration> tolerations;
  std::vector<Preference> preferences;
  std::string signature;  // equal only for equal rules
};

// Some pods, and the label by whose value nodes count as near them.
struct PodTerm {
  Selector pods;
  std::vector<std::string> namespaces;
  Selector namespace_selector;
  std::string topology_key;
  std::string signature;    // equal only if all the above is
  std::int64_t weight = 0;  // of a preference; below 0 to keep away
};
// The required terms of podAffinity or podAntiAffinity.
std::vector<PodTerm> read_required_terms(const Value& affinity, std::string_view name_space);

struct Spread {
  PodTerm term;
  std::int64_t max_skew, min_domains;
  bool honours_affinity, honours_taints;
};

// All but the required anti-affinity, which still counts once the pod is bound.
struct PodRules {
  NodeRules nodes;
  std::vector<PodTerm> affinity, preferences;
  std::vector<Spread> spreads;
};
// Throws InputError.
PodRules read_pod_rules(const Value& spec, std::string_view name_space);
// Equal only for specs that give the same rules.
std::string signature_of_rules(const Value& spec, std::string_view name_space);

}  // namespace canopy::kube
