#include "match/walk/pruner.hpp"

#include "match/walk/exact_kind.hpp"

namespace canopy {

Mask Pruner::eligible(const Entry& entry, BlockId block) const {
  Mask members = 0, need_nodes = 0, multi_parent = 0;
  for (const Group& group : tree_.groups(block)) {
    const SubtreeClass& subtree = tree_.class_of(group.subtree);
    const EntryFit& fit = entry.fit(subtree);
    if (fit.role == Role::none) continue;
    multi_parent |= subtree.multi_parent ? group.members : 0;
    members |= entry.is_large_enough(subtree) ? group.members : 0;
    need_nodes |= fit.needs_node ? group.members : 0;
  }
  if (need_nodes != 0) members &= ~need_nodes | context_.node_mask.admitted(block);
  if (context_.node_mask.closes_gpus()) members &= ~context_.node_mask.closed_gpus(block);
  if (PruneCache* cache = cache_of(entry)) members &= ~cache->pruned(block);
  for (const auto& [indexed, index] : indexes_)
    if (indexed == &entry && members != 0)
      members &= index->not_ruled_out(block, *availability_.window());
  return (members == 0 ? 0 : members & availability_.unheld_and_up(block)) | multi_parent;
}

PruneCache& Pruner::cache_of_kind(const std::string& signature) {
  const bool is_idle = !availability_.window() || is_for_later();
  const auto of_kind = [&](const std::string& kind) -> PruneCache& {
    return caches_.prune_cache(context_.ledger, kind, is_idle,
                               context_.policy.key_traits().keys_follow);
  };
  return context_.options.mhz ? of_kind(signature + options_kind(context_)) : of_kind(signature);
}

PruneCache& Pruner::open_cache(const Entry& entry) {
  return *open_caches_.emplace_back(&entry, &cache_of_kind(entry.signature)).second;
}

// This job may have failed for its duration or its constraint. So the subtree is pruned for later
// requests only if no entry of the same kind could fit in it.
void Pruner::prune_if_full(const Entry& entry, TreePosition position, PruneCache& cache) const {
  const SubtreeClass& subtree = tree_.class_of(position);
  if (subtree.multi_parent || !entry.is_large_enough(subtree)) return;
  const PlannerAvailability& for_any_job = cache.availability();
  const auto has_unpruned_child = [&] {
    const BlockRange blocks = tree_.blocks(position);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
      if (cache.unpruned(entry, BlockId(i)) != 0) return true;
    return false;
  };
  const auto may_fit = [&] {
    if (!for_any_job.has_room(entry, position)) return false;
    if (entry.fit(subtree).role == Role::ancestor) return has_unpruned_child();
    // The entries inside a large vertex have caches of their own.
    return is_large(position) || supply_at(for_any_job, entry, position, 1) > 0;
  };
  if (!may_fit()) cache.prune(tree_.block_bit(position));
}

}  // namespace canopy
