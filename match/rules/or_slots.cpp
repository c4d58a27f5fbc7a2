#include "match/rules/or_slots.hpp"

#include <fmt/core.h>

#include "resource/limits.hpp"

namespace canopy {
namespace {

// Branch and bound. More of an earlier shape is tried first, so the first longest mix is the one.
class Mixer {
 public:
  Mixer(const Entry& slot, std::span<const Amount> supplies)
      : left_(supplies.begin(), supplies.end()), mix_(slot.alternatives.size()), best_(mix_) {
    for (const Alternative& alternative : slot.alternatives) {
      std::vector<Amount>& cost = costs_.emplace_back(supplies.size());
      for (const Alternative::Requirement& requirement : alternative.requirements)
        cost[requirement.entry] =
            capped_sum(cost[requirement.entry],
                       requirement.amount_within(supplies[requirement.entry]).value_or(unlimited));
    }
  }

  std::vector<Amount> solve() && {
    extend(0, 0);
    return std::move(best_);
  }

 private:
  void extend(std::size_t shape, Amount length) {
    if (shape == costs_.size()) {
      if (length > best_length_) std::tie(best_, best_length_) = std::pair(mix_, length);
      return;
    }
    const Amount ceiling = capped_sum(length, ceiling_from(shape));
    const bool is_last = shape + 1 == costs_.size();
    for (Amount count = most_of(shape); count >= 0 && ceiling > best_length_; --count) {
      mix_[shape] = count;
      spend(shape, count);
      extend(shape + 1, length + count);
      spend(shape, -count);
      if (is_last) break;
    }
  }

  Amount most_of(std::size_t shape) {
    count_steps(left_.size());
    Amount most = unlimited;
    for (std::size_t type = 0; type < left_.size(); ++type)
      if (costs_[shape][type] > 0) most = std::min(most, left_[type] / costs_[shape][type]);
    return most;
  }

  // No more slots than the shapes give apart, nor than a type that they all need can serve.
  Amount ceiling_from(std::size_t first) {
    Amount ceiling = 0;
    std::vector<Amount> cheapest(left_.size(), unlimited);
    for (std::size_t shape = first; shape < costs_.size(); ++shape) {
      const Amount most = most_of(shape);
      if (most == 0) continue;
      ceiling = capped_sum(ceiling, most);
      for (std::size_t type = 0; type < left_.size(); ++type)
        cheapest[type] = std::min(cheapest[type], costs_[shape][type]);
    }
    for (std::size_t type = 0; type < left_.size(); ++type)
      if (cheapest[type] > 0) ceiling = std::min(ceiling, left_[type] / cheapest[type]);
    return ceiling;
  }

  void spend(std::size_t shape, Amount count) {
    for (std::size_t type = 0; type < left_.size(); ++type)
      left_[type] -= count * costs_[shape][type];
  }

  void count_steps(std::size_t steps) {
    if ((steps_ += steps) > limits::or_slot_steps)
      throw SearchTooLong(
          fmt::format("the search for the best mix of or-slot shapes passes the limit of {} steps",
                      limits::or_slot_steps));
  }

  std::vector<std::vector<Amount>> costs_;  // by shape, then by type
  std::vector<Amount> left_, mix_, best_;
  Amount best_length_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

std::vector<Amount> longest_mix(const Entry& slot, std::span<const Amount> supplies) {
  return Mixer(slot, supplies).solve();
}

}  // namespace canopy
