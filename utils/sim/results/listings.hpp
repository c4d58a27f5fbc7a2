// The tables that have a row for each group or job, the same on a terminal and in the report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

struct Listing {
  enum class Mood : std::uint8_t { plain, better, worse };
  struct Cell {
    std::string text;
    Mood mood = Mood::plain;
    std::string change{};
  };

  std::string title, note;
  std::vector<std::vector<Cell>> rows;
  std::size_t headings = 1;    // the first so many rows
  bool ends_in_words = false;  // and not in a figure
};

// The mean waits of each group, and the forecast for each job that waits, if those were asked for.
std::vector<Listing> listings_of(std::span<const Outcome> runs);

// How far the first run matches the waits that the log records. It may be empty if that records
// none.
std::string fidelity_of(std::span<const Outcome> runs);

// "2024-03-01T08:00:00", for a log that has dates.
std::string date_text(const JobLog& log, Time time);

}  // namespace canopy::sim
