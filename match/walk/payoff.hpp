// Says whether something is asked for so often that keeping a table of it up to date costs less
// than reading the planners of all nodes each time. Costs are counted in nodes read.
#pragma once

#include "match/walk/indexed_entry.hpp"

namespace canopy {

class Payoff {
 public:
  // Making a table takes many readings of all nodes, so the verdict turns only after so many.
  explicit Payoff(Amount readings_to_turn) : readings_to_turn_(readings_to_turn) {}

  // Notes one more search, which the table would spare so many readings of all nodes.
  bool is_worth_it(const Ledger& ledger, Amount readings, Amount cost_of_a_change) {
    const std::uint64_t changes = ledger.planners().change_count();
    const auto seen = std::exchange(changes_seen_, changes);
    const Amount saved =
        readings * node_count(ledger) - cost_of_a_change * Amount(changes - seen.value_or(0));
    const Amount most = range(ledger);
    savings_ = seen ? std::clamp(savings_ + saved, std::min(savings_, -most), most) : -most / 2;
    // A short pause saves nothing, since the table has to catch up afterwards.
    return is_worth_it_ = savings_ >= 0 || (is_worth_it_ && savings_ > -most);
  }

  // For what the table has cost beyond that. One that proves a loss is not tried again soon.
  void note_cost(const Ledger& ledger, Amount cost) {
    if (cost > 0 && (savings_ -= cost) <= -range(ledger)) savings_ *= 8;
  }

 private:
  Amount range(const Ledger& ledger) const { return readings_to_turn_ * node_count(ledger); }

  Amount readings_to_turn_;
  std::optional<std::uint64_t> changes_seen_;
  Amount savings_ = 0;  // of late
  bool is_worth_it_ = false;
};

}  // namespace canopy
