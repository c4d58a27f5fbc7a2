// Books amounts of several resource types over time, against a capacity for each.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "planner/timeline.hpp"

namespace canopy {

enum class SpanId : std::int64_t {};

// A type is a position in the list of capacities, and Amounts has one element a type. Windows are
// not empty and lie between epoch and horizon. Misuse throws std::invalid_argument and changes
// nothing.
class MultiPlanner {
 public:
  using Amounts = std::vector<Amount>;

  struct Span {
    Window window;
    Amounts amounts;
    friend bool operator==(const Span&, const Span&) = default;
  };

  explicit MultiPlanner(Amounts capacities);

  bool operator==(const MultiPlanner&) const = default;

  std::size_t types() const { return capacities_.size(); }
  Amount capacity(std::size_t type) const;
  // Spans stay as they are, even if they now hold more than there is.
  void set_capacity(std::size_t type, Amount capacity);

  std::size_t span_count() const { return spans_.size(); }
  const Span& span(SpanId id) const;

  // The amounts must fit. Ids are never used again.
  SpanId book(Window window, const Amounts& amounts);
  void release(SpanId id);
  // Gives back part of a span over its whole window. The span stays, even if nothing is left.
  void shrink(SpanId id, const Amounts& by);
  // The new end must be after the span's start, and any added time must fit.
  void move_end(SpanId id, Time end);

  // Zero, not negative, where more is booked than there is.
  Amount free_at(Time time, std::size_t type) const;
  Amount free_during(Window window, std::size_t type) const;
  // Whether all the amounts are free at every moment of the window.
  bool fits(Window window, const Amounts& amounts) const;

  // The earliest start, not before `from`, at which the amounts fit and end by the horizon.
  std::optional<Time> earliest_fit(Time from, Duration duration, const Amounts& amounts) const;
  // The earliest such start among the moments after `previous` at which the usage changes.
  std::optional<Time> next_fit(Time previous, Duration duration, const Amounts& amounts) const;

 private:
  void require_amounts(const Amounts& amounts) const;
  void require_request(Time from, Duration duration, const Amounts& amounts) const;
  Amounts limits_for(const Amounts& amounts) const;

  Amounts capacities_;
  Timeline used_;
  std::unordered_map<SpanId, Span> spans_;
  std::int64_t last_id_ = 0;
};

}  // namespace canopy
