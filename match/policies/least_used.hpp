// The node with the lowest mean use of its cores and its GPUs first.
#pragma once

#include <cmath>

#include "match/policies/nodes.hpp"

namespace canopy {

class LeastUsed : public Policy {
 public:
  LeastUsed()
      : Policy({.keys_follow = KeysFollow::own_bookings,
                .ranks_nodes = true,
                .ignores_properties = true}) {}

  // Whole percents, computed in doubles and rounded half to even, as in Alibaba's simulator. Exact
  // arithmetic would break some ties another way.
  Key key(const RankContext& job, TreePosition node) const override {
    const Graph& graph = job.ledger.graph();
    const NodeSupply cores = node_supply(job, node, graph.core_type());
    const NodeSupply gpus = node_supply(job, node, graph.gpu_type());
    return std::lrint(gpus.size == 0 ? 100 * use_of(cores)
                                     : 100 * (use_of(gpus) + use_of(cores)) / 2);
  }

 private:
  static double use_of(const NodeSupply& supply) {
    return supply.size == 0 ? 0 : 1 - double(supply.free) / double(supply.size);
  }
};

}  // namespace canopy
