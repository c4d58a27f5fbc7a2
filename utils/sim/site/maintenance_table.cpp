// Windows of maintenance, as a table of start, end and nodes.
#include "utils/sim/logs/sacct_values.hpp"
#include "utils/sim/logs/table.hpp"
#include "utils/sim/site/readers.hpp"

namespace canopy::sim {
namespace {

// On the log's clock, where it may be negative.
Time moment_in(const Table& table, Column column, const JobLog& log) {
  std::string text(table.required_text(column));
  // No log is so long that its own seconds could be taken for seconds since 1970.
  if (const auto seconds = parse_digits(text); seconds && times.holds(double(*seconds))) {
    const Time time = time_at(*seconds);
    return log.origin && time >= *log.origin ? time - (*log.origin - epoch) : time;
  }
  constexpr std::string_view whole_form = "2024-03-01T00:00:00";
  if (text.size() == 10 || text.size() == 16) text += whole_form.substr(text.size());
  const auto date = sacct::parse_date(text);
  if (!date) table.must_be(column, "whole seconds, or a date such as 2024-03-01T08:00");
  if (!log.origin && !is_on_the_calendar(log.jobs.front().submit))
    table.must_be(column, "seconds, since the log has no dates");
  return *date - (log.origin.value_or(epoch) - epoch);
}

}  // namespace

void read_maintenance(const Input& input, const JobLog& log, const Machine& machine, Site& site) {
  constexpr std::string_view names[] = {"start", "end", "nodes"};
  LineReader lines(input);
  Table table(lines, find_header(lines, names));
  const Column start = table.require("start"), end = table.require("end"),
               nodes = table.require("nodes");
  const Time first = std::ranges::min(log.jobs, {}, &LoggedJob::submit).submit;
  std::size_t outages = 0;
  while (table.next_row()) {
    MaintenanceWindow window{{moment_in(table, start, log), moment_in(table, end, log)}};
    if (window.when.end <= window.when.start) table.fail("the window must end after it starts");
    // Those are the days since 1900 of the years 2000 to 2100.
    if (Range{36'526, 73'051}.holds(double(seconds_of(window.when.start))) &&
        window.when.length() < Duration{32})
      table.fail("a spreadsheet may have saved these dates as numbers; write them as 2024-03-01");
    const std::string_view named = table.required_text(nodes);
    try {
      window.paths = machine.places->paths_of(named);
    } catch (const InputError& error) {
      table.fail(error.what());
    }
    // The replay lacks the nodes that are in no partition.
    std::erase_if(window.paths,
                  [&](const std::string& each) { return machine.graph.find_path(each).empty(); });
    for (const std::string& each : window.paths)
      outages +=
          std::size_t(size_beneath(machine.graph, machine.graph.find_path(each).front()).nodes);
    if (++outages > limits::node_windows)
      table.fail(fmt::format("the windows pass the limit of {}, counted for each node",
                             limits::node_windows));
    if (window.when.end <= first) {
      site.not_modelled.insert("windows of maintenance that end before the log begins");
      continue;
    }
    window.when.start = std::max(window.when.start, epoch);
    site.maintenance.push_back(std::move(window));
  }
}

}  // namespace canopy::sim
