#include "match/walk/key_floors.hpp"

#include "resource/headroom.hpp"

namespace canopy {

Key KeyFloors::of_entry(const RankContext& job, const Policy& policy, const Entry& entry,
                        BlockId block) {
  const Policy::KeyTraits& traits = policy.key_traits();
  if (traits.keys_follow != KeysFollow::nothing || traits.ranks_nodes || entry.is_or_slot())
    return unknown_key;
  if (!entry.is_slot) return of_type(job, policy, entry.type, block);

  // A slot has the sum of the keys in it, so more vertices help only if their keys are negative.
  Key sum = 0;
  for (const Entry& inner : entry.with.entries) {
    const Key floor = of_type(job, policy, inner.type, block);
    if (floor == worst_key) return worst_key;
    const Amount vertices = floor < 0 ? inner.most_vertices() : inner.fewest();
    if (vertices > Amount(job.ledger.tree().size())) return unknown_key;
    sum += floor * vertices;
  }
  return sum;
}

void KeyFloors::forget_above(const Tree& tree, TreePosition top) {
  for (; top != nowhere; top = tree.parent(top))
    for (std::vector<Key>& floors : floors_)
      if (const std::size_t block = index_of(tree.block_bit(top).block); block < floors.size())
        floors[block] = unknown_key;
}

Key KeyFloors::of_type(const RankContext& job, const Policy& policy, TypeId type, BlockId block) {
  if (type == no_type) return worst_key;
  const Tree& tree = job.ledger.tree();
  floors_.resize(job.ledger.graph().type_count());
  std::vector<Key>& floors = floors_[index_of(type)];
  grow_to(floors, tree.block_count(), unknown_key);
  Key& floor = floors[index_of(block)];
  if (floor != unknown_key) return floor;

  floor = worst_key;
  const TreePosition parent = tree.parent(block);
  const bool ids_rise = parent != nowhere && tree.class_of(parent).ids_rise;
  const IdOrder order = ids_rise ? policy.key_traits().id_order : IdOrder::none;
  auto [of_the_type, above_it] = tree.members_of_and_above(block, type);
  while (of_the_type != 0) {
    const unsigned bit =
        order == IdOrder::high_first ? pop_highest(of_the_type) : pop_lowest(of_the_type);
    floor = std::min(floor, policy.key(job, tree.member(block, bit)));
    if (order != IdOrder::none) break;
  }
  while (above_it != 0) {
    const BlockRange blocks = tree.blocks(tree.member(block, pop_lowest(above_it)));
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
      floor = std::min(floor, of_type(job, policy, type, BlockId(i)));
  }
  return floor;
}

}  // namespace canopy
