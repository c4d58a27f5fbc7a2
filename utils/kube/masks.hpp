// The nodes that Kubernetes' rules leave to a pod, as constraints for the matcher.
#pragma once

#include "match/jobspec.hpp"
#include "utils/kube/rules/node_table.hpp"

namespace canopy::kube {

struct ScoredNode {
  NodeNumber number;
  std::int64_t score;
};

struct NodeChoice {
  // The nodes must be in rising order.
  NodeChoice(std::vector<ScoredNode> admitted, const NodeTable& table);

  std::vector<ScoredNode> nodes;
  // The first admits the nodes that score best, each further one some more, and the last all.
  std::vector<Constraint> tiers;
};

// Few rules are in use at a time, so each is tested on the nodes once.
class NodeChoices {
 public:
  explicit NodeChoices(const NodeTable& nodes) : nodes_(nodes) {}

  // By the rules that depend on the node alone, and by whether it has the topology's label.
  std::shared_ptr<const NodeChoice> of(const NodeRules& rules, const TopologyWish& topology);
  // After a node has changed.
  void forget() { known_.clear(); }

 private:
  const NodeTable& nodes_;
  std::map<std::pair<std::string, TopologyWish>, std::shared_ptr<const NodeChoice>> known_;
};

// For a preferred topology, a node scores this much for having its label, and as much again for
// lying in a domain that the gang uses. It outweighs a few of the pod's own preferences.
inline constexpr std::int64_t topology_score = 1000;

}  // namespace canopy::kube
