// One row for each job.
#include <fmt/compile.h>

#include <algorithm>
#include <numeric>

#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/results/listings.hpp"
#include "utils/sim/results/results.hpp"

namespace canopy::sim {
namespace {

// A spreadsheet would run a cell that starts like a formula, and an apostrophe makes it text. Some
// also start a cell after each semicolon.
std::string without_formulas(std::string_view name) {
  constexpr std::string_view formula_starts = "=+-@\t\r";
  std::string text;
  for (const char c : name) {
    const bool starts_cell = text.empty() || text.back() == ';';
    if (starts_cell && formula_starts.find(c) != std::string_view::npos) text += '\'';
    text += c;
  }
  return text;
}

bool needs_quotes(std::string_view text) {
  return text.find_first_of(",\"\r\n") != std::string_view::npos;
}

void append_cell(std::string_view text, std::string& out) {
  if (!needs_quotes(text)) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::vector<std::uint32_t> by_id(const JobLog& log) {
  std::vector<std::uint32_t> order(log.jobs.size());
  std::iota(order.begin(), order.end(), 0);
  const auto id_of = [&](std::uint32_t job) { return log.jobs[job].id; };
  if (!std::ranges::is_sorted(order, {}, id_of)) std::ranges::stable_sort(order, {}, id_of);
  return order;
}

template <std::string Owner::*name>
std::string owner_cell(const Outcome& run, std::uint32_t job) {
  return without_formulas(run.log->owners[run.log->jobs[job].owner].*name);
}

const Demand& demand_in(const Outcome& run, std::uint32_t job) {
  return run.log->demands[run.log->jobs[job].demand];
}
std::string hundredths_text(Amount amount) {
  return fmt::format("{}", double(amount) / hundredths_in_one);
}

constexpr JobColumn further_columns[] = {
    {"submit", [](const Outcome& run,
                  std::uint32_t job) { return std::to_string(seconds_of(run.arrivals[job])); }},
    {"wait",
     [](const Outcome& run, std::uint32_t job) {
       return run.jobs[job].ran()
                  ? std::to_string((run.jobs[job].start - run.arrivals[job]).count())
                  : "";
     }},
    {"recorded_wait",
     [](const Outcome& run, std::uint32_t job) {
       const std::int32_t wait = run.log->jobs[job].recorded_wait;
       return wait < 0 ? "" : std::to_string(wait);
     }},
    {"user", owner_cell<&Owner::user>},
    {"account", owner_cell<&Owner::account>},
    {"partition", owner_cell<&Owner::partition>},
    {"cpus", [](const Outcome& run,
                std::uint32_t job) { return hundredths_text(demand_in(run, job).total_cpus); }},
    {"gpus", [](const Outcome& run, std::uint32_t job) {
       return hundredths_text(demand_in(run, job).total_gpus());
     }}};

class RowWriter {
 public:
  RowWriter(const Outcome& run, bool with_mhz, std::span<const JobColumn> columns,
            bool with_forecast)
      : run_(run), with_mhz_(with_mhz), with_forecast_(with_forecast), columns_(columns) {
    for (const auto& [job, reason] : run.forecast) reasons_[job] = reason;
    for (const std::string& name : run.node_names) names_.push_back(without_formulas(name) + ';');
    names_need_quotes_ = std::ranges::any_of(names_, needs_quotes);
    for (const auto& [key, value] : run.swept) append_cell(without_formulas(value), ending_ += ',');
    ending_ += '\n';
  }

  void append_row(std::uint32_t job, std::string& out) const {
    if (run_.log->names.empty())
      append_integer(run_.log->jobs[job].id, out);
    else
      append_cell(without_formulas(run_.log->names[job]), out);
    if (run_.jobs[job].ran())
      append_run(run_.jobs[job], out);
    else
      out.append(with_mhz_ ? 4 : 3, ',');
    for (const JobColumn& column : columns_) append_cell(column.text(run_, job), out += ',');
    if (with_forecast_) append_forecast(job, out);
    out += ending_;
  }

 private:
  void append_forecast(std::uint32_t job, std::string& out) const {
    const auto reason = reasons_.find(job);
    const bool waits = reason != reasons_.end();
    out += ',';
    if (waits && run_.jobs[job].ran()) out += date_text(*run_.log, run_.jobs[job].start);
    append_cell(without_formulas(waits ? reason->second : ""), out += ',');
  }

  void append_run(const JobResult& result, std::string& out) const {
    char times[44];
    out.append(times, fmt::format_to(times, FMT_COMPILE(",{},{},"), seconds_of(result.start),
                                     seconds_of(result.end)) -
                          times);
    append_nodes(result, out);
    if (with_mhz_) out += ',';
    if (run_.has_mhz) append_integer(result.mhz, out);
  }

  void append_nodes(const JobResult& result, std::string& out) const {
    const std::size_t start = out.size();
    for (const NodeRun& share : run_.shares_of(result))
      for (const std::string& name : std::span(names_).subspan(share.first_node, share.nodes))
        for (std::uint32_t i = 0; i < share.instances; ++i) out += name;
    if (out.size() > start) out.pop_back();
    if (!names_need_quotes_) return;
    const std::string cell = out.substr(start);
    out.resize(start);
    append_cell(cell, out);
  }

  const Outcome& run_;
  bool with_mhz_, with_forecast_, names_need_quotes_;
  std::span<const JobColumn> columns_;
  std::map<std::uint32_t, std::string_view> reasons_;
  std::vector<std::string> names_;  // each with the semicolon that follows it
  std::string ending_;
};

}  // namespace

std::vector<JobColumn> job_columns_named(std::string_view names) {
  if (names == "all") return {std::begin(further_columns), std::end(further_columns)};
  std::vector<JobColumn> columns;
  for_each_piece(names, ',', [&](std::string_view name) {
    columns.push_back(row_named(further_columns, name, "column"));
  });
  return columns;
}

void write_job_csv(const std::string& path, std::span<const Outcome> runs,
                   std::span<const JobColumn> columns) {
  constexpr std::size_t piece_bytes = 64 << 10;
  const bool with_mhz = std::ranges::any_of(runs, &Outcome::has_mhz);
  std::string out = with_mhz ? "job_id,start,end,nodes,mhz" : "job_id,start,end,nodes";
  for (const JobColumn& column : columns) (out += ',') += column.name;
  const bool with_forecast =
      std::ranges::any_of(runs, [](const Outcome& run) { return run.log->snapshot.has_value(); });
  if (with_forecast) out += ",expected_start,reason";
  for (const auto& [key, value] : runs.front().swept) append_cell(key, out += ',');
  out += '\n';

  write_file_in_pieces(path, [&](const WritePiece& write) {
    for (const Outcome& run : runs) {
      const RowWriter rows(run, with_mhz, columns, with_forecast);
      for (const std::uint32_t job : by_id(*run.log)) {
        rows.append_row(job, out);
        if (out.size() < piece_bytes) continue;
        write(out);
        out.clear();
      }
    }
    write(out);
  });
}

}  // namespace canopy::sim
