// What scheduling needs of a Pod.
#pragma once

#include "utils/kube/objects/gang_marks.hpp"
#include "utils/kube/objects/pod_rules.hpp"
#include "utils/kube/objects/shared_values.hpp"

namespace canopy::kube {

struct HostPort {
  std::int64_t number;
  std::string protocol, address;  // the address is empty if it stands for all

  bool clashes_with(const HostPort& other) const {
    return number == other.number && protocol == other.protocol &&
           (address.empty() || other.address.empty() || address == other.address);
  }
  friend bool operator==(const HostPort&, const HostPort&) = default;
};

struct ClaimUse {
  std::string key;
  bool is_ephemeral;  // so that the claim must have been made for this pod

  friend bool operator==(const ClaimUse&, const ClaimUse&) = default;
};

// What a pod means to others once it is on a node.
struct Footprint {
  Labels labels;
  Resources requests;
  std::vector<HostPort> ports;
  std::vector<ClaimUse> claims;
  std::vector<PodTerm> anti_affinity;

  friend bool operator==(const Footprint& a, const Footprint& b) {
    return std::tie(a.labels, a.requests, a.ports, a.claims) ==
               std::tie(b.labels, b.requests, b.ports, b.claims) &&
           std::ranges::equal(a.anti_affinity, b.anti_affinity, {}, &PodTerm::signature,
                              &PodTerm::signature);
  }
};

std::size_t hash_value(const Footprint& footprint);

// All else that decides where and when it is placed.
struct Terms {
  std::shared_ptr<const PodRules> rules;  // null unless the pod is ours to place
  std::shared_ptr<const GangMark> gang;   // equal marks are one object
  TopologyWish topology;
  std::int64_t priority = 0;
  bool may_preempt = true;
  // None if nobody knows. That of a service, which is replaced when it ends, reaches the horizon.
  std::optional<Duration> estimate;
  std::string fault;  // why it cannot be placed

  friend bool operator==(const Terms&, const Terms&) = default;
};

struct Pod {
  std::string uid, name_space, name, version;
  std::string node, nominated_node;
  bool is_ours = false;      // it names this scheduler
  bool is_finished = false;  // it holds no room any more
  Time created;
  std::optional<Time> started, deleted;        // the second is the end of its grace period
  std::string reason;                          // for its wait, as its condition gives it now
  std::shared_ptr<const Footprint> footprint;  // the replicas of a workload have one between them
  Terms terms;

  std::string key() const { return key_of(name_space, name); }
};

class PodReader {
 public:
  explicit PodReader(std::string scheduler_name) : scheduler_name_(std::move(scheduler_name)) {}

  // Throws InputError only for fields that every pod has right. Any other fault is in the result.
  Pod read(const Value& object);

 private:
  std::shared_ptr<const Footprint> shared(Footprint footprint);
  void read_terms(const Value& object, Pod& pod);

  std::string scheduler_name_;
  SharedValues<Footprint> footprints_;
  SharedValues<PodRules> rules_;
  SharedValues<GangMark> gangs_;
};

}  // namespace canopy::kube
