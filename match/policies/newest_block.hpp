// The node with the highest `block` number first, so that the older blocks run dry and can go.
#pragma once

#include "match/policies/nodes.hpp"

namespace canopy {

class NewestBlock : public Policy {
 public:
  NewestBlock() : Policy({.ranks_nodes = true}) {}

  Key key(const RankContext& job, TreePosition node) const override {
    constexpr Key after_all_blocks = Key{1} << 64;
    const auto block = number_property(job.ledger, node, "block");
    return block ? -Key{*block} : after_all_blocks;
  }
};

}  // namespace canopy
