// The totals of a run's jobs: of all, and of each group.
#pragma once

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

// Those that every run has, up to the makespan, which is counted from `origin`.
std::vector<Figure> job_totals(const Outcome& outcome, Time origin);
// Nothing unless the log records starts.
std::vector<Figure> recorded_totals(const Outcome& outcome);

inline constexpr std::string_view groupings[] = {"user", "account", "partition", "qos", "size"};
// Throws InputError if the log does not tell such groups apart.
void require_grouping(const JobLog& log, std::string_view by);
// Sizes are in rising order, and other groups by name.
std::vector<Group> group_totals(const Outcome& outcome, std::string_view by);

}  // namespace canopy::sim
