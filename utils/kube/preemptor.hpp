// Evicts pods of lower priority for gangs that wait, and keeps the room until they are gone.
#pragma once

#include <list>

#include "utils/kube/host_context.hpp"

namespace canopy::kube {

class Preemptor {
 public:
  explicit Preemptor(const HostContext& host) : host_(host) {}

  void note_changed() { is_due_ = true; }
  // The gangs whose victims are gone wait again, and find the room free.
  void end_nominations();
  // For when the scheduler has started all that it can. Returns whether any gang was nominated.
  bool tick();

 private:
  struct Nomination {
    std::vector<PodTicket> members, victims;
    Time since;
    std::string failure;
  };

  bool preempt_for(JobId job, Gang& gang);
  void evict(TrackedPod& victim, const TrackedPod& preemptor,
             const std::shared_ptr<Nomination>& nomination);
  bool is_over(const Nomination& nomination) const;

  HostContext host_;
  std::list<std::shared_ptr<Nomination>> nominations_;
  bool is_due_ = false;
  std::set<std::pair<std::size_t, std::int64_t>> tried_;  // in this round, by kind and priority
  Throttle throttle_;
};

}  // namespace canopy::kube
