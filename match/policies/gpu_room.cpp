#include "match/policies/gpu_room.hpp"

#include <numeric>

#include "match/policies/nodes.hpp"

namespace canopy {
namespace {

Amount in_thousandths(const Tree& tree, Total total) {
  const Key amount = Key{total.amount} * (tree.scale(total.type) == 1 ? parts_per_unit : 1);
  return Amount(std::min(amount, Key{unlimited}));
}

// A GPU that no job has touched has an empty timeline, and is passed over with all such siblings.
void add_holes(const Ledger& ledger, TreePosition parent, Time time, GpuRoom& room) {
  const Tree& tree = ledger.tree();
  const TypeId gpu = ledger.graph().gpu_type();
  const BlockRange blocks = tree.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
    for (auto [id, members] : tree.groups(BlockId(i))) {
      const SubtreeClass& subtree = tree.class_of(id);
      // The totals of this node do not show what is booked through another parent.
      if (subtree.multi_parent || (subtree.type != gpu && !subtree.total_index(gpu))) continue;
      for (members &= ledger.planners().in_use(BlockId(i)); members != 0;) {
        const TreePosition child = tree.member(BlockId(i), pop_lowest(members));
        if (subtree.type != gpu) {
          add_holes(ledger, child, time, room);
        } else if (subtree.divisible) {
          const Timeline& timeline = ledger.planners().timeline(tree.branch(child));
          const Amount left =
              subtree.amount - timeline.used_at(time, AggregatePlanners::own_column);
          room.is_pooled |= subtree.amount > parts_per_unit;
          if (left % parts_per_unit > 0) room.holes.push_back(left % parts_per_unit);
        }
      }
    }
}

}  // namespace

GpuShape GpuShape::of(const Ledger& ledger, Footprint footprint) {
  const Graph& graph = ledger.graph();
  GpuShape shape;
  for (const Total total : footprint) {
    if (total.type == no_type) continue;
    if (total.type == graph.core_type()) shape.cores = in_thousandths(ledger.tree(), total);
    if (total.type == graph.memory_type()) shape.memory = in_thousandths(ledger.tree(), total);
    if (total.type == graph.gpu_type()) shape.gpus = in_thousandths(ledger.tree(), total);
  }
  return shape;
}

GpuRoom GpuRoom::of(const Ledger& ledger, TreePosition node, Time time) {
  const Graph& graph = ledger.graph();
  const auto free = [&](TypeId type, Amount if_none) {
    const NodeSupply supply = node_supply(ledger, node, type, time);
    return supply.size == 0 ? if_none : in_thousandths(ledger.tree(), {type, supply.free});
  };
  GpuRoom room{free(graph.core_type(), unlimited), free(graph.memory_type(), unlimited)};
  if (const Amount gpus = free(graph.gpu_type(), 0); gpus > 0) {
    add_holes(ledger, node, time, room);
    room.unused_gpus = (gpus - room.free_gpus()) / parts_per_unit;
  }
  return room;
}

Amount GpuRoom::free_gpus() const {
  return std::accumulate(holes.begin(), holes.end(), unused_gpus * parts_per_unit);
}

}  // namespace canopy
