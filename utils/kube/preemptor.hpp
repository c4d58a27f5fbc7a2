// Evicts pods of lower priority for gangs that wait, and keeps the room until they are gone.
#pragma once

#include <list>

#include "utils/kube/binder.hpp"
#include "utils/kube/victims.hpp"

namespace canopy::kube {

class Preemptor {
 public:
  Preemptor(const HostContext& host, Binder& binder) : host_(host), binder_(binder) {}

  void note_changed() { is_due_ = true; }
  // Starts the gangs whose victims are gone, and sends those that have failed back to the queue.
  // Returns whether there were any.
  bool end_nominations();
  // For when the scheduler has started all that it can. Returns whether any gang was nominated.
  bool tick();

 private:
  struct Nomination {
    std::vector<PodTicket> members, victims;
    Time since;
    std::string failure;
  };

  std::vector<JobId> jobs_that_may_preempt();
  void add_victims(Surplus& surplus, const Nomination& nomination) const;
  bool preempt_for(JobId job, Gang& gang);
  void evict(TrackedPod& victim, const TrackedPod& preemptor,
             const std::shared_ptr<Nomination>& nomination);
  bool is_over(const Nomination& nomination) const;
  void end(const Nomination& nomination);

  HostContext host_;
  Binder& binder_;
  std::list<std::shared_ptr<Nomination>> nominations_;
  bool is_due_ = false;
  Time due_again_ = horizon;  // when the first pod that stays away comes back
  std::set<std::pair<std::size_t, std::int64_t>> tried_;  // in this round, by kind and priority
  Throttle throttle_;
};

}  // namespace canopy::kube
