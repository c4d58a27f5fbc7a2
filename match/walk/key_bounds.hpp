// Bounds on the keys of one entry's candidates, for the best-first search: none at or beneath a
// vertex, or the members of a block, has a lower key than their bound. The tighter a bound is, the
// less the search has to open.
#pragma once

#include "match/walk/pruner.hpp"

namespace canopy {

class KeyBounds {
 public:
  KeyBounds(Attempt& attempt, Pruner& pruner, PruneCache& cache, const CandidateQuery& query);

  Key of_block(BlockId block) {
    const Key known = known_bound(block);
    return known != unknown_key ? known : work_out_bound(block);
  }
  // Unless the entry is a slot or the policy ranks nodes, that is the vertex's own key.
  Key of_vertex(TreePosition position, Ranker::SiblingKeys& keys) {
    if (!entry_.is_slot && !ranks_nodes_) return keys.of(position);
    if (best_keys_)
      if (const Key* known = best_keys_->find(tree_.block_bit(position))) return *known;
    if (ranks_nodes_) return node_bound(position);
    if (cache_.bound(position) == unknown_key) cache_.set_bound(position, host_bound(position));
    return cache_.bound(position);
  }

  bool is_known(BlockId block) const { return known_bound(block) != unknown_key; }
  // Whether a bound that a look at the block's members gives would last, and could be better.
  bool is_worth_renewing(BlockId block) const {
    return cache_.bounds_last() && !(keeps_node_keys_ && is_known(block));
  }
  void keep(BlockId block, Key bound);

  // Bookings leave a host's bound too low. Counts it again, and returns it if it has risen.
  std::optional<Key> raise(TreePosition host);
  // These are all that the search has found at or beneath the position.
  void note_found(TreePosition position, std::span<const Candidate> found);
  // The search has found nothing there, and may have pruned it.
  void note_nothing_at(TreePosition position);

 private:
  Key known_bound(BlockId block) const {
    if (!best_keys_) return cache_.bound(block);
    const Key* known = best_keys_->find(block);
    return known ? *known : unknown_key;
  }
  Key work_out_bound(BlockId block);
  Key host_bound(TreePosition host) const {
    return best_slot_key(cache_.availability(), ranker_.job(), policy_, entry_, host);
  }

  // For a policy that ranks nodes.
  Key node_bound(TreePosition position);
  Key node_floor(BlockId block);
  Key best_node_key(BlockId block);
  bool has_lasting_key(const SubtreeClass& subtree) const;
  Key lasting_key(TreePosition node);

  Search& search_;
  const Tree& tree_ = search_.tree;
  const Policy& policy_ = search_.context.policy;
  Ranker& ranker_;
  const Entry& entry_;
  KeyFloors& floors_;
  PruneCache& cache_;
  SubtreeMemo<Key>* const best_keys_;  // null for an entry that counting serves well
  PruneCache* const node_floors_;      // null unless all jobs rank nodes alike
  const bool ranks_nodes_ = ranker_.traits().ranks_nodes;
  // Other keys cost less to work out again than to keep.
  const bool keeps_node_keys_ = ranker_.traits().weighs_footprint && cache_.bounds_last();
};

}  // namespace canopy
