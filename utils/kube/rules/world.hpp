// All that Kubernetes' rules go by: the nodes, the pods on them, and storage. How much room is left
// on a node is not here, but in the ledger.
#pragma once

#include "utils/kube/objects/budget.hpp"
#include "utils/kube/rules/neighbours.hpp"
#include "utils/kube/rules/storage.hpp"

namespace canopy::kube {

class World {
 public:
  World() = default;
  World(const World&) = delete;

  // The pod must not change while it has a place.
  void place(TrackedPod& pod, NodeNumber number) {
    pod.place = number;
    storage.add(pod);
    nodes.add_resident(pod);
    neighbours.add(pod);
    ++priorities_[pod.terms.priority];
  }
  void unplace(TrackedPod& pod) {
    if (pod.place == no_node) return;
    if (--priorities_[pod.terms.priority] == 0) priorities_.erase(pod.terms.priority);
    neighbours.remove(pod);
    nodes.remove_resident(pod);
    storage.remove(pod);
    pod.place = no_node;
  }
  bool has_pods_below(std::int64_t priority) const {
    return !priorities_.empty() && priorities_.begin()->first < priority;
  }

  NodeTable nodes;
  Neighbours neighbours{nodes};
  Storage storage{nodes};
  std::unordered_map<std::string, DisruptionBudget> budgets;

 private:
  std::map<std::int64_t, std::size_t> priorities_;  // how many pods on nodes have each
};

}  // namespace canopy::kube
