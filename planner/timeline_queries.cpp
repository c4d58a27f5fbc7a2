// How a timeline is read. A query finds the row that holds the window's start and scans on from
// there. It enters a child only where the child's summary cannot answer.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cassert>

#include "planner/timeline.hpp"

namespace canopy {

bool Timeline::operator==(const Timeline& other) const {
  if (columns() != other.columns()) return false;
  for (std::optional<Time> step = Time::min(); step; step = next_change(*step)) {
    if (next_change(*step) != other.next_change(*step)) return false;
    for (std::size_t column = 0; column < columns(); ++column)
      if (used_at(*step, column) != other.used_at(*step, column)) return false;
  }
  return true;
}

Amount Timeline::used_at(Time time, std::size_t column) const {
  assert(column < columns());
  const std::size_t through = rows_through(time);
  if (is_leaf() || through == 0) return level_before(through, column);
  return level_before(through - 1, column) + child(through - 1).used_at(time, column);
}

Amount Timeline::peak(Window window, std::size_t column) const {
  assert(column < columns());
  if (window.start >= window.end) return 0;
  std::size_t row = rows_through(window.start);
  if (is_leaf()) {
    Amount most = level_before(row, column);
    for (; row < rows_ && time_of(row) < window.end; ++row)
      most = std::max(most, levels(row)[column]);
    return most;
  }
  Amount most = row == 0 ? 0 : level_before(row - 1, column) + child(row - 1).peak(window, column);
  for (; row < rows_ && time_of(row) < window.end; ++row) {
    if (highs(row)[column] <= most) continue;
    const bool covered = row + 1 < rows_ && time_of(row + 1) <= window.end;
    most = covered ? highs(row)[column]
                   : std::max(most, level_before(row, column) + child(row).peak(window, column));
  }
  return most;
}

bool Timeline::stays_within(Window window, std::span<const Amount> limits) const {
  assert(limits.size() == columns());
  for (std::size_t column = 0; column < limits.size(); ++column)
    if (limits[column] < 0 ||
        (limits[column] < max_amount && !keeps_to(window, {column, limits[column]})))
      return window.start >= window.end;
  return true;
}

template <Timeline::Side side>
Time Timeline::first_on(Window window, std::size_t column, Amount limit, Amount base) const {
  assert(column < columns());
  if (window.start >= window.end) return window.end;
  const auto on_side = [&](Amount level) {
    return (base + level > limit) == (side == Side::above);
  };
  const std::size_t through = rows_through(window.start);
  if (through == 0 && on_side(0)) return window.start;
  for (std::size_t row = through == 0 ? 0 : through - 1; row < rows_; ++row) {
    if (time_of(row) >= window.end) break;
    if (!on_side((side == Side::above ? highs(row) : lows(row))[column])) continue;
    const Window rest{std::max(window.start, time_of(row)), window.end};
    if (is_leaf()) return rest.start;
    const Time found =
        child(row).first_on<side>(rest, column, limit, base + level_before(row, column));
    if (found != window.end) return found;
  }
  return window.end;
}

Time Timeline::first_above(Window window, std::size_t column, Amount limit) const {
  return first_on<Side::above>(window, column, limit, 0);
}

std::optional<Time> Timeline::last_above(Window window, std::size_t column, Amount limit) const {
  return window.start < window.end ? last_above(window, column, limit, 0) : std::nullopt;
}

Time Timeline::first_within(Window window, std::size_t column, Amount limit) const {
  return first_on<Side::within>(window, column, limit, 0);
}

std::optional<Time> Timeline::next_change(Time time) const {
  const std::size_t through = rows_through(time);
  if (!is_leaf() && through > 0)
    if (const auto inside = child(through - 1).next_change(time)) return inside;
  if (through == rows_) return std::nullopt;
  return time_of(through);
}

std::optional<Time> Timeline::earliest_within(Time from, Duration duration,
                                              std::span<const Amount> limits) const {
  assert(limits.size() == columns());
  boost::container::small_vector<Limit, 8> real;
  for (std::size_t column = 0; column < limits.size(); ++column) {
    if (limits[column] < 0) return std::nullopt;
    if (limits[column] < max_amount) real.push_back({column, limits[column]});
  }
  if (duration <= Duration::zero()) return from;
  return earliest_among({from, Time::max()}, duration, {real.data(), real.size()}, Time::max());
}

void Timeline::prefetch_last_steps() const {
  constexpr std::size_t cells_in_a_line = 8, lines = 6;
  const std::size_t size = rows_ * row_width();
  for (std::size_t back = 0; back < std::min(size, lines * cells_in_a_line);
       back += cells_in_a_line)
    __builtin_prefetch(&cells_[size - 1 - back]);
}

// Every window has an end, so the last step goes to zero and is within any limits. Whether a step
// is within them is hard to predict, so that is worked out without a branch. There are seldom more
// than two limits, and those two stay in registers. The first step is sought from the end: a
// backlog is planned there, and a bisection would wait for rows that are not in the processor's
// cache.
Time Timeline::earliest_in_leaf(Window starts, Duration duration, std::span<const Limit> limits,
                                Time until) const {
  const std::size_t width = row_width();
  const Time stop = std::min(until, time_of(rows_ - 1));
  const auto scan = [&](auto signs_of_room) {
    Time start = starts.start;
    const Amount* step = cells(rows_ - 1);
    while (step != cells(0) && time_at(*step) > start) step -= width;
    for (Time time = time_at(*step);
         time < stop && time < start + duration && start < starts.end;) {
      const bool is_over = signs_of_room(step + 1) < 0;
      time = time_at(*(step += width));
      start = is_over ? time : start;
    }
    return start;
  };
  if (limits.size() <= 2)
    return scan([one = limits.front(), other = limits.back()](const Amount* levels) {
      return (one.most - levels[one.column]) | (other.most - levels[other.column]);
    });
  return scan([limits](const Amount* levels) {
    Amount signs = 0;
    for (const auto [column, most] : limits) signs |= most - levels[column];
    return signs;
  });
}

// No start up to the window's last excess can succeed, so the search jumps past it, over any
// number of gaps that are too short. It ends once every limit in turn has accepted one start.
Time Timeline::earliest_in_tree(Window starts, Duration duration, std::span<const Limit> limits,
                                Time until) const {
  Time start = starts.start;
  for (std::size_t turn = 0, accepted = 0;
       accepted < limits.size() && start < std::min(starts.end, until);) {
    const auto [column, most] = limits[turn];
    if (const auto excess =
            last_above({start, std::min(start + duration, until)}, column, most, 0)) {
      start = first_within({*excess, Time::max()}, column, most);
      accepted = 0;
    } else {
      turn = (turn + 1) % limits.size();
      ++accepted;
    }
  }
  return start;
}

std::optional<Time> Timeline::last_above(Window window, std::size_t column, Amount limit,
                                         Amount base) const {
  for (std::size_t row = rows_through(window.end - Duration{1}); row-- > 0;) {
    if (base + highs(row)[column] > limit) {
      if (is_leaf()) return time_of(row);
      const Amount child_base = base + level_before(row, column);
      if (const auto found = child(row).last_above(window, column, limit, child_base)) return found;
    }
    if (time_of(row) <= window.start) break;
  }
  return std::nullopt;
}

}  // namespace canopy
