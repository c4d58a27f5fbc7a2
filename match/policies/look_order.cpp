#include "match/policies/look_order.hpp"

#include <utility>

#include "resource/headroom.hpp"

namespace canopy {

void LookOrder::grow(const Tree& tree) {
  grow_to(keys_, tree.branch_count());
  grow_to(keyed_, tree.block_count());
  grow_to(tiers_, 1 + tree.branch_count());
}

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

std::vector<LookOrder::Tier>::iterator LookOrder::tier_of(std::vector<Tier>& tiers, Amount key,
                                                          BlockId block) {
  return std::ranges::lower_bound(tiers, std::pair(key, block), std::greater{},
                                  [](const Tier& tier) { return std::pair(tier.key, tier.block); });
}

void LookOrder::forget(const Tree& tree, TreePosition position) {
  const Keyed old = std::exchange(keys_[tree.branch(position)], {});
  if (old.position == nowhere) return;
  const BlockBit at = tree.block_bit(position);
  keyed_[index_of(at.block)] &= ~at.mask();
  std::vector<Tier>& tiers = tiers_[tiers_index(tree, tree.parent(position))];
  const auto tier = tier_of(tiers, old.key, at.block);
  if ((tier->members &= ~at.mask()) == 0) tiers.erase(tier);
}

void LookOrder::move_to_tier(const Tree& tree, TreePosition position, Amount key) {
  forget(tree, position);
  const BlockBit at = tree.block_bit(position);
  keys_[tree.branch(position)] = {key, position};
  keyed_[index_of(at.block)] |= at.mask();
  std::vector<Tier>& tiers = tiers_[tiers_index(tree, tree.parent(position))];
  const auto tier = tier_of(tiers, key, at.block);
  if (tier != tiers.end() && tier->key == key && tier->block == at.block)
    tier->members |= at.mask();
  else
    tiers.insert(tier, {key, at.block, at.mask()});
}

}  // namespace canopy
