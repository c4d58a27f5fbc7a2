// Nodes in the order that a caller's function gives them.
#pragma once

#include <bit>
#include <cmath>

#include "match/policies/nodes.hpp"

namespace canopy {

class ByFunction : public Policy {
 public:
  explicit ByFunction(NodeRanking ranking)
      : Policy({.keys_follow = ranking.is_pure ? KeysFollow::own_bookings : KeysFollow::anything,
                .ranks_nodes = true,
                .weighs_footprint = ranking.is_pure}),
        ranking_(std::move(ranking)) {}

  Key key(const RankContext& job, TreePosition node) const override {
    constexpr Key last = Key{1} << 63;
    const auto is_free = [&](Total need) {
      return node_supply(job, node, need.type).free >= need.amount;
    };
    const Footprint footprint =
        takes_the_node(job) ? Footprint(job.ledger.tree().class_of(node).totals) : job.footprint;
    // Whether a job fits the idle machine is no matter of taste.
    if (job.start == horizon || !std::ranges::all_of(footprint, is_free)) return last;
    const double key = ranking_.key(job.ledger, node, footprint, job.start);
    if (std::isnan(key)) return last;
    // Read as an integer, the bits of a positive double keep its order.
    const Key size = std::bit_cast<std::int64_t>(std::abs(key));
    return key < 0 ? -size : size;
  }

 private:
  NodeRanking ranking_;
};

}  // namespace canopy
