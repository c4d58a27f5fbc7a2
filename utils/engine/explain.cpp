// The engine's calls that take a jobspec as a value, and those that say why a job waits.
#include <fmt/core.h>

#include "match/explain/explanation.hpp"
#include "match/schedule/trial.hpp"
#include "utils/engine.hpp"
#include "utils/engine/stopwatch.hpp"

namespace canopy {

Answer Engine::match(Operation operation, const Jobspec& jobspec, std::string* set,
                     std::optional<JobId> own_id) {
  const Stopwatch stopwatch;
  // Finding a value again by its text would cost as much as all that the matcher does not keep.
  const RequestHandle request = cluster_.request(alone(jobspec));
  require_something_held(cluster_, jobspec);
  return decide(operation, request, jobspec.file, set, own_id, stopwatch);
}

Explanation Engine::explain(const Jobspec& jobspec) {
  return cluster_.explain(cluster_.request(jobspec));
}

Explanation Engine::explain_job(JobId job) {
  require_live(job);
  if (this->job(job).state == JobState::allocated)
    throw NoSuchJob(fmt::format("job {} does not wait; it has run since {}", number_of(job),
                                seconds_of(this->job(job).start)));
  const auto waiting = waiting_.find(job);
  if (waiting == waiting_.end() || waiting->second.jobspec.empty())
    throw InputError(fmt::format("job {} starts at {}, and its jobspec is not known",
                                 number_of(job), seconds_of(this->job(job).start)));
  const RequestHandle request = cluster_.request(Source{"jobspec", waiting->second.jobspec});
  Trial without_it(cluster_, {});
  without_it.lift(job);
  return cluster_.explain(request);
}

Census Engine::census(const Jobspec& jobspec) { return cluster_.census(cluster_.request(jobspec)); }

}  // namespace canopy
