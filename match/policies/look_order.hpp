// The order in which a policy that stops early looks at siblings: by falling key, and equal keys by
// falling uniq_id. A vertex that has been given no key comes before all that have.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <span>
#include <vector>

#include "resource/ledger.hpp"

namespace canopy {

class LookOrder {
 public:
  struct Keyed {
    Amount key = unlimited;
    TreePosition position = nowhere;  // until it is given a key
  };

  // Makes room for the vertices that the tree has gained.
  void grow(const Tree& tree);

  // By Tree::branch, since leaves have none.
  std::span<const Keyed> keys() const { return keys_; }
  void set_key(const Tree& tree, TreePosition position, Amount key);
  void forget(const Tree& tree, TreePosition position);

  void sort(const Ledger& ledger, std::span<TreePosition> siblings) const;

  // Calls visit(child), in this order, for the members of eligible(block) until it returns false.
  template <class Eligible, class Visit>
  void for_each_child(const Ledger& ledger, TreePosition parent, Eligible&& eligible,
                      Visit&& visit) const {
    const Tree& tree = ledger.tree();
    const BlockRange blocks = tree.blocks(parent);
    if (parent != nowhere && !tree.class_of(parent).uniq_ids_rise) {
      std::vector<TreePosition> children;
      for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
        for (Mask members = eligible(BlockId(i)); members != 0;)
          children.push_back(tree.member(BlockId(i), pop_lowest(members)));
      sort(ledger, children);
      for (const TreePosition child : children)
        if (!visit(child)) break;
      return;
    }

    // Nothing needs sorting, but a block comes up once for each key among its members.
    boost::container::small_vector<std::optional<Mask>, 4> known(blocks.end - blocks.first);
    const auto visit_all = [&](BlockId block, Mask members) {
      if (members == 0) return true;
      std::optional<Mask>& allowed = known[index_of(block) - blocks.first];
      if (!allowed) allowed = eligible(block);
      for (members &= *allowed; members != 0;)
        if (!visit(tree.member(block, pop_highest(members)))) return false;
      return true;
    };
    for (std::uint32_t block = blocks.end; block-- > blocks.first;)
      if (!visit_all(BlockId(block), ~keyed_[block])) return;
    if (blocks.first == blocks.end) return;
    for (const Tier& tier : tiers_[tiers_index(tree, parent)])
      if (!visit_all(tier.block, tier.members)) return;
  }

 private:
  // The members of a block that have one finite key.
  struct Tier {
    Amount key;
    BlockId block;
    Mask members;
  };

  static std::size_t tiers_index(const Tree& tree, TreePosition parent) {
    return parent == nowhere ? 0 : 1 + tree.branch(parent);
  }
  static std::vector<Tier>::iterator tier_of(std::vector<Tier>& tiers, Amount key, BlockId block);
  void move_to_tier(const Tree& tree, TreePosition position, Amount key);

  std::vector<Keyed> keys_;               // by branch
  std::vector<Mask> keyed_;               // by block: the members with finite keys
  std::vector<std::vector<Tier>> tiers_;  // by parent, in look order
};

}  // namespace canopy
