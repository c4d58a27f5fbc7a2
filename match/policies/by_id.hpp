// Low or high ids first, over the whole machine or node by node.
#pragma once

#include "match/policies/policy.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {

class ById : public Policy {
 public:
  struct Choices {
    IdOrder order = IdOrder::none;
    bool node_centric = false, node_exclusive = false;
  };

  explicit ById(Choices choices)
      : Policy({.id_order = choices.order, .ignores_properties = true}), choices_(choices) {}

  bool takes_whole_nodes() const override { return choices_.node_exclusive; }

  Key key(const RankContext& job, TreePosition position) const override {
    Key score = id_term(job.ledger, position);
    if (choices_.node_centric) score += node_term(job.ledger, position);
    return choices_.order == IdOrder::low_first ? score : -score;
  }

 private:
  static Key id_term(const Ledger& ledger, TreePosition position) {
    return Key{ledger.graph().vertices().id(ledger.tree().vertex(position))} + 2;
  }

  // The constants are Fluxion's. They decide between slots of unequal size, so they show in
  // answers.
  static Key node_term(const Ledger& ledger, TreePosition position) {
    constexpr std::int64_t node_weight = 10000;
    const TreePosition node = ledger.tree().node_above(position);
    if (node == nowhere) return 0;
    const std::int64_t uniq_id = ledger.graph().vertices().uniq_id(ledger.tree().vertex(node));
    return node_weight * id_term(ledger, node) + std::abs(uniq_id % node_weight - 1);
  }

  Choices choices_;
};

}  // namespace canopy
