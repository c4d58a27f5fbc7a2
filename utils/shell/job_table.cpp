#include "utils/shell/job_table.hpp"

#include <fmt/core.h>

#include "resource/text/hostlist.hpp"
#include "resource/text/quote.hpp"
#include "utils/lookup.hpp"

namespace canopy::shell {
namespace {

using JobRow = std::array<std::string, 6>;

JobRow row_of(const Engine& engine, const JobRecord& record) {
  const auto text_of = [](Time time) {
    return time == horizon ? "-" : std::to_string(seconds_of(time));
  };
  std::string nodes;
  HostlistWriter hostlist(nodes);
  for (const std::string& name : node_names_of(engine.ledger(), record.id)) hostlist.add(name);
  hostlist.finish();
  const Booking* const booking = engine.ledger().find(record.id);
  return {std::to_string(number_of(record.id)),
          std::string(name_of(record.state)),
          text_of(record.state == JobState::pending ? horizon : record.start),
          text_of(booking ? booking->plan.window.end : horizon),
          nodes.empty() ? "-" : printable(nodes),
          printable(engine.jobs().source_name(record))};
}

// A long session has far more past jobs than live ones.
std::set<JobId> live_jobs(const Engine& engine) {
  std::set<JobId> jobs = engine.jobs().pending();
  for (const auto& [job, booking] : engine.ledger().bookings())
    if (!is_maintenance(job)) jobs.insert(job);
  return jobs;
}

}  // namespace

std::string job_table(const Engine& engine, bool with_past) {
  std::vector<JobRow> rows{{"ID", "STATE", "START", "END", "NODES", "REQUEST"}};
  if (with_past)
    for (const JobRecord& record : engine.jobs().all()) rows.push_back(row_of(engine, record));
  else
    for (const JobId job : live_jobs(engine)) rows.push_back(row_of(engine, engine.job(job)));

  // One job on scattered nodes must not push all other lines aside.
  constexpr std::size_t widest = 40;
  std::array<std::size_t, 5> widths{};
  for (const JobRow& row : rows)
    for (std::size_t i = 0; i < widths.size(); ++i)
      if (row[i].size() <= widest) widths[i] = std::max(widths[i], row[i].size());
  std::string table;
  for (const JobRow& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i)
      table += fmt::format("{:{}}  ", row[i], widths[i]);
    table.append(row.back()) += '\n';
  }
  return table;
}

}  // namespace canopy::shell
