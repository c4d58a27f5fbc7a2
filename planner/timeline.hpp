// How much of several resource types is in use over time: a step function with one column a type.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "planner/time.hpp"

namespace canopy {

// A timeline knows no capacities, so like vertices can share theirs and a capacity can fall below
// what is booked. Every span of amounts has one element a column. Updates and window queries take
// logarithmic time in the number of steps, and a new timeline owns no heap memory.
class Timeline {
 public:
  // The most that a column may hold at any moment.
  static constexpr Amount max_amount = unlimited / 2;

  // The queries that are asked most often take only the columns that have a limit.
  struct Limit {
    std::size_t column;
    Amount most;  // not negative

    friend bool operator==(const Limit&, const Limit&) = default;
  };

  explicit Timeline(std::size_t columns) : columns_(static_cast<std::uint32_t>(columns)) {}
  Timeline(const Timeline& other);
  Timeline(Timeline&& other) noexcept;
  Timeline& operator=(Timeline other) noexcept;
  ~Timeline() = default;

  // Compares the step functions, however they came about.
  bool operator==(const Timeline& other) const;

  std::size_t columns() const { return columns_; }
  bool empty() const { return rows_ == 0; }
  // The levels of the tree: 1 while the steps fit one flat array.
  std::size_t depth() const { return is_leaf() ? 1 : 1 + child(0).depth(); }

  void add(Window window, std::span<const Amount> amounts);
  void subtract(Window window, std::span<const Amount> amounts);

  Amount used_at(Time time, std::size_t column) const;
  // The most that is in use at any moment of the window.
  Amount peak(Window window, std::size_t column) const;
  // Whether no column exceeds its limit at any moment of the window.
  bool stays_within(Window window, std::span<const Amount> limits) const;
  bool keeps_to(Window window, Limit limit) const {
    if (!is_leaf()) return first_above(window, limit.column, limit.most) == window.end;
    for (std::size_t row = std::max<std::size_t>(rows_through(window.start), 1) - 1;
         row < rows_ && time_of(row) < window.end; ++row)
      if (levels(row)[limit.column] > limit.most) return window.start >= window.end;
    return true;
  }

  // For a caller that will soon ask about the last steps, and has other timelines to read
  // meanwhile.
  void prefetch_last_steps() const;

  // The first moment of the window at which the column exceeds the limit, or else its end.
  Time first_above(Window window, std::size_t column, Amount limit) const;
  // The first moment of the window at which the column is within the limit, or else its end.
  Time first_within(Window window, std::size_t column, Amount limit) const;
  // When the last step began that exceeds the limit during the window.
  std::optional<Time> last_above(Window window, std::size_t column, Amount limit) const;
  // The first step after `time`.
  std::optional<Time> next_change(Time time) const;
  // The earliest start, not before `from`, from which all columns stay within their limits for
  // `duration`. There is none only if a limit is negative.
  std::optional<Time> earliest_within(Time from, Duration duration,
                                      std::span<const Amount> limits) const;
  // The same among `starts`. What is in use from `until` on
  // does not count. If there is no such start, the result is not before the end of `starts`.
  Time earliest_among(Window starts, Duration duration, std::span<const Limit> limits,
                      Time until) const {
    if (empty() || limits.empty()) return starts.start;
    return is_leaf() ? earliest_in_leaf(starts, duration, limits, until)
                     : earliest_in_tree(starts, duration, limits, until);
  }

 private:
  // A timeline is a node of a B+-tree, and holds a table of rows sorted by time.
  //
  //   leaf row:   time of a step        | levels from then on
  //   inner row:  a child's first step  | levels after its last | its highest | its lowest
  //
  // Levels count from what was in use just before the node's first step. So each child is a
  // timeline in its own right, and a change leaves the children to its right untouched.
  bool is_leaf() const { return !children_; }
  std::size_t row_width() const { return 1 + std::size_t{columns_} * (is_leaf() ? 1 : 3); }
  std::size_t max_rows() const { return is_leaf() ? 64 : 32; }
  Amount* cells(std::size_t row) const { return cells_.get() + row * row_width(); }
  Time time_of(std::size_t row) const { return time_at(*cells(row)); }
  Amount* levels(std::size_t row) const { return cells(row) + 1; }
  Amount* highs(std::size_t row) const { return levels(row) + (is_leaf() ? 0 : columns()); }
  Amount* lows(std::size_t row) const { return levels(row) + (is_leaf() ? 0 : 2 * columns()); }
  Amount level_before(std::size_t row, std::size_t column) const {
    return row == 0 ? 0 : levels(row - 1)[column];
  }
  Timeline& child(std::size_t row) const { return (*children_)[row]; }

  // How many rows start at or before `time`. The search has no branch to mispredict.
  std::size_t rows_through(Time time) const {
    if (empty()) return 0;
    // Most questions are about now, which comes before the end of any job.
    if (rows_ == 1 || time < time_of(1)) return time_of(0) <= time ? 1 : 0;
    std::size_t first = 0;
    for (std::size_t count = rows_; count > 1; count -= count / 2)
      first += time_of(first + count / 2) <= time ? count / 2 : 0;
    return first + (time_of(first) <= time ? 1 : 0);
  }

  void change(Window window, std::span<const Amount> amounts, Amount sign);
  void change_from(Time time, std::span<const Amount> amounts, Amount sign);
  void raise_rows(std::size_t first, std::size_t last, const Amount* amounts, Amount sign);
  std::size_t ensure_step(Time time);
  void drop_step_if_flat(std::size_t row);

  void reserve_rows(std::size_t count);
  void insert_row(std::size_t row);
  void erase_row(std::size_t row);
  void append_rows(Timeline& source, std::size_t first);

  // If the child has had just one change, the columns that were 0 in it need no new summary.
  void summarize_child(std::size_t row, std::span<const Amount> change = {});
  void rebalance_child(std::size_t row, std::span<const Amount> change);
  void split_child(std::size_t row);
  void merge_children(std::size_t left);
  void rebalance_root();

  // `base` is the level that this node counts from.
  enum class Side : std::uint8_t { above, within };
  template <Side side>
  Time first_on(Window window, std::size_t column, Amount limit, Amount base) const;
  std::optional<Time> last_above(Window window, std::size_t column, Amount limit,
                                 Amount base) const;
  Time earliest_in_leaf(Window starts, Duration duration, std::span<const Limit> limits,
                        Time until) const;
  Time earliest_in_tree(Window starts, Duration duration, std::span<const Limit> limits,
                        Time until) const;

  // Not a vector: a machine has a timeline for each inner vertex, and most stay empty.
  std::unique_ptr<Amount[]> cells_;
  std::unique_ptr<std::vector<Timeline>> children_;
  std::uint32_t columns_;
  std::uint16_t rows_ = 0, capacity_ = 0;
};

}  // namespace canopy
