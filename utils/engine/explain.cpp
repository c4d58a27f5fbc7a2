// The engine's calls that take a jobspec as a value, and those that say why a job waits.
#include "match/explain/explanation.hpp"
#include "match/shape.hpp"
#include "utils/engine.hpp"
#include "utils/engine/stopwatch.hpp"

namespace canopy {

Answer Engine::match(Operation operation, const Jobspec& jobspec, std::string* set,
                     std::optional<JobId> own_id) {
  const Stopwatch stopwatch;
  // Finding a value again by its text would cost as much as all that the matcher does not keep.
  const RequestHandle request = cluster_.request(alone(jobspec));
  if (const auto meant = made_to_hold(jobspec.resources); meant && !cluster_.makes_nodes_whole())
    throw InputError(
        jobspec.file, jobspec.resources.front().line,
        "this holds nothing, since only what lies in a slot or is exclusive is booked; try " +
            shape_text(*meant));
  return decide(operation, request, jobspec.file, set, own_id, stopwatch);
}

Explanation Engine::explain(const Jobspec& jobspec) {
  return cluster_.explain(cluster_.request(jobspec));
}

Census Engine::census(const Jobspec& jobspec) { return cluster_.census(cluster_.request(jobspec)); }

}  // namespace canopy
