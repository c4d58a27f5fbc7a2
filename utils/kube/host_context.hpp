// What the parts of the host that carry out decisions have in common.
#pragma once

#include "utils/kube/backlog.hpp"
#include "utils/kube/metrics.hpp"
#include "utils/kube/writes.hpp"

namespace canopy::kube {

struct HostContext : Site {
  PodTable& pods;
  Backlog& backlog;
  Outbox& outbox;
  EventRecorder& events;
  Tallies& tallies;
};

}  // namespace canopy::kube
