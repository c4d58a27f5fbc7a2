#include "resource/text/duration.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "resource/error.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

struct Unit {
  std::string_view suffix;
  double seconds;
};

constexpr Unit units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}};

// 1.1h comes to a hair over 3960 as a double, which must not be rounded up to 3961.
constexpr double less_a_hair = 1 - 1e-14;

}  // namespace

std::optional<double> parse_slurm_time(std::string_view text) {
  const auto [first, after_days] = cut_at(text, '-');
  const std::string_view clock = after_days.value_or(first);
  const auto colons = std::ranges::count(clock, ':');
  double seconds = after_days ? 86400 * double(parse_digits(first).value_or(-1)) : 0;
  bool is_sound = colons <= 2 && seconds >= 0 && !clock.empty();
  double unit = after_days || colons == 2 ? 3600 : 60;
  for_each_piece(clock, ':', [&](std::string_view piece) {
    const auto number = parse_digits(piece);
    is_sound &= number.has_value();
    seconds += double(number.value_or(0)) * std::exchange(unit, unit / 60);
  });
  return is_sound ? std::optional(seconds) : std::nullopt;
}

Duration parse_duration(std::string_view text) {
  constexpr Duration longest = horizon - epoch;
  if (text == "UNLIMITED") return longest;
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const Unit* unit = std::ranges::find(units, text.substr(stop - text.data()), &Unit::suffix);
  if (error != std::errc{} || unit == std::end(units) || !(number >= 0)) {
    const auto seconds = parse_slurm_time(text);
    if (!seconds)
      throw InputError(
          "a duration must be a number with an optional unit (ms, s, m, h or d), such "
          "as 90, 30m or 1.5h, or a time such as 01:30:00 or 2-12; got " +
          quote(text));
    number = *seconds;
    unit = std::begin(units);
  }

  if (std::isinf(number) && unit->suffix.empty()) return longest;
  const double seconds = std::ceil(number * unit->seconds * less_a_hair);
  if (seconds > static_cast<double>(longest.count()))
    throw InputError("the duration " + quote(text) + " passes the limit of 100 years");
  return Duration(static_cast<Duration::rep>(seconds));
}

}  // namespace canopy
