// The totals of runs as people read them, the same on a terminal and in the report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

// "28,467"
std::string count_text(double count);
// "45 s", "12.5 min", "3.2 h" or "41.0 d"
std::string seconds_text(double seconds);
std::string figure_text(const Figure& figure);

// Results are for passing on, so they need not show where their files lay.
inline std::string without_folders(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}
// A swept file keeps its folders only if the runs have another of its name.
std::string swept_text(const std::string& value, std::span<const Outcome> runs);
// "backfill=easy load=2", or empty for a lone run.
std::string run_name(const Outcome& run, std::span<const Outcome> runs);
// The total with this key, or nullptr.
const Figure* total_of(std::span<const Figure> totals, std::string_view key);
inline const Figure* total_of(const Outcome& run, std::string_view key) {
  return total_of(run.totals, key);
}

// One total, over all runs.
struct Comparison {
  struct Cell {
    const Figure* figure = nullptr;  // none if the run has no such total
    std::string text = "-";
    std::string change;  // "+7.4%" against the first run, for energy and for the makespan beside it
  };

  std::string key, label;
  std::vector<Cell> cells;
};

// Energy is labelled as modelled and follows the makespan, which is what it is bought with.
// The utilisation of a type that no job used is left out.
std::vector<Comparison> compare(std::span<const Outcome> runs);

// "Left out: 355 records with no run time", and the like for what was changed or never ran.
std::vector<std::string> remarks(std::span<const Outcome> runs);

}  // namespace canopy::sim
