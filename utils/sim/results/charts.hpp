// The pictures of the report, each as a piece of HTML. Run number N is drawn in the class runN.
#pragma once

#include <span>
#include <string>

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

using DrawnRuns = std::span<const Outcome* const>;

// What the size of a job is counted in: GPUs if most jobs of the log ask for some, else CPUs, or
// nodes for a log that gives neither.
class JobSizes {
 public:
  explicit JobSizes(const JobLog& log);

  std::string_view unit() const { return unit_; }
  // In hundredths.
  Amount of(const Outcome& run, std::size_t job) const;

 private:
  std::string_view unit_;
};

inline double wait_of(const Outcome& run, std::size_t job) {
  return static_cast<double>((run.jobs[job].start - run.arrivals[job]).count());
}

std::string utilisation_chart(DrawnRuns runs, std::string_view type);
std::string queue_chart(DrawnRuns runs);
std::string waits_chart(DrawnRuns runs, const JobSizes& sizes);
std::string causes_chart(DrawnRuns runs);
// Of a long log it shows the stretch in which the queue of `reference` is longest.
std::string gantt_chart(const Outcome& run, const Outcome& reference, const JobSizes& sizes);

}  // namespace canopy::sim
