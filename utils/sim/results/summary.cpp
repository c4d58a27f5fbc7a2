// The totals as a table and as JSON.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "resource/text/json_writer.hpp"
#include "resource/text/quote.hpp"
#include "utils/sim/results/figures.hpp"
#include "utils/sim/results/listings.hpp"
#include "utils/sim/results/results.hpp"

namespace canopy::sim {
namespace {

using Cells = std::vector<std::string>;

// A column for the labels, and one for each run.
std::vector<Cells> columns_of(std::span<const Outcome> runs) {
  std::vector<Cells> columns(runs.size() + 1);
  for (const auto& [key, value] : runs.front().swept) columns[0].push_back(printable(key));
  for (std::size_t run = 0; run < runs.size(); ++run)
    for (const auto& [key, value] : runs[run].swept) columns[run + 1].push_back(printable(value));
  for (const Comparison& row : compare(runs)) {
    columns[0].push_back(row.label);
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const auto& [figure, text, change] = row.cells[run];
      columns[run + 1].push_back(change.empty() ? text : fmt::format("{} ({})", text, change));
    }
  }
  return columns;
}

std::size_t width_of(const Cells& column) {
  return std::ranges::max(column, {}, &std::string::size).size();
}

void write_counts(std::string_view key, const auto& tallies, JsonWriter& json) {
  if (tallies.empty()) return;
  json.key(key).object([&] {
    for (const Tally& tally : tallies) json.key(tally.reason).integer(std::int64_t(tally.count));
  });
}

void write_list(std::string_view key, std::span<const std::string> texts, JsonWriter& json) {
  json.key(key).list(texts, [&](const std::string& text) { json.string(text); });
}

void write_counts_and_ids(const std::string& key, std::span<const JobTally> tallies,
                          JsonWriter& json) {
  if (tallies.empty()) return;
  write_counts(key, tallies, json);
  json.key(key + "_ids").object([&] {
    for (const JobTally& tally : tallies) write_list(tally.reason, tally.ids, json);
  });
}

void write_figures(std::span<const Figure> figures, JsonWriter& json) {
  for (const Figure& figure : figures) {
    json.key(figure.key).raw() +=
        std::isfinite(figure.value) ? fmt::format("{}", figure.value) : "null";
    if (figure.unit == Figure::Unit::joules) json.key("energy_is_modelled").boolean(true);
  }
}

void write_forecast(const Outcome& run, JsonWriter& json) {
  json.key("now").string(date_text(*run.log, run.log->snapshot->now));
  json.key("forecast").list(run.forecast, [&](const Expectation& each) {
    json.object([&] {
      json.key("job_id").string(run.log->names[each.job]);
      if (const JobResult& result = run.jobs[each.job]; result.ran())
        json.key("start").string(date_text(*run.log, result.start));
      else
        json.key("start").raw() += "null";
      json.key("reason").string(each.reason);
    });
  });
}

std::string listing_text(Listing listing) {
  for (auto& row : listing.rows)
    for (auto& [text, mood, change] : row)
      if (!change.empty()) text += " (" + change + ")";
  std::vector<std::size_t> widths(listing.rows.front().size());
  for (const auto& row : listing.rows)
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], row[i].text.size());
  std::string out =
      fmt::format("\n{}{}{}\n", listing.title, listing.note.empty() ? "" : ", ", listing.note);
  for (const auto& row : listing.rows) {
    out += fmt::format("{:<{}}", row[0].text, widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i)
      out += fmt::format("   {:>{}}", row[i].text,
                         listing.ends_in_words && i + 1 == row.size() ? 0 : widths[i]);
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

void write_members(const Outcome& run, JsonWriter& json) {
  if (!run.swept.empty())
    json.key("options").object([&] {
      for (const auto& [key, value] : run.swept) json.key(key).string(value);
    });
  write_figures(run.totals, json);
  if (!run.by.empty())
    json.key("by").object([&] {
      for (const Group& group : run.groups)
        json.key(group.name).object([&] { write_figures(group.totals, json); });
    });
  if (run.log->snapshot) write_forecast(run, json);
  write_counts("unlisted", run.unlisted, json);
  write_counts("left_out", run.log->left_out, json);
  write_counts("changed", run.log->adjusted, json);
  write_counts_and_ids("approximated", run.approximated, json);
  write_counts_and_ids("never_ran", run.never_ran, json);
  for (const auto& [key, names] :
       {std::pair("not_modelled", &run.not_modelled),
        std::pair("unused_columns", &run.log->unused_columns),
        std::pair("unused_node_columns", &run.unused_node_columns),
        std::pair("unused_capacity_columns", &run.unused_capacity_columns)})
    if (!names->empty()) write_list(key, *names, json);
  if (run.lacks_gpu_models) json.key("gpu_models_heeded").boolean(false);
}

}  // namespace

std::string summary_table(std::span<const Outcome> runs) {
  constexpr std::size_t widest_line = 100, gap = 3;
  const std::vector<Cells> columns = columns_of(runs);
  std::string out;
  // Runs that do not fit side by side go on in a further table.
  for (std::size_t next = 1; next < columns.size();) {
    Cells lines;
    std::size_t used = width_of(columns[0]);
    for (const std::string& label : columns[0]) lines.push_back(fmt::format("{:<{}}", label, used));
    do {
      const std::size_t width = gap + width_of(columns[next]);
      for (std::size_t row = 0; row < lines.size(); ++row)
        lines[row] += fmt::format("{:>{}}", columns[next][row], width);
      used += width;
    } while (++next < columns.size() && used + gap + width_of(columns[next]) <= widest_line);
    if (!out.empty()) out += '\n';
    for (const std::string& line : lines) out += line + '\n';
  }
  for (Listing& listing : listings_of(runs)) out += listing_text(std::move(listing));
  const std::vector<std::string> notes = remarks(runs);
  if (!notes.empty()) out += '\n';
  for (const std::string& note : notes) out += note + '\n';
  return out;
}

std::string summary_json(std::span<const Outcome> runs) {
  std::string out;
  for (const Outcome& run : runs) {
    JsonWriter json(out);
    json.object([&] { write_members(run, json); });
    out += '\n';
  }
  return out;
}

}  // namespace canopy::sim
