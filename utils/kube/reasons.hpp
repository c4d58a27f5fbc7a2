// Tells each pod that waits why, in its condition and in an event. Every telling is a write, so one
// is made when the cause changes, and only now and then when just its figures do.
#pragma once

#include "utils/kube/host_context.hpp"

namespace canopy::kube {

class Reasons {
 public:
  explicit Reasons(const HostContext& host) : host_(host) {}

  void note_changed();
  void tick();

 private:
  void plan_round(Delay delay);
  const std::string& reason_for_job(JobId job);
  void tell(TrackedPod& pod, const std::string& reason);

  HostContext host_;
  // A round goes through the line once, a few pods at a time.
  std::optional<Clock::time_point> next_round_;
  std::optional<Backlog::Line::key_type> cursor_;
  std::map<std::tuple<std::size_t, Duration, Time>, std::string> known_;  // in this round
  Throttle throttle_;
};

}  // namespace canopy::kube
