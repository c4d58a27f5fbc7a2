// Binds the pods that the scheduler has started. A pod holds its room until it is known not to be
// bound, so a reply that is lost cannot overfill a node.
#pragma once

#include <list>

#include "utils/kube/host_context.hpp"

namespace canopy::kube {

class Binder {
 public:
  explicit Binder(const HostContext& host) : host_(host) {}

  // No member is bound before the claims of all are.
  void start(std::span<TrackedPod* const> gang);
  void note_storage_changed() { next_look_ = {}; }
  // A provisioner has given up the node that was selected for the claim.
  void note_unselected(const std::string& claim);
  void tick();

 private:
  // A gang that waits for its claims to be bound.
  struct Provisioning {
    std::vector<PodTicket> members;
    Clock::time_point deadline;
    std::string failure;
  };

  bool has_all_claims_bound(const TrackedPod& pod) const;
  void request_volumes(const std::shared_ptr<Provisioning>& gang, const TrackedPod& pod,
                       std::set<std::string>& requested);
  bool finish(Provisioning& gang);

  std::string_view objection_to_place(const TrackedPod& pod) const;
  void bind(const PodTicket& ticket, Delay delay = {});
  void find_out(const PodTicket& ticket, const std::string& cause, Delay delay = {});
  void retry(TrackedPod& pod, const std::string& cause);

  HostContext host_;
  std::list<std::shared_ptr<Provisioning>> provisioning_;
  Clock::time_point next_look_;
};

}  // namespace canopy::kube
