// The numbers of logs, and how large they may be.
#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

#include "planner/time.hpp"
#include "resource/limits.hpp"
#include "resource/text/number.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

struct Range {
  double least, most;

  bool holds(double number) const { return number >= least && number <= most; }
  std::string text() const { return fmt::format("from {:.0f} to {:.0f}", least, most); }
};

inline constexpr double longest = seconds_of(horizon);
inline constexpr Range times{0, longest};
// A log may write -1 for a length that it does not know.
inline constexpr Range lengths{-longest, longest};
inline constexpr Range counts{0, limits::log_count};
inline constexpr Range positive_counts{1, limits::log_count};
inline constexpr Range mebibytes{0, limits::log_mebibytes};
// Every whole number in it is exact as a double.
inline constexpr Range any_number{-9e15, 9e15};

// The whole text as a finite number: "12", "+1.5" or "1e3".
inline std::optional<double> parse_number(std::string_view text) {
  if (const auto whole = parse_integer(text)) return static_cast<double>(*whole);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc{} || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

// Halves go to the even neighbour.
inline Amount rounded(double number) { return std::llrint(number); }
inline Amount rounded_up(double number) { return static_cast<Amount>(std::ceil(number)); }
inline Amount hundredths(double number) { return rounded(number * hundredths_in_one); }
// For LoggedJob::recorded_wait.
inline std::int32_t wait_or_unknown(double seconds) {
  return Range{0, INT32_MAX}.holds(seconds) ? std::int32_t(seconds) : -1;
}
inline Duration whole_seconds(double number) { return Duration(static_cast<Amount>(number)); }

}  // namespace canopy::sim
