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

std::string choices_text(const Settings& choices, std::span<const Outcome> runs) {
  return printable(joined(choices, " ", [&](const auto& choice) {
    return choice.first + '=' + swept_text(choice.second, runs);
  }));
}

// Those that all runs with the text of this one share, unless a run with another text has them too.
std::optional<Settings> choices_behind(std::span<const Outcome> runs,
                                       std::span<const std::string> texts, std::size_t own) {
  Settings shared = runs[own].swept;
  if (std::ranges::count(texts, texts[own]) == std::ssize(texts)) return Settings{};
  for (std::size_t i = 0; i < runs.size(); ++i)
    if (texts[i] == texts[own])
      std::erase_if(shared, [&](const auto& choice) {
        return std::ranges::count(runs[i].swept, choice) == 0;
      });
  for (std::size_t i = 0; i < runs.size(); ++i)
    if (texts[i] != texts[own] && std::ranges::all_of(shared, [&](const auto& choice) {
          return std::ranges::count(runs[i].swept, choice) > 0;
        }))
      return std::nullopt;
  return shared;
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

std::string swept_text(const std::string& value, std::span<const Outcome> runs) {
  std::string name = without_folders(value);
  if (name == value) return name;
  for (const Outcome& run : runs)
    for (const auto& [key, other] : run.swept)
      if (other != value && without_folders(other) == name) return value;
  return name;
}

std::string run_name(const Outcome& run, std::span<const Outcome> runs) {
  return choices_text(run.swept, runs);
}

const Figure* total_of(std::span<const Figure> totals, std::string_view key) {
  const auto found = std::ranges::find(totals, key, &Figure::key);
  return found == totals.end() ? nullptr : &*found;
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
  const auto wait = std::ranges::find(rows, "avg_wait", &Comparison::key);
  const auto recorded = std::ranges::find(wait, rows.end(), "recorded_avg_wait", &Comparison::key);
  if (recorded != rows.end()) std::rotate(wait + 1, recorded, recorded + 1);
  return rows;
}

std::vector<std::string> remarks(std::span<const Outcome> runs) {
  std::vector<std::string> lines;
  // A text is said once, for the swept choices that give it, if those tell its runs from the
  // others.
  const auto remark = [&](std::string_view title, auto text_of) {
    std::vector<std::string> texts;
    for (const Outcome& run : runs) texts.emplace_back(text_of(run));
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (texts[i].empty()) continue;
      const std::optional<Settings> shared = choices_behind(runs, texts, i);
      if (shared && std::ranges::find(texts, texts[i]) != texts.begin() + std::ptrdiff_t(i))
        continue;
      const std::string name = choices_text(shared.value_or(runs[i].swept), runs);
      lines.push_back(
          fmt::format("{}{}{}: {}", title, name.empty() ? "" : " with ", name, texts[i]));
    }
  };
  remark("Left out", [](const Outcome& run) { return tallies_text(run.log->left_out, "record"); });
  remark("Changed", [](const Outcome& run) { return tallies_text(run.log->adjusted, "job"); });
  remark("Approximated", [](const Outcome& run) { return job_tallies_text(run.approximated); });
  remark("Never ran", [](const Outcome& run) { return job_tallies_text(run.never_ran); });
  remark("Not in the site's files",
         [](const Outcome& run) { return tallies_text(run.unlisted, "job"); });
  remark("Not modelled",
         [](const Outcome& run) { return joined(run.not_modelled, ", ", printable); });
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
