#include "utils/sim/wait_reasons.hpp"

#include "match/explain/explanation.hpp"
#include "utils/sim/shortage.hpp"

namespace canopy::sim {

std::string WaitReasons::of(std::uint32_t job) {
  if (std::string limit = scheduler_.limit_in_the_way(JobId{job}); !limit.empty()) return limit;
  const LoggedJob& logged = log_.jobs[job];
  std::string& reason = known_[{requests_.kind_of(logged), logged.estimate}];
  if (reason.empty() && !scheduler_.cluster().maintenance().empty() &&
      !scheduler_.explain(JobId{job}).blocking_windows.empty())
    reason = "maintenance";
  if (reason.empty()) reason = obstacle_to(scheduler_.cluster(), requests_[logged]);
  if (reason.empty()) reason = "jobs ahead in the queue";
  return reason;
}

}  // namespace canopy::sim
