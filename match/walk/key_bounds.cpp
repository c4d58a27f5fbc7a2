#include "match/walk/key_bounds.hpp"

#include "match/walk/exact_kind.hpp"

namespace canopy {
namespace {

bool wants_above_nodes(const Tree& tree, const Entry& entry) {
  return std::ranges::any_of(entry.fitted_classes(tree), [&](const SubtreeClass& subtree) {
    return subtree.has_nodes && entry.fit(subtree).role == Role::wanted;
  });
}

// Where all jobs rank nodes alike, the best node of a rack is a bound for every kind of entry. So
// the first search for a new kind need not ask for the key of each node.
PruneCache* node_floors_for(const Attempt& attempt, Pruner& pruner, const PruneCache& cache,
                            const Entry& entry) {
  const Policy::KeyTraits& traits = attempt.ranker.traits();
  const bool can_share = traits.ranks_nodes && !traits.weighs_footprint &&
                         options_kind(attempt.search.context).empty() && cache.bounds_last() &&
                         !wants_above_nodes(attempt.tree, entry);
  return can_share ? &pruner.node_floors() : nullptr;
}

// For some slots, counting free vertices gives no useful bound. A booking can make a slot with a
// range smaller, and so better. And a count knows nothing of an or-slot's choices, of entries that
// compete, or of the keys of ranked nodes. So for those, each host's best key is remembered.
SubtreeMemo<Key>* best_keys_for(Attempt& attempt, Pruner& pruner, const CandidateQuery& query) {
  const Entry& slot = *query.entry;
  const auto has_range = [](const Entry& inner) { return !inner.count.is_fixed(); };
  const auto is_hard_to_count = [&] {
    return slot.is_or_slot() || slot.with.competes ||
           std::ranges::any_of(slot.with.entries, has_range);
  };
  const bool is_needed =
      slot.is_slot && (attempt.ranker.traits().ranks_nodes ? wants_above_nodes(attempt.tree, slot)
                                                           : is_hard_to_count());
  auto kind = is_needed ? exact_kind(attempt, query) : std::nullopt;
  if (!kind) return nullptr;
  // Inside a node that is admitted, a constraint can bar only GPUs.
  const NodeMask& node_mask = attempt.search.context.node_mask;
  if (node_mask.closes_gpus() || wants_above_nodes(attempt.tree, slot)) node_mask.append_key(*kind);
  return &pruner.memo<Key>(attempt, std::move(*kind));
}

}  // namespace

KeyBounds::KeyBounds(Attempt& attempt, Pruner& pruner, PruneCache& cache,
                     const CandidateQuery& query)
    : search_(attempt.search),
      ranker_(attempt.ranker),
      entry_(*query.entry),
      floors_(pruner.key_floors()),
      cache_(cache),
      best_keys_(best_keys_for(attempt, pruner, query)),
      node_floors_(node_floors_for(attempt, pruner, cache, entry_)) {}

Key KeyBounds::work_out_bound(BlockId block) {
  if (keeps_node_keys_) return best_node_key(block);
  if (!node_floors_) return floors_.of_entry(ranker_.job(), policy_, entry_, block);
  // Later searches meet few unknown blocks, and may as well open those as work out their floors. A
  // job with a constraint may need only a few of the racks.
  const bool is_worth_a_pass = cache_.is_new() && search_.context.node_mask.admits_all();
  const Key floor = is_worth_a_pass ? node_floor(block) : node_floors_->bound(block);
  keep(block, floor);
  return floor;
}

void KeyBounds::keep(BlockId block, Key bound) {
  if (best_keys_)
    best_keys_->keep(block, bound);
  else
    cache_.set_bound(block, bound);
}

std::optional<Key> KeyBounds::raise(TreePosition host) {
  if (!entry_.is_slot || ranks_nodes_) return std::nullopt;
  const Key known = cache_.bound(host), bound = host_bound(host);
  cache_.set_bound(host, bound);
  return known < bound ? std::optional(bound) : std::nullopt;
}

void KeyBounds::note_found(TreePosition position, std::span<const Candidate> found) {
  // What lies in a ranked node has that node's key, which moves with all that is booked in it.
  if (best_keys_ && (!ranks_nodes_ || ranker_.node_at(position) == nowhere))
    best_keys_->keep(tree_.block_bit(position), best_key_of(found));
}

// Where node keys are kept, nothing else would raise a bound that rests on a node which is full.
void KeyBounds::note_nothing_at(TreePosition position) {
  if (!keeps_node_keys_) return;
  const BlockBit at = tree_.block_bit(position);
  if ((cache_.pruned(at.block) & at.mask()) == 0) return;
  for (; position != nowhere; position = tree_.parent(position))
    cache_.set_bound(tree_.block_bit(position).block, unknown_key);
}

Key KeyBounds::node_bound(TreePosition position) {
  // What lies in a node that has nodes in it can change its key unseen.
  const bool has_own_key = tree_.type(position) == search_.node_type;
  if (entry_.is_slot && !has_own_key) return unknown_key;
  if (has_lasting_key(tree_.class_of(position))) return lasting_key(position);
  return has_own_key || ranker_.node_at(position) == nowhere ? ranker_.key_of(position)
                                                             : unknown_key;
}

Key KeyBounds::node_floor(BlockId block) {
  if (const Key known = node_floors_->bound(block); known != unknown_key) return known;
  // Inside a node, a booking in one block moves the keys of the others.
  const TreePosition parent = tree_.parent(block);
  if (parent != nowhere && ranker_.node_at(parent) != nowhere) return unknown_key;
  search_.effort.weighed += std::popcount(tree_.members(block));
  Key floor = worst_key;
  for (Mask left = tree_.members(block) & node_floors_->availability().unheld_and_up(block);
       left != 0;) {
    const TreePosition member = tree_.member(block, pop_lowest(left));
    if (!tree_.class_of(member).has_nodes) {
      floor = std::min(floor, ranker_.key_of(member));
      continue;
    }
    const BlockRange blocks = tree_.blocks(member);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
      floor = std::min(floor, node_floor(BlockId(i)));
  }
  node_floors_->set_bound(block, floor);
  return floor;
}

// A booking changes one key of a block, and the least of them costs far less than the heap.
Key KeyBounds::best_node_key(BlockId block) {
  const Mask unpruned = cache_.unpruned(entry_, block);
  Key bound = worst_key;
  for (auto [id, members] : tree_.groups(block)) {
    if ((members &= unpruned) != 0 && !has_lasting_key(tree_.class_of(id))) return unknown_key;
    while (members != 0)
      bound = std::min(bound, lasting_key(tree_.member(block, pop_lowest(members))));
  }
  keep(block, bound);
  return bound;
}

bool KeyBounds::has_lasting_key(const SubtreeClass& subtree) const {
  return keeps_node_keys_ && subtree.type == search_.node_type && !subtree.is_leaf() &&
         !subtree.has_nodes;
}

inline Key KeyBounds::lasting_key(TreePosition node) {
  if (const Key known = cache_.bound(node); known != unknown_key) return known;
  if (cache_.prunes(entry_, node)) return worst_key;
  cache_.set_bound(node, ranker_.key_of(node));
  return cache_.bound(node);
}

}  // namespace canopy
