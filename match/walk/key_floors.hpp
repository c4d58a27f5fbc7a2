// The lowest key that each type has in each part of the machine, whatever is booked. All kinds of
// entry share them, so the first search for a new kind already goes straight to the best subtrees.
#pragma once

#include <vector>

#include "match/walk/estimate.hpp"

namespace canopy {

class KeyFloors {
 public:
  // No candidate of the entry, at or beneath the block's members, has a lower key. It is
  // unknown_key under a policy whose keys move, or belong to nodes alone.
  Key of_entry(const RankContext& job, const Policy& policy, const Entry& entry, BlockId block);
  // A subtree has joined, and may have lower keys. One that leaves cannot lower any.
  void forget_above(const Tree& tree, TreePosition top);

 private:
  Key of_type(const RankContext& job, const Policy& policy, TypeId type, BlockId block);

  std::vector<std::vector<Key>> floors_;  // by type and block; unknown_key until asked for
};

}  // namespace canopy
