// Facts about nodes that several policies go by.
#pragma once

#include <optional>
#include <vector>

#include "match/policies/policy.hpp"
#include "resource/aggregate_planners.hpp"
#include "resource/text/number.hpp"

namespace canopy {

// How much of one type a node has, and how much of that no job holds at some time.
struct NodeSupply {
  Amount size = 0, free = 0;
  Amount scale = 1;  // amounts per whole one

  Key free_thousandths() const { return Key{free} * (parts_per_unit / scale); }
};

inline NodeSupply node_supply(const Ledger& ledger, TreePosition node, TypeId type, Time time) {
  const Tree& tree = ledger.tree();
  const auto total = tree.class_of(node).total_index(type);
  if (!total) return {};
  const Amount size = tree.class_of(node).totals[*total].amount;
  const Timeline& timeline = ledger.planners().timeline(tree.branch(node));
  return {size, size - timeline.used_at(time, AggregatePlanners::column_of_total(*total)),
          tree.scale(type)};
}

inline NodeSupply node_supply(const RankContext& job, TreePosition node, TypeId type) {
  return node_supply(job.ledger, node, type, job.start);
}

inline bool takes_the_node(const RankContext& job) {
  return std::ranges::count(job.footprint, job.ledger.graph().node_type(), &Total::type) > 0;
}

inline const std::string* property_of(const Ledger& ledger, TreePosition position,
                                      std::string_view key) {
  const Properties& properties = ledger.graph().properties(ledger.tree().vertex(position));
  const auto property = properties.find(key);
  return property == properties.end() ? nullptr : &property->second;
}

inline std::optional<std::int64_t> number_property(const Ledger& ledger, TreePosition position,
                                                   std::string_view key) {
  const std::string* text = property_of(ledger, position, key);
  return text ? parse_integer(*text) : std::nullopt;
}

// The nodes that a plan lists, in tree order.
inline std::vector<TreePosition> nodes_of(const Ledger& ledger, const Plan& plan) {
  const Tree& tree = ledger.tree();
  const TypeId node = ledger.graph().node_type();
  std::vector<TreePosition> nodes;
  for (const Claim& claim : plan.claims) {
    if (tree.type(claim.place) == node)
      nodes.push_back(claim.place);
    else if (claim.hold == Hold::whole && tree.class_of(claim.place).has_nodes)
      for_each_in_whole(tree, claim.place, [&](const Claim& inner) {
        if (tree.type(inner.place) == node) nodes.push_back(inner.place);
      });
  }
  return nodes;
}

}  // namespace canopy
