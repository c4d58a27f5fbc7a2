// Which of the pods on nodes a term selects. The answer for a term is kept up to date, so that the
// replicas of one workload do not each read all pods.
#pragma once

#include <unordered_set>

#include "utils/kube/rules/node_table.hpp"

namespace canopy::kube {

class Neighbours {
 public:
  using Pods = std::unordered_set<const TrackedPod*>;
  struct TermWithPods {
    PodTerm term;
    Pods pods;
  };
  using ByTerm = std::unordered_map<std::string, TermWithPods>;

  explicit Neighbours(const NodeTable& nodes) : nodes_(nodes) {}

  void add(const TrackedPod& pod);
  void remove(const TrackedPod& pod);
  // Returns whether that is a change.
  bool set_namespace(const std::string& name, std::optional<Labels> labels);

  bool selects(const PodTerm& term, const Pod& pod) const;
  // It lasts until the next call.
  const Pods& selected_by(const PodTerm& term) const;
  // The anti-affinity of the pods on nodes: each term, with the pods that have it.
  const ByTerm& barriers() const { return barriers_; }

 private:
  const NodeTable& nodes_;
  std::unordered_map<std::string, Labels> namespaces_;
  mutable ByTerm selections_;
  ByTerm barriers_;
};

}  // namespace canopy::kube
