// Books amounts of one resource type over time. Each call means what it does in MultiPlanner.
#pragma once

#include "planner/multi_planner.hpp"

namespace canopy {

class Planner {
 public:
  struct Span {
    Window window;
    Amount amount;
    friend bool operator==(const Span&, const Span&) = default;
  };

  explicit Planner(Amount capacity) : planner_(MultiPlanner::Amounts{capacity}) {}

  bool operator==(const Planner&) const = default;

  Amount capacity() const { return planner_.capacity(0); }
  void set_capacity(Amount capacity) { planner_.set_capacity(0, capacity); }

  std::size_t span_count() const { return planner_.span_count(); }
  Span span(SpanId id) const {
    const MultiPlanner::Span& held = planner_.span(id);
    return {held.window, held.amounts.front()};
  }

  SpanId book(Window window, Amount amount) { return planner_.book(window, {amount}); }
  void release(SpanId id) { planner_.release(id); }
  void shrink(SpanId id, Amount by) { planner_.shrink(id, {by}); }
  void move_end(SpanId id, Time end) { planner_.move_end(id, end); }

  Amount free_at(Time time) const { return planner_.free_at(time, 0); }
  Amount free_during(Window window) const { return planner_.free_during(window, 0); }
  bool fits(Window window, Amount amount) const { return planner_.fits(window, {amount}); }

  std::optional<Time> earliest_fit(Time from, Duration duration, Amount amount) const {
    return planner_.earliest_fit(from, duration, {amount});
  }
  std::optional<Time> next_fit(Time previous, Duration duration, Amount amount) const {
    return planner_.next_fit(previous, duration, {amount});
  }

 private:
  MultiPlanner planner_;
};

}  // namespace canopy
