// Pods that start together, as one job of the scheduler. A pod by itself is a gang of one.
//
// The matcher chooses every node. A gang only asks it for some like pods at a time, under the mask
// that Kubernetes' rules leave them, given the pods that have a place so far.
#pragma once

#include "utils/kube/inventory.hpp"
#include "utils/kube/masks.hpp"
#include "utils/kube/rules/eligibility.hpp"

namespace canopy::kube {

// All our pods that bear one gang's mark, whether they wait or not.
struct PodSet {
  std::map<JobId, TrackedPod*> members;
  TopologyWish topology;     // of its PodGroup, for the members that have none of their own
  bool has_started = false;  // so that those who come later go singly
};

// What the gangs of one scheduler work with.
struct Site {
  World& world;
  Inventory& inventory;
  Scheduler& scheduler;
  NodeChoices& choices;
};

// It holds until a member or a node changes.
class Gang final : public Composer {
 public:
  // Members that ask for the same, under the same rules.
  struct Part {
    std::vector<TrackedPod*> pods;
    TopologyWish topology;
    std::shared_ptr<const NodeChoice> choice;
    bool one_to_a_node;
  };

  Gang(const Site& site, std::span<TrackedPod* const> pods, const PodSet* set);

  std::span<const Part> parts() const { return parts_; }
  // In the order of the slots.
  std::span<TrackedPod* const> members() const { return members_; }
  // The least that the gang needs, whatever other pods do.
  const RequestHandle& outline() const { return outline_; }
  Duration estimate() const;
  // The lowest of its members.
  std::int64_t priority() const;

  std::size_t kind() const override { return kind_; }
  bool compose(Trial& trial) override;
  // Gives the members their places.
  bool accept(std::span<const SlotContents> slots) override;
  // Whether the rules allow that now.
  bool may_take(std::span<const SlotContents> slots);

  // What is wrong with nodes like this one for that part, apart from room.
  std::string_view objection_to(const Part& part, const Eligibility& eligibility,
                                NodeNumber number) const;

 private:
  class Draft;

  const TopologyWish& topology_of(const TrackedPod& pod) const;
  std::set<std::string_view> domains_in_use(const TopologyWish& topology) const;
  bool compose_in_any_domain(Trial& trial, const std::string& key);
  bool seat(const Part& part, std::span<TrackedPod* const> pods,
            std::span<const SlotContents> slots, std::optional<Time> later);
  bool seat_all(std::span<const SlotContents> slots, std::optional<Time> later);
  void unseat(std::span<TrackedPod* const> pods);

  Site site_;
  const PodSet* set_;
  std::vector<Part> parts_;
  std::vector<TrackedPod*> members_;
  RequestHandle outline_;
  std::size_t kind_ = 0;
};

}  // namespace canopy::kube
