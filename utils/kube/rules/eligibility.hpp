// What the pods on nodes, and storage, allow one pod. It holds until the world changes.
//
// An objection says what is wrong with nodes like the one asked about, as in "have its host ports
// in use", and is empty if there is none.
#pragma once

#include "utils/kube/rules/world.hpp"

namespace canopy::kube {

// By the rules that depend on the node alone.
std::string_view objection_by(const NodeRules& rules, const Node& node);
// Whether the pod has rules of its own that others can come to meet, or to break.
bool depends_on_others(const Pod& pod);

class Eligibility {
 public:
  // For a start at some later time, the pods that are to end by then do not count.
  Eligibility(const World& world, const TrackedPod& pod, std::optional<Time> later = {});

  // If not, there is no objection to any node, and all score the same.
  bool tells_nodes_apart() const;
  // These take a node that is not missing. A conflict is an objection that holds whichever pod came
  // first.
  std::string_view conflict_on(NodeNumber number) const;
  std::string_view objection_to(NodeNumber number) const;
  std::int64_t score(NodeNumber number) const;

 private:
  // A pod that is only nominated may never come. It can bar a node, but not admit one.
  struct Count {
    std::int64_t all = 0, certain = 0;

    void add(const TrackedPod& pod) {
      ++all;
      certain += pod.stage == TrackedPod::Stage::nominated ? 0 : 1;
    }
  };
  // Of pods, for each value of a topology label.
  struct Counts {
    std::string_view key;
    std::unordered_map<std::string_view, Count> by_domain{};
    std::int64_t bound = 0;  // the weight of a preference, or the count that a spread allows

    // Nothing for a node that lacks the label.
    std::optional<std::int64_t> near(const Node& node,
                                     std::int64_t Count::*which = &Count::all) const;
  };

  bool counts(const TrackedPod& other) const {
    return &other != &pod_ && (!later_ || other.end > *later_);
  }
  Counts count(const PodTerm& term, const Neighbours::Pods& pods) const;
  Counts count_spread(const Spread& spread) const;
  bool has_port_in_use(NodeNumber number) const;

  const World& world_;
  const TrackedPod& pod_;
  const PodRules& rules_;
  const std::optional<Time> later_;
  const VolumeCheck volumes_;
  std::vector<Counts> barred_, wanted_, spreads_, preferred_;
  bool may_go_first_ = false;
};

}  // namespace canopy::kube
