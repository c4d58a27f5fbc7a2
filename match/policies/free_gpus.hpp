// Nodes by their free GPUs: the fewest first packs jobs together, and the most first spreads them.
#pragma once

#include "match/policies/nodes.hpp"

namespace canopy {

template <int sign>
class ByFreeGpus : public Policy {
 public:
  ByFreeGpus()
      : Policy({.keys_follow = KeysFollow::own_bookings,
                .ranks_nodes = true,
                .ignores_properties = true}) {}

  Key key(const RankContext& job, TreePosition node) const override {
    const TypeId gpu = job.ledger.graph().gpu_type();
    return sign * node_supply(job, node, gpu).free_thousandths();
  }
};

using FewestFreeGpus = ByFreeGpus<1>;
using MostFreeGpus = ByFreeGpus<-1>;

}  // namespace canopy
