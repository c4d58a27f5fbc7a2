// The requests by which the scheduler changes the cluster. Each names its object by uid or version
// too, so that it cannot hit another of the same name.
#pragma once

#include "utils/kube/api/outbox.hpp"
#include "utils/kube/objects/pod.hpp"
#include "utils/kube/objects/storage.hpp"

namespace canopy::kube {

ApiRequest reading_of(const Pod& pod);
ApiRequest binding_of(const Pod& pod, const std::string& node);
// It fails if the pod has changed, and so cannot undo what a binding has written.
ApiRequest reason_for(const Pod& pod, const std::string& message,
                      const std::string& nominated_node);
ApiRequest disruption_of(const Pod& victim, const std::string& message);
ApiRequest deletion_of(const Pod& victim);

// These two bind a claim that waits for its first consumer.
ApiRequest selection_of(const std::string& node, const std::string& key, const VolumeClaim& claim);
ApiRequest assignment_of(const Volume& volume, const std::string& key, const VolumeClaim& claim);

class EventRecorder {
 public:
  struct Subject {
    std::string kind, name_space, name, uid;
  };
  enum class Type : std::uint8_t { normal, warning };

  EventRecorder(Outbox& outbox, std::string component)
      : outbox_(outbox), component_(std::move(component)) {}

  void record(Subject subject, Type type, const char* reason, std::string message);
  void record(const Pod& pod, Type type, const char* reason, std::string message) {
    record(Subject{"Pod", pod.name_space, pod.name, pod.uid}, type, reason, std::move(message));
  }

 private:
  Outbox& outbox_;
  std::string component_;
};

}  // namespace canopy::kube
