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

// One line for each run.
std::string summary_json(std::span<const Outcome> runs);

struct JobColumn {
  std::string_view name;
  std::string (*text)(const Outcome& run, std::uint32_t job);
};
// Of "wait,user", or of "all". Throws InputError.
std::vector<JobColumn> job_columns_named(std::string_view names);

// One row for each job. The runs of a sweep follow each other, with a column for each swept option.
void write_job_csv(const std::string& path, std::span<const Outcome> runs,
                   std::span<const JobColumn> columns = {});

// One page of HTML, without scripts, that loads nothing else.
std::string report_html(std::span<const Outcome> runs);
void write_report(const std::string& path, std::span<const Outcome> runs);

}  // namespace canopy::sim
