#include "resource/text/duration.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "resource/error.hpp"
#include "resource/text/quote.hpp"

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

Duration parse_duration(std::string_view text) {
  constexpr Duration longest = horizon - epoch;
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const Unit* unit = std::ranges::find(units, text.substr(stop - text.data()), &Unit::suffix);
  if (error != std::errc{} || unit == std::end(units) || !(number >= 0))
    throw InputError(
        "a duration must be a number with an optional unit (ms, s, m, h or d), such "
        "as 90, 30m or 1.5h; got " +
        quote(text));

  if (std::isinf(number) && unit->suffix.empty()) return longest;
  const double seconds = std::ceil(number * unit->seconds * less_a_hair);
  if (seconds > static_cast<double>(longest.count()))
    throw InputError("the duration " + quote(text) + " passes the limit of 100 years");
  return Duration(static_cast<Duration::rep>(seconds));
}

}  // namespace canopy
