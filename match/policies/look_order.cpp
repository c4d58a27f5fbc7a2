#include "match/policies/look_order.hpp"

namespace canopy {

void LookOrder::sort(const Ledger& ledger, std::span<TreePosition> siblings) const {
  const Tree& tree = ledger.tree();
  std::ranges::sort(siblings, std::greater{}, [&](TreePosition position) {
    return std::tuple(tree.is_branch(position) ? keys_[tree.branch(position)].key : unlimited,
                      ledger.graph().uniq_id(tree.vertex(position)), position);
  });
}

void LookOrder::set_key(const Tree& tree, TreePosition position, Amount key) {
  if (keys_[tree.branch(position)].key == key) return;
  if (tree.class_of(position).multi_parent)
    tree.for_each_position(tree.vertex(position),
                           [&](TreePosition alias) { move_to_tier(tree, alias, key); });
  else
    move_to_tier(tree, position, key);
}

void LookOrder::move_to_tier(const Tree& tree, TreePosition position, Amount key) {
  const BlockBit at = tree.block_bit(position);
  std::vector<Tier>& tiers = tiers_[tiers_index(tree, tree.parent(position))];
  const auto tier_of = [&](Amount wanted) {
    return std::ranges::lower_bound(
        tiers, std::pair(wanted, at.block), std::greater{},
        [](const Tier& tier) { return std::pair(tier.key, tier.block); });
  };
  Keyed& keyed = keys_[tree.branch(position)];
  if (keyed.position != nowhere) {
    const auto old = tier_of(keyed.key);
    if ((old->members &= ~at.mask()) == 0) tiers.erase(old);
  }
  keyed = {key, position};
  keyed_[index_of(at.block)] |= at.mask();
  const auto tier = tier_of(key);
  if (tier != tiers.end() && tier->key == key && tier->block == at.block)
    tier->members |= at.mask();
  else
    tiers.insert(tier, {key, at.block, at.mask()});
}

}  // namespace canopy
