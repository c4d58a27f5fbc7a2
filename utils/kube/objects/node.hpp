// What scheduling needs of a Node.
#pragma once

#include "utils/kube/objects/resources.hpp"

namespace canopy::kube {

struct Taint {
  std::string key, value, effect;

  bool is_only_a_preference() const { return effect == "PreferNoSchedule"; }
  friend bool operator==(const Taint&, const Taint&) = default;
};

struct Node {
  std::string name;
  Labels labels;
  std::vector<Taint> taints;  // with the one that stands for a cordon
  Resources allocatable;

  // The value of a topology label, or null if the node is in no such domain.
  const std::string* domain(std::string_view key) const {
    const auto label = labels.find(key);
    return label == labels.end() ? nullptr : &label->second;
  }
  friend bool operator==(const Node&, const Node&) = default;
};

// Throws InputError.
inline Node read_node(const Value& object) {
  Node node{.name = key_of(object),
            .labels = labels_of(field(object, "metadata", "labels")),
            .allocatable = read_resources(field(object, "status", "allocatable"), Round::down)};
  for (auto& [name, amount] : node.allocatable) amount = std::min(amount, most_on_a_node);
  for (const Value& taint : items_at(object, "spec", "taints"))
    node.taints.push_back({std::string(text_at(taint, "key")), std::string(text_at(taint, "value")),
                           std::string(text_at(taint, "effect"))});
  if (text_at(object, "spec", "unschedulable") == "true")
    node.taints.push_back({"node.kubernetes.io/unschedulable", "", "NoSchedule"});
  return node;
}

}  // namespace canopy::kube
