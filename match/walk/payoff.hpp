// Says whether something is asked for so often that keeping a table of it up to date costs less
// than reading the planners of all nodes each time.
#pragma once

#include "match/walk/indexed_entry.hpp"

namespace canopy {

class Payoff {
 public:
  // Notes one more search, which the table would spare so many readings of all nodes. Following one
  // change of the journal costs the table as much as reading so many nodes.
  bool is_worth_it(const Ledger& ledger, Amount readings, Amount cost_of_a_change) {
    // Making a table takes many readings, so the verdict turns only slowly.
    constexpr Amount readings_to_turn = 16;
    const Amount nodes = node_count(ledger), most = readings_to_turn * nodes;
    const std::uint64_t changes = ledger.planners().change_count();
    const auto seen = std::exchange(changes_seen_, changes);
    const Amount saved = readings * nodes - cost_of_a_change * Amount(changes - seen.value_or(0));
    savings_ = seen ? std::clamp(savings_ + saved, -most, most) : -most / 2;
    // A short pause saves nothing, since the table has to catch up afterwards.
    return is_worth_it_ = savings_ >= 0 || (is_worth_it_ && savings_ > -most);
  }

 private:
  std::optional<std::uint64_t> changes_seen_;
  Amount savings_ = 0;  // of late, in nodes read
  bool is_worth_it_ = false;
};

}  // namespace canopy
