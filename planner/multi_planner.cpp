#include "planner/multi_planner.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

namespace canopy {
namespace {

void require(bool condition, const char* cause) {
  if (!condition) throw std::invalid_argument(cause);
}

void require_capacity(Amount capacity) {
  require(capacity >= 0, "a capacity must not be negative");
  require(capacity <= Timeline::max_amount, "a capacity must be below 2^62");
}

void require_time(Time time) {
  require(epoch <= time && time <= horizon, "a time must lie between the epoch and the horizon");
}

void require_window(Window window) {
  require_time(window.start);
  require_time(window.end);
  require(window.start < window.end, "a window must end after it starts");
}

}  // namespace

MultiPlanner::MultiPlanner(Amounts capacities)
    : capacities_(std::move(capacities)), used_(capacities_.size()) {
  require(types() > 0, "a planner needs at least one type");
  std::ranges::for_each(capacities_, require_capacity);
}

Amount MultiPlanner::capacity(std::size_t type) const {
  require(type < types(), "the planner has no such type");
  return capacities_[type];
}

void MultiPlanner::set_capacity(std::size_t type, Amount capacity) {
  require(type < types(), "the planner has no such type");
  require_capacity(capacity);
  capacities_[type] = capacity;
}

const MultiPlanner::Span& MultiPlanner::span(SpanId id) const {
  const auto found = spans_.find(id);
  require(found != spans_.end(), "the planner has no such span");
  return found->second;
}

SpanId MultiPlanner::book(Window window, const Amounts& amounts) {
  require(fits(window, amounts), "the amounts are not free during the window");
  const SpanId id{++last_id_};
  spans_.emplace(id, Span{window, amounts});
  used_.add(window, amounts);
  return id;
}

void MultiPlanner::release(SpanId id) {
  const Span& held = span(id);
  used_.subtract(held.window, held.amounts);
  spans_.erase(id);
}

void MultiPlanner::shrink(SpanId id, const Amounts& by) {
  require_amounts(by);
  require(std::ranges::equal(by, span(id).amounts, std::less_equal{}),
          "a span cannot shrink by more than it holds");
  Span& held = spans_.at(id);
  used_.subtract(held.window, by);
  std::ranges::transform(held.amounts, by, held.amounts.begin(), std::minus{});
}

void MultiPlanner::move_end(SpanId id, Time end) {
  require_window({span(id).window.start, end});
  Span& held = spans_.at(id);
  if (end > held.window.end) {
    const Window added{held.window.end, end};
    require(fits(added, held.amounts), "the span's amounts are not free until the new end");
    used_.add(added, held.amounts);
  } else {
    used_.subtract({end, held.window.end}, held.amounts);
  }
  held.window.end = end;
}

Amount MultiPlanner::free_at(Time time, std::size_t type) const {
  require_time(time);
  const Amount total = capacity(type);
  return std::max<Amount>(0, total - used_.used_at(time, type));
}

Amount MultiPlanner::free_during(Window window, std::size_t type) const {
  require_window(window);
  const Amount total = capacity(type);
  return std::max<Amount>(0, total - used_.peak(window, type));
}

bool MultiPlanner::fits(Window window, const Amounts& amounts) const {
  require_window(window);
  require_amounts(amounts);
  return used_.stays_within(window, limits_for(amounts));
}

std::optional<Time> MultiPlanner::earliest_fit(Time from, Duration duration,
                                               const Amounts& amounts) const {
  require_request(from, duration, amounts);
  if (duration > horizon - from) return std::nullopt;
  const auto start = used_.earliest_within(from, duration, limits_for(amounts));
  return start && duration <= horizon - *start ? start : std::nullopt;
}

std::optional<Time> MultiPlanner::next_fit(Time previous, Duration duration,
                                           const Amounts& amounts) const {
  require_request(previous, duration, amounts);
  const auto change = used_.next_change(previous);
  return change ? earliest_fit(*change, duration, amounts) : std::nullopt;
}

void MultiPlanner::require_amounts(const Amounts& amounts) const {
  require(amounts.size() == types(), "there must be one amount for each type");
  require(std::ranges::min(amounts) >= 0, "an amount must not be negative");
}

void MultiPlanner::require_request(Time from, Duration duration, const Amounts& amounts) const {
  require_time(from);
  require(duration > Duration::zero(), "a duration must be positive");
  require_amounts(amounts);
}

// How much may be in use for the amounts still to fit. A type that is not asked for never stands
// in the way, even where more of it is booked than there is.
MultiPlanner::Amounts MultiPlanner::limits_for(const Amounts& amounts) const {
  Amounts limits(types());
  for (std::size_t type = 0; type < types(); ++type)
    limits[type] = amounts[type] == 0 ? unlimited : capacities_[type] - amounts[type];
  return limits;
}

}  // namespace canopy
