// Binds the pods that the scheduler has started. A pod holds its room until it is known not to be
// bound, so a reply that is lost cannot overfill a node.
#pragma once

#include <list>
#include <set>

#include "utils/kube/host_context.hpp"

namespace canopy::kube {

class Binder {
 public:
  explicit Binder(const HostContext& host) : host_(host) {}

  // No member is bound before the claims of all are.
  void start(std::span<TrackedPod* const> members);
  // Why a pod cannot be bound where it holds room, or else nothing.
  std::string_view objection_to_place(const TrackedPod& pod) const;
  void note_storage_changed() { next_look_ = {}; }
  // A provisioner has given up the node that was selected for the claim.
  void note_unselected(const std::string& claim);
  void tick();

 private:
  // Members that were started together.
  struct Start {
    std::vector<PodTicket> members;
    bool has_bound_any = false;
    std::set<std::size_t> called_off;  // known to be unbound, and waiting to go back with the rest
    std::string failure;               // if they are to wait a while before the next try
    Clock::time_point deadline;        // for their claims to be bound
  };
  using SharedStart = std::shared_ptr<Start>;

  bool has_all_claims_bound(const TrackedPod& pod) const;
  void request_volumes(const SharedStart& gang, const TrackedPod& pod,
                       std::set<std::string>& requested);
  bool finish(const SharedStart& gang);

  bool may_bind(const Start& gang, const TrackedPod& pod) const;
  // Thousands of these can wait in the outbox, so each names its member by number.
  void bind(const SharedStart& gang, std::size_t member, Delay delay = {});
  void find_out(const SharedStart& gang, std::size_t member, const std::string& cause,
                Delay delay = {});
  void retry(const SharedStart& gang, std::size_t member, const std::string& cause);
  void call_off(const SharedStart& gang, std::size_t member, const std::string& cause);

  HostContext host_;
  std::list<SharedStart> provisioning_;
  Clock::time_point next_look_;
};

}  // namespace canopy::kube
