#include <fmt/core.h>

#include <algorithm>

#include "match/jobspec.hpp"
#include "match/jobspec/reading.hpp"
#include "resource/error.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

void require_least(std::string_view what, Amount value, Amount least) {
  if (value < least)
    throw InputError(fmt::format("{} must be at least {}, got {}", what, least, value));
}

// The next value of a `*` or `^` range, unless it passes the bound.
std::optional<Amount> next_within(const Count::Range& range, Amount value, Amount bound) {
  const Amount factor = range.op == '*' ? range.operand : value;
  for (Amount times = range.op == '*' ? 1 : range.operand - 1; times > 0; --times) {
    if (value > bound / factor) return std::nullopt;
    value *= factor;
  }
  return value;
}

// The bound is at least the range's min.
Amount last_within(const Count::Range& range, Amount bound) {
  if (range.op == '+') return bound - (bound - range.min) % range.operand;
  Amount value = range.min;
  while (const auto next = next_within(range, value, bound)) value = *next;
  return value;
}

Count::Range parse_range(std::string_view text) {
  const auto number = [text](std::string_view digits) {
    if (const auto value = parse_digits(digits)) return *value;
    throw InputError(
        fmt::format("count must be a positive integer, a range such as 2-8 or 2+, or a list such "
                    "as 1,2,4; got {}",
                    quote(text)));
  };
  const auto [bounds, step] = cut_at(without_brackets(text), ':');
  Count::Range range{};
  if (bounds.ends_with('+')) {
    range.min = number(bounds.substr(0, bounds.size() - 1));
  } else {
    const auto [min, max] = cut_at(bounds, '-');
    range.min = number(min);
    range.max = number(max.value_or(step ? "" : min));
  }
  if (step) {
    const auto [operand, op] = cut_at(*step, ':');
    range.operand = number(operand);
    range.op = parse_count_operator(op.value_or("+"));
  }
  return range;
}

}  // namespace

char parse_count_operator(std::string_view text) {
  if (text != "+" && text != "*" && text != "^")
    throw InputError("the operator of a count must be +, * or ^, got " + quote(text));
  return text.front();
}

Count::Count(Amount exactly) : range_{exactly, exactly} { require_least("count", exactly, 1); }

Count::Count(Range range) : range_(range) {
  require_least("the min of a count", range.min, 1);
  require_least("the max of a count", range.max, range.min);
  require_least("the operand of a count", range.operand, 1);
  if (range.op != '+') require_least("the operand of a count with * or ^", range.operand, 2);
  if (range.op == '^') require_least("the min of a count with ^", range.min, 2);
  if (range.max != unlimited) range_.max = last_within(range, range.max);
}

Count::Count(Idset values) : range_{}, values_(std::move(values)) {
  if (values_.empty()) throw InputError("count allows no value");
  range_ = {values_.ranges().front().first, values_.ranges().back().last};
  require_least("count", range_.min, 1);
}

Count Count::parse(std::string_view text) {
  if (const auto number = parse_integer(text)) return Count(*number);
  if (text.find(',') != std::string_view::npos) return Count(Idset(text));
  return Count(parse_range(text));
}

std::string Count::text() const {
  if (is_fixed()) return std::to_string(range_.min);
  if (!values_.empty()) return values_.text();
  const std::string end = range_.max == unlimited ? "+" : fmt::format("-{}", range_.max);
  if (range_.op != '+')
    return fmt::format("{}{}:{}:{}", range_.min, end, range_.operand, range_.op);
  if (range_.operand != 1) return fmt::format("{}{}:{}", range_.min, end, range_.operand);
  return fmt::format("{}{}", range_.min, end);
}

std::optional<Amount> Count::largest_within(Amount supply) const {
  if (supply < range_.min) return std::nullopt;
  if (supply >= range_.max && range_.max != unlimited) return range_.max;
  if (values_.empty()) return last_within(range_, supply);
  const auto above = std::ranges::upper_bound(values_.ranges(), supply, {}, &IdRange::first);
  return std::min(supply, std::prev(above)->last);
}

}  // namespace canopy
