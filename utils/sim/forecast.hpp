// A run that begins in the middle: with the jobs that run at the moment of a log, and those that
// wait.
#pragma once

#include "match/schedule/scheduler.hpp"
#include "utils/sim/requests.hpp"

namespace canopy::sim {

struct Seating {
  std::vector<Claim> claims;
  bool is_exact = true;  // otherwise it is all of those listed nodes that the machine has
};

// A log names a job's nodes but not its cores, so the job is matched among those nodes.
Seating seat_on(const Cluster& cluster, const JobKind& kind, const std::string& node_list);

}  // namespace canopy::sim
