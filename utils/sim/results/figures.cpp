#include "utils/sim/results/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "resource/text/quote.hpp"
#include "resource/text/wording.hpp"

namespace canopy::sim {
namespace {

std::string joules_text(double joules) {
  constexpr std::string_view units[] = {"J", "kJ", "MJ", "GJ", "TJ"};
  std::size_t unit = 0;
  for (; joules >= 1000 && unit + 1 < std::size(units); ++unit) joules /= 1000;
  return fmt::format("{:.2f} {}", joules, units[unit]);
}

bool is_energy(const Comparison& row) {
  return std::ranges::any_of(row.cells, [](const Comparison::Cell& cell) {
    return cell.figure && cell.figure->unit == Figure::Unit::joules;
  });
}

bool is_of_an_unused_type(const Comparison& row) {
  return std::ranges::all_of(row.cells, [](const Comparison::Cell& cell) {
    return !cell.figure || (cell.figure->unit == Figure::Unit::fraction && cell.figure->value == 0);
  });
}

void note_changes(Comparison& row) {
  const Figure* const first = row.cells.front().figure;
  if (!first || first->value == 0) return;
  for (Comparison::Cell& cell : std::span(row.cells).subspan(1))
    if (cell.figure)
      cell.change = fmt::format("{:+.1f}%", 100 * (cell.figure->value / first->value - 1));
}

void set_energy_beside_makespan(std::vector<Comparison>& rows) {
  const auto makespan = std::ranges::find(rows, "makespan", &Comparison::key);
  const auto energy = std::find_if(makespan, rows.end(), is_energy);
  if (energy == rows.end()) return;
  if (energy->label.find("model") == std::string::npos) energy->label += " (modelled)";
  note_changes(*makespan);
  note_changes(*energy);
  std::rotate(makespan + 1, energy, energy + 1);
}

std::string tally_text(const Tally& tally, std::string_view noun) {
  return fmt::format("{} {}{} {}", count_text(tally.count), noun, tally.count == 1 ? "" : "s",
                     printable(tally.reason));
}

std::string tallies_text(std::span<const Tally> tallies, std::string_view noun) {
  return joined(tallies, "; ", [&](const Tally& tally) { return tally_text(tally, noun); });
}

std::string job_tallies_text(std::span<const JobTally> tallies) {
  return joined(tallies, "; ", [](const JobTally& tally) {
    if (tally.ids.empty()) return tally_text(tally, "job");
    return fmt::format("{} ({} {}{})", tally_text(tally, "job"), tally.count == 1 ? "id" : "ids",
                       joined(tally.ids, ", ", printable),
                       tally.ids.size() < tally.count ? ", ..." : "");
  });
}

}  // namespace

std::string count_text(double count) { return with_thousands_marked(fmt::format("{:.0f}", count)); }

std::string seconds_text(double seconds) {
  if (seconds >= 2 * 86400) return fmt::format("{:.1f} d", seconds / 86400);
  if (seconds >= 3600) return fmt::format("{:.2f} h", seconds / 3600);
  if (seconds >= 120) return fmt::format("{:.1f} min", seconds / 60);
  return fmt::format("{:.3g} s", std::round(seconds * 100) / 100);
}

std::string figure_text(const Figure& figure) {
  if (!std::isfinite(figure.value)) return "-";
  switch (figure.unit) {
    case Figure::Unit::seconds: return seconds_text(figure.value);
    case Figure::Unit::ratio:
      return figure.value >= 1000 ? count_text(figure.value) : fmt::format("{:.2f}", figure.value);
    case Figure::Unit::fraction: return fmt::format("{:.1f}%", 100 * figure.value);
    case Figure::Unit::joules: return joules_text(figure.value);
    default: return count_text(figure.value);
  }
}

std::string run_name(const Outcome& run) {
  return printable(
      joined(run.swept, " ", [](const auto& set) { return set.first + '=' + set.second; }));
}

const Figure* total_of(const Outcome& run, std::string_view key) {
  const auto found = std::ranges::find(run.totals, key, &Figure::key);
  return found == run.totals.end() ? nullptr : &*found;
}

std::vector<Comparison> compare(std::span<const Outcome> runs) {
  std::vector<Comparison> rows;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Figure& figure : runs[run].totals) {
      auto row = std::ranges::find(rows, figure.key, &Comparison::key);
      if (row == rows.end())
        row = rows.insert(
            row, {figure.key, printable(figure.label), std::vector<Comparison::Cell>(runs.size())});
      row->cells[run] = {&figure, figure_text(figure)};
    }
  }
  std::erase_if(rows, is_of_an_unused_type);
  set_energy_beside_makespan(rows);
  return rows;
}

std::vector<std::string> remarks(std::span<const Outcome> runs) {
  std::vector<std::string> lines;
  // What holds for all runs is said once.
  const auto remark = [&](std::string_view title, auto text_of) {
    const std::string first = text_of(runs.front());
    if (std::ranges::all_of(runs, [&](const Outcome& run) { return text_of(run) == first; })) {
      if (!first.empty()) lines.push_back(fmt::format("{}: {}", title, first));
      return;
    }
    for (const Outcome& run : runs)
      if (const std::string text = text_of(run); !text.empty())
        lines.push_back(fmt::format("{} with {}: {}", title, run_name(run), text));
  };
  remark("Left out", [](const Outcome& run) { return tallies_text(run.log->left_out, "record"); });
  remark("Changed", [](const Outcome& run) { return tallies_text(run.log->adjusted, "job"); });
  remark("Approximated", [](const Outcome& run) { return job_tallies_text(run.approximated); });
  remark("Never ran", [](const Outcome& run) { return job_tallies_text(run.never_ran); });
  remark("Columns not used",
         [](const Outcome& run) { return joined(run.log->unused_columns, ", ", quote); });
  remark("Node columns not used",
         [](const Outcome& run) { return joined(run.unused_node_columns, ", ", quote); });
  remark("Capacity columns not used",
         [](const Outcome& run) { return joined(run.unused_capacity_columns, ", ", quote); });
  remark("GPU models not heeded",
         [](const Outcome& run) { return run.lacks_gpu_models ? "the machine names none" : ""; });
  return lines;
}

}  // namespace canopy::sim
