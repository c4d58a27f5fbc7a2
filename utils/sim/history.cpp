#include "utils/sim/history.hpp"

#include <algorithm>

namespace canopy::sim {
namespace {

constexpr std::size_t most_steps = 1000;

double fraction_of(History::Use use) { return use.available > 0 ? use.held / use.available : 0; }

}  // namespace

History::History(std::vector<std::string> types, Time start, bool keeps_series)
    : types_(std::move(types)),
      start_(start),
      now_(start),
      last_end_(start),
      keeps_series_(keeps_series),
      sums_{std::vector<Use>(types_.size())},
      counted_(sums_.uses) {}

void History::Sums::add(double length, std::size_t queued, std::span<const Use> state) {
  seconds += length;
  waiting += length * double(queued);
  for (std::size_t i = 0; i < uses.size(); ++i) {
    uses[i].held += length * state[i].held;
    uses[i].available += length * state[i].available;
  }
}

void History::record(Time end, std::size_t waiting, std::span<const Use> uses, double stranded) {
  if (end <= now_) return;
  stranded_ += double((end - now_).count()) * stranded;
  sums_.add(double((end - now_).count()), waiting, uses);
  while (keeps_series_ && end > start_ + step_ * Amount{most_steps}) double_the_step();
  while (keeps_series_ && now_ < end) {
    const Amount step = (now_ - start_) / step_;
    const Time until = std::min(end, start_ + step_ * (step + 1));
    if (step == std::ssize(steps_)) steps_.push_back({std::vector<Use>(types_.size())});
    steps_.back().add(double((until - now_).count()), waiting, uses);
    now_ = until;
  }
  now_ = end;
}

void History::double_the_step() {
  std::vector<Sums> pairs;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (i % 2 == 0) {
      pairs.push_back(std::move(steps_[i]));
      continue;
    }
    pairs.back().seconds += steps_[i].seconds;
    pairs.back().waiting += steps_[i].waiting;
    for (std::size_t type = 0; type < types_.size(); ++type) {
      pairs.back().uses[type].held += steps_[i].uses[type].held;
      pairs.back().uses[type].available += steps_[i].uses[type].available;
    }
  }
  steps_ = std::move(pairs);
  step_ *= 2;
}

void History::append_utilisation(std::vector<Figure>& totals) const {
  for (std::size_t i = 0; i < types_.size(); ++i)
    totals.push_back({"utilisation_" + types_[i], types_[i] + " utilisation",
                      Figure::Unit::fraction, fraction_of(counted_[i])});
}

Series History::series() const {
  Series series{start_, step_};
  for (const std::string& type : types_) series.use.push_back({type});
  for (Amount i = 0; i < std::ssize(steps_) && start_ + step_ * i < last_end_; ++i) {
    series.queue_length.push_back(steps_[i].waiting / steps_[i].seconds);
    for (std::size_t type = 0; type < types_.size(); ++type)
      series.use[type].fraction.push_back(fraction_of(steps_[i].uses[type]));
  }
  return series;
}

}  // namespace canopy::sim
