// The scheduler's host for Kubernetes: objects become events, and decisions become writes. It
// stores nothing, so a new one that is shown the same objects takes up where another has stopped.
#pragma once

#include "utils/kube/api/informer.hpp"
#include "utils/kube/binder.hpp"
#include "utils/kube/options.hpp"
#include "utils/kube/preemptor.hpp"
#include "utils/kube/reasons.hpp"

namespace canopy::kube {

class Host {
 public:
  Host(const Options& options, Outbox& outbox, Tallies& tallies);

  // What it must be shown.
  std::vector<Informer::Subject> subjects();
  // Brings the machine up to date. It must come between a change of nodes and the next write.
  void catch_up();
  // Does a bounded amount of work. Returns whether there is more to do at once.
  bool schedule();

 private:
  void note_node(const std::string& name, const Value* object);
  void note_pod(const std::string& uid, const Value* object);
  void update(TrackedPod& pod, Pod fresh);
  void forget(TrackedPod& pod);
  void note_moved(const TrackedPod& pod);
  void note_claim(const std::string& key, const Value* object);
  void note_volume(const std::string& name, const Value* object);
  void note_storage_changed();
  void note_changed();
  void carry_out(const Decision& decision);

  PodReader reader_;
  PodTable pods_;
  std::uint32_t arrivals_ = 0;
  std::unordered_map<std::string, std::string> node_faults_;
  World world_;
  Scheduler scheduler_;
  Inventory inventory_{scheduler_, world_.nodes};
  NodeChoices choices_{world_.nodes};
  Backlog backlog_{{world_, inventory_, scheduler_, choices_}};
  EventRecorder events_;
  HostContext context_;
  Binder binder_{context_};
  Preemptor preemptor_{context_, binder_};
  Reasons reasons_{context_};
  bool must_reconsider_ = false;
  Clock::time_point next_reconsideration_;
};

}  // namespace canopy::kube
