// Which job an overfull node gives up.
#pragma once

#include "match/schedule/job_table.hpp"

namespace canopy {

// One job at a time, since it leaves all its nodes and may relieve several. A node gets no further
// victim while one of its jobs is being stopped.
inline std::optional<JobId> next_victim(const Cluster& cluster, const JobTable& jobs) {
  for (const TreePosition node : cluster.overfull_nodes()) {
    std::optional<std::pair<double, JobId>> victim;
    bool is_being_relieved = false;
    for (const auto& [id, booking] : cluster.ledger().bookings()) {
      if (is_maintenance(id) || !uses_vertex(cluster.tree(), booking.plan, node)) continue;
      const Job& job = jobs.all().at(id);
      is_being_relieved |= job.is_evicted || job.is_cancelled;
      if (job.eviction_key && (!victim || std::pair(*job.eviction_key, id) < *victim))
        victim = {*job.eviction_key, id};
    }
    if (victim && !is_being_relieved) return victim->second;
  }
  return std::nullopt;
}

}  // namespace canopy
