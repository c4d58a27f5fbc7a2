// The forms in which runs are shown. Each takes the runs of one log: a lone run, or those of a
// sweep in the order given. Files appear under their names only when they are whole; one that
// cannot be written is an InputError.
#pragma once

#include <span>
#include <string>

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

// The totals for a terminal, and then what was left out, changed or never run.
std::string summary_table(std::span<const Outcome> runs);

// One line for each run. Only `swept`, `log`, `totals` and the tallies are used.
std::string summary_json(std::span<const Outcome> runs);

// One row for each job. The runs of a sweep follow each other, with a column for each swept option.
void write_job_csv(const std::string& path, std::span<const Outcome> runs);

// One page of HTML, without scripts, that loads nothing else.
std::string report_html(std::span<const Outcome> runs);
void write_report(const std::string& path, std::span<const Outcome> runs);

}  // namespace canopy::sim
