// How a timeline changes. timeline_queries.cpp reads it.
#include "planner/timeline.hpp"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

namespace canopy {

Timeline::Timeline(const Timeline& other) : columns_(other.columns_) {
  if (!other.is_leaf()) children_ = std::make_unique<std::vector<Timeline>>(*other.children_);
  reserve_rows(other.rows_);
  std::copy(other.cells(0), other.cells(other.rows_), cells(0));
  rows_ = other.rows_;
}

Timeline::Timeline(Timeline&& other) noexcept
    : cells_(std::move(other.cells_)),
      children_(std::move(other.children_)),
      columns_(other.columns_),
      rows_(std::exchange(other.rows_, 0)),
      capacity_(std::exchange(other.capacity_, 0)) {}

Timeline& Timeline::operator=(Timeline other) noexcept {
  std::swap(cells_, other.cells_);
  std::swap(children_, other.children_);
  std::swap(columns_, other.columns_);
  std::swap(rows_, other.rows_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

void Timeline::add(Window window, std::span<const Amount> amounts) { change(window, amounts, 1); }

void Timeline::subtract(Window window, std::span<const Amount> amounts) {
  change(window, amounts, -1);
}

void Timeline::change(Window window, std::span<const Amount> amounts, Amount sign) {
  assert(amounts.size() == columns());
  if (window.start >= window.end) return;
  if (is_leaf()) {
    const std::size_t first = ensure_step(window.start);
    const std::size_t last = ensure_step(window.end);
    raise_rows(first, last, amounts.data(), sign);
    drop_step_if_flat(last);
    drop_step_if_flat(first);
  } else {
    change_from(window.start, amounts, sign);
    change_from(window.end, amounts, -sign);
  }
  rebalance_root();
}

void Timeline::change_from(Time time, std::span<const Amount> amounts, Amount sign) {
  if (is_leaf()) {
    const std::size_t row = ensure_step(time);
    raise_rows(row, rows_, amounts.data(), sign);
    drop_step_if_flat(row);
    return;
  }
  const std::size_t row = std::max<std::size_t>(rows_through(time), 1) - 1;
  child(row).change_from(time, amounts, sign);
  raise_rows(row + 1, rows_, amounts.data(), sign);
  rebalance_child(row, amounts);
}

void Timeline::raise_rows(std::size_t first, std::size_t last, const Amount* amounts, Amount sign) {
  const std::size_t width = row_width();
  // An inner row has three cells a column, and they lie columns() apart.
  for (std::size_t column = 0; column < columns(); ++column) {
    const Amount rise = sign * amounts[column];
    if (rise == 0) continue;
    for (std::size_t cell = 1 + column; cell < width; cell += columns())
      for (std::size_t row = first; row < last; ++row) cells_[row * width + cell] += rise;
  }
}

std::size_t Timeline::ensure_step(Time time) {
  const std::size_t row = rows_through(time);
  if (row > 0 && time_of(row - 1) == time) return row - 1;
  insert_row(row);
  *cells(row) = seconds_of(time);
  for (std::size_t column = 0; column < columns(); ++column)
    levels(row)[column] = level_before(row, column);
  return row;
}

void Timeline::drop_step_if_flat(std::size_t row) {
  for (std::size_t column = 0; column < columns(); ++column)
    if (levels(row)[column] != level_before(row, column)) return;
  erase_row(row);
}

void Timeline::reserve_rows(std::size_t count) {
  if (count <= capacity_) return;
  // One booking is two rows, which is also the most by which a node overflows before it splits.
  const std::size_t doubled = std::clamp<std::size_t>(std::size_t{2} * rows_, 2, max_rows() + 2);
  const std::size_t capacity = std::max(count, doubled);
  auto grown = std::make_unique_for_overwrite<Amount[]>(capacity * row_width());
  std::copy(cells(0), cells(rows_), grown.get());
  cells_ = std::move(grown);
  capacity_ = static_cast<std::uint16_t>(capacity);
}

void Timeline::insert_row(std::size_t row) {
  reserve_rows(rows_ + 1);
  std::copy_backward(cells(row), cells(rows_), cells(rows_ + 1));
  ++rows_;
}

void Timeline::erase_row(std::size_t row) {
  std::copy(cells(row + 1), cells(rows_), cells(row));
  --rows_;
}

// Moves the source's rows from `first` on, with their children, to the end of this node.
void Timeline::append_rows(Timeline& source, std::size_t first) {
  const std::size_t kept = rows_;
  const std::size_t total = kept + source.rows_ - first;
  reserve_rows(total);
  if (!source.is_leaf()) {
    const auto moved = source.children_->begin() + first;
    std::move(moved, source.children_->end(), std::back_inserter(*children_));
    source.children_->erase(moved, source.children_->end());
  }
  std::copy(source.cells(first), source.cells(source.rows_), cells(kept));
  if (first > 0) raise_rows(kept, total, source.levels(first - 1), -1);
  if (kept > 0) raise_rows(kept, total, levels(kept - 1), 1);
  rows_ = static_cast<std::uint16_t>(total);
  source.rows_ = static_cast<std::uint16_t>(first);
}

void Timeline::summarize_child(std::size_t row, std::span<const Amount> change) {
  const Timeline& node = child(row);
  // A step that comes or goes at the front brings a level with it in every column.
  if (time_of(row) != node.time_of(0)) change = {};
  *cells(row) = seconds_of(node.time_of(0));
  const std::size_t width = node.row_width(), size = width * node.rows_;
  for (std::size_t column = 0; column < columns(); ++column) {
    if (!change.empty() && change[column] == 0) continue;
    const Amount *const all_highs = node.highs(0) + column, *const all_lows = node.lows(0) + column;
    Amount high = *all_highs, low = *all_lows;
#pragma GCC unroll 4
    for (std::size_t cell = width; cell < size; cell += width) {
      high = std::max(high, all_highs[cell]);
      low = std::min(low, all_lows[cell]);
    }
    const Amount base = level_before(row, column);
    levels(row)[column] = base + node.level_before(node.rows_, column);
    highs(row)[column] = base + high;
    lows(row)[column] = base + low;
  }
}

void Timeline::rebalance_child(std::size_t row, std::span<const Amount> change) {
  // A quarter, not a half, so that booking and releasing one span cannot split and merge by turns.
  if (child(row).rows_ < child(row).max_rows() / 4) {
    if (row > 0) --row;
    merge_children(row);
    change = {};
  }
  if (child(row).rows_ > child(row).max_rows()) {
    split_child(row);
  } else {
    summarize_child(row, change);
  }
}

void Timeline::split_child(std::size_t row) {
  Timeline later(columns());
  if (!child(row).is_leaf()) later.children_ = std::make_unique<std::vector<Timeline>>();
  later.append_rows(child(row), child(row).rows_ / 2);
  children_->insert(children_->begin() + row + 1, std::move(later));
  insert_row(row + 1);
  summarize_child(row);
  summarize_child(row + 1);
}

void Timeline::merge_children(std::size_t left) {
  child(left).append_rows(child(left + 1), 0);
  children_->erase(children_->begin() + left + 1);
  erase_row(left + 1);
}

void Timeline::rebalance_root() {
  // Room for a booking or two stays, since a vertex that has had a job is likely to get another.
  constexpr std::size_t rows_kept = 4;
  if (empty() && capacity_ > rows_kept) {
    cells_.reset();
    capacity_ = 0;
  } else if (rows_ > max_rows()) {
    Timeline root(columns());
    root.children_ = std::make_unique<std::vector<Timeline>>();
    root.insert_row(0);
    root.children_->push_back(std::move(*this));
    root.split_child(0);
    *this = std::move(root);
  } else if (rows_ == 1 && !is_leaf()) {
    *this = std::move(child(0));
  }
}

}  // namespace canopy
