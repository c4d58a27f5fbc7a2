#include "resource/free_amounts.hpp"

#include "resource/aggregate_planners.hpp"

namespace canopy {
namespace {

bool is_down_or_held(const Ledger& ledger, TreePosition position, Time time) {
  const AggregatePlanners& planners = ledger.planners();
  const BlockBit at = ledger.tree().block_bit(position);
  return ((planners.down(at.block) | planners.occupancy(at.block).at(time).held) & at.mask()) != 0;
}

// A vertex can be held without all beneath it being booked, so only the masks of each level tell.
void add_free(const Ledger& ledger, TreePosition parent, Time time, std::vector<Total>& free) {
  const Tree& tree = ledger.tree();
  const AggregatePlanners& planners = ledger.planners();
  const BlockRange blocks = tree.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    const BlockId block{i};
    const Mask open = ~(planners.down(block) | planners.occupancy(block).at(time).held);
    for (auto [id, members] : tree.groups(block)) {
      const SubtreeClass& subtree = tree.class_of(id);
      Amount& amount = std::ranges::find(free, subtree.type, &Total::type)->amount;
      amount += subtree.amount * std::popcount(members &= open);
      while (members != 0 && (subtree.divisible || !subtree.is_leaf())) {
        const TreePosition child = tree.member(block, pop_lowest(members));
        if (subtree.divisible)
          amount -=
              planners.timeline(tree.branch(child)).used_at(time, AggregatePlanners::own_column);
        add_free(ledger, child, time, free);
      }
    }
  }
}

}  // namespace

bool is_open_at(const Ledger& ledger, TreePosition position, Time time) {
  for (; position != nowhere; position = ledger.tree().parent(position))
    if (is_down_or_held(ledger, position, time)) return false;
  return true;
}

std::vector<Total> free_beneath(const Ledger& ledger, TreePosition top, Time time) {
  std::vector<Total> free = ledger.tree().class_of(top).totals;
  for (Total& total : free) total.amount = 0;
  if (is_open_at(ledger, top, time)) add_free(ledger, top, time, free);
  return free;
}

}  // namespace canopy
