// Which pods would have to go for a gang to fit.
#pragma once

#include "utils/kube/gang.hpp"

namespace canopy::kube {

struct Preemption {
  std::vector<TrackedPod*> victims;  // some of which may be ending already
  std::vector<SlotContents> slots;
};

// Whether the pod should have been gone long ago, so that nobody is to count on its room.
bool is_stuck_ending(const Pod& pod, Time now);
bool is_covered_by(const DisruptionBudget& budget, const Pod& pod);

// What victims will free beyond the needs of those that they were evicted for. The matcher cannot
// see it, since their nodes are overfull. A gang that it would hold waits, and evicts nobody.
class Surplus {
 public:
  explicit Surplus(const World& world) : world_(world) {}

  void add(const TrackedPod& victim);
  // Takes nothing and returns false unless there is enough for all members.
  bool take_for(const Gang& gang);

 private:
  const World& world_;
  std::map<NodeNumber, Resources> by_node_;
};

// Nothing unless the whole gang then fits now. No victim could be spared. Changes nothing.
std::optional<Preemption> find_victims(const Site& site, JobId job, Gang& gang);

}  // namespace canopy::kube
