#include "match/walk/prune_cache.hpp"

namespace canopy {

PruneCache::PruneCache(const Ledger& ledger, bool is_idle, KeysFollow keys_follow)
    : is_idle_(is_idle),
      keys_follow_(keys_follow),
      availability_(ledger, std::nullopt),
      changes_seen_(ledger.planners().change_count()) {}

void PruneCache::catch_up(const Ledger& ledger) {
  availability_ =
      PlannerAvailability(ledger, is_idle_ ? std::nullopt : std::optional(instant(ledger.now())));
  ++searches_;
  if (is_idle_) return;
  auto journal = ledger.planners().changes_since(changes_seen_);
  // On a small machine it costs less to look again than to read a long journal.
  if (journal && journal->size() > ledger.tree().size()) journal.reset();
  changes_seen_ = ledger.planners().change_count();
  if (!journal) forget_all();
  const auto changes = journal.value_or(std::span<const Change>{});
  if (keys_follow_ == KeysFollow::own_bookings) follow_bookings(ledger, changes);
  // The passing of time frees nothing unseen, since a job that ends shows in the journal too.
  for (const Change& change : changes)
    if (change.freed && change.window.start <= ledger.now()) forget(change);
}

void PruneCache::follow_bookings(const Ledger& ledger, std::span<const Change> changes) {
  const Tree& tree = ledger.tree();
  for (const Change& change : changes) {
    if (change.window.start > ledger.now()) {
      next_start_ = std::min(next_start_, change.window.start);
      continue;
    }
    set_bound(change.block, unknown_key);
    const TreePosition parent = tree.parent(change.block);
    if (host_bounds_.is_blank() || (parent != nowhere && !tree.class_of(parent).has_nodes))
      continue;
    for (auto [id, members] : tree.groups(change.block))
      if (const SubtreeClass& subtree = tree.class_of(id); subtree.is_node && !subtree.is_leaf())
        for (members &= change.members; members != 0;)
          set_bound(tree.member(change.block, pop_lowest(members)), unknown_key);
  }
  if (next_start_ > ledger.now()) return;
  forget_bounds();
  next_start_ = horizon;
  for (const auto& [job, booking] : ledger.bookings())
    if (booking.plan.window.start > ledger.now())
      next_start_ = std::min(next_start_, booking.plan.window.start);
}

void PruneCache::forget_all() {
  next_start_ = epoch;
  pruned_.clear();
  forget_bounds();
}

inline void PruneCache::forget(const Change& change) {
  pruned_.change_if_written(index_of(change.block),
                            [&](Mask& pruned) { pruned &= ~change.members; });
  block_bounds_.change_if_written(index_of(change.block), [](Key& bound) { bound = unknown_key; });
  if (host_bounds_.is_blank()) return;
  const TreePosition parent = availability_.tree().parent(change.block);
  if (parent != nowhere) set_bound(parent, unknown_key);
}

std::size_t PruneCache::bytes() const {
  return pruned_.bytes() + block_bounds_.bytes() + host_bounds_.bytes();
}

}  // namespace canopy
