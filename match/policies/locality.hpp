// High ids first, but the top entries take the front of the highest run of consecutive ids.
#pragma once

#include <algorithm>

#include "match/policies/by_id.hpp"

namespace canopy {

class Locality : public ById {
 public:
  Locality() : ById({IdOrder::high_first}) {}

  bool rescores_top_entries() const override { return true; }
  void rescore(std::span<Key> keys, bool of_slots, std::vector<Key>& seen) const override {
    // A slot scores one more than its vertices do, which can join it to an earlier entry's run.
    if (of_slots)
      for (Key& key : keys) --key;
    seen.insert(seen.end(), keys.begin(), keys.end());
    std::ranges::sort(seen);
    std::vector<Key> run_starts;
    for (std::size_t i = 0; i < seen.size(); ++i)
      if (i == 0 || seen[i] > seen[i - 1] + 1) run_starts.push_back(seen[i]);
    for (Key& key : keys) key = *(std::ranges::upper_bound(run_starts, key) - 1);
  }
};

}  // namespace canopy
