// A naive model of a timeline, with one array element a second, and the dice of the random tests.
#pragma once

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

#include "planner/time.hpp"

namespace canopy::test {

inline Window during(std::int64_t start, std::int64_t end) {
  return {time_at(start), time_at(end)};
}

class PlainTimeline {
 public:
  PlainTimeline(std::size_t columns, std::int64_t length)
      : length_(length), used_(columns, std::vector<Amount>(length)) {}

  void add(Window window, const std::vector<Amount>& amounts, Amount sign = 1) {
    const std::int64_t start = seconds_of(window.start), end = seconds_of(window.end);
    for (std::size_t column = 0; column < used_.size(); ++column)
      for (std::int64_t second = start; second < end; ++second)
        used_[column][second] += sign * amounts[column];
  }

  Amount used_at(std::int64_t second, std::size_t column) const {
    return second >= 0 && second < length_ ? used_[column][second] : 0;
  }

  Amount peak(Window window, std::size_t column) const {
    Amount most = 0;
    first_where(window, [&](std::int64_t second) {
      most = std::max(most, used_at(second, column));
      return false;
    });
    return most;
  }

  Time first_above(Window window, std::size_t column, Amount limit) const {
    return first_where(window, [&](auto second) { return used_at(second, column) > limit; });
  }

  Time first_within(Window window, std::size_t column, Amount limit) const {
    return first_where(window, [&](auto second) { return used_at(second, column) <= limit; });
  }

  bool stays_within(Window window, const std::vector<Amount>& limits) const {
    return first_where(window, [&](auto second) { return exceeds(second, limits); }) == window.end;
  }

  std::optional<Time> next_change(Time time) const {
    for (std::int64_t second = seconds_of(time) + 1; second <= length_; ++second)
      for (std::size_t column = 0; column < used_.size(); ++column)
        if (used_at(second, column) != used_at(second - 1, column)) return time_at(second);
    return std::nullopt;
  }

  std::optional<Time> earliest_within(Time from, Duration duration,
                                      const std::vector<Amount>& limits) const {
    if (exceeds(length_, limits)) return std::nullopt;
    std::int64_t start = seconds_of(from);
    const std::int64_t seconds = duration.count();
    for (std::int64_t second = start; second < start + seconds; ++second)
      if (exceeds(second, limits)) start = second + 1;
    return time_at(start);
  }

 private:
  template <class Test>
  static Time first_where(Window window, Test test) {
    const std::int64_t end = seconds_of(window.end);
    for (std::int64_t second = seconds_of(window.start); second < end; ++second)
      if (test(second)) return time_at(second);
    return window.end;
  }

  bool exceeds(std::int64_t second, const std::vector<Amount>& limits) const {
    for (std::size_t column = 0; column < used_.size(); ++column)
      if (used_at(second, column) > limits[column]) return true;
    return false;
  }

  std::int64_t length_;
  std::vector<std::vector<Amount>> used_;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return std::uniform_int_distribution<std::int64_t>(low, high)(engine_);
  }

  // A window inside [0, length). Most are short, and one in twenty may be of any length.
  Window window(std::int64_t length) {
    const std::int64_t start = between(0, length - 1);
    const std::int64_t longest = between(0, 19) == 0 ? length : 40;
    return during(start, std::min(length, start + between(1, longest)));
  }

  std::vector<Amount> amounts(std::size_t count, Amount most) {
    std::vector<Amount> result(count);
    for (Amount& amount : result) amount = between(0, most);
    return result;
  }

  // Removes a random element and returns it.
  template <class T>
  T take(std::vector<T>& items) {
    std::swap(items[between(0, std::ssize(items) - 1)], items.back());
    T taken = std::move(items.back());
    items.pop_back();
    return taken;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace canopy::test
