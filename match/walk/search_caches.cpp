#include "match/walk/search_caches.hpp"

#include <map>

namespace canopy {

// Entries that share a place in the table only get each other's verdict.
bool SearchCaches::is_worth_an_index(const Ledger& ledger, const Entry& entry, Amount need) {
  payoffs_.resize(4096, Payoff(16));
  // A sweep for many nodes reads each of them again and again.
  const Amount readings = 1 + std::min(need, node_count(ledger)) / 16;
  // The index has to read the timeline of each divisible pool as well.
  Amount cost_of_a_change = 12;
  for_each_entry(entry.with, [&](const Entry& inner) {
    if (inner.draws_parts) cost_of_a_change = 36;
  });
  return payoffs_[std::hash<std::string>{}(entry.signature) % payoffs_.size()].is_worth_it(
      ledger, readings, cost_of_a_change);
}

RoomSamples* SearchCaches::room_samples(const Ledger& ledger) {
  const Amount cost = room_samples_ ? room_samples_->take_cost() : 0;
  samples_payoff_.note_cost(ledger, cost + std::exchange(cost_of_dropped_samples_, 0));
  if (!samples_payoff_.is_worth_it(ledger, /*readings=*/1, /*cost_of_a_change=*/1))
    room_samples_.reset();
  else if (!room_samples_)
    room_samples_.emplace(ledger);
  return room_samples_ ? &*room_samples_ : nullptr;
}

void SearchCaches::forget() {
  payoffs_.clear();
  class_numbering_ = 0;
  key_floors_ = {};
  freed_nodes_.reset();
  drop_room_samples();
  forget_kinds();
}

void SearchCaches::forget_keys() {
  for (auto& [signature, each] : prune_caches_[0]) each.forget_bounds();
  memos_.clear();
}

void SearchCaches::forget_keys_of(const Tree& tree, std::span<const TreePosition> nodes) {
  std::map<BlockId, Mask> changed;
  for (const TreePosition node : nodes)
    for (TreePosition above = node; above != nowhere; above = tree.parent(above))
      changed[tree.block_bit(above).block] |= tree.block_bit(above).mask();
  for (const auto& [block, members] : changed) {
    for (auto& [kind, each] : prune_caches_[0]) each.set_bound(block, unknown_key);
    for (auto& [kind, each] : memos_) each->forget(block, members);
  }
}

// What is known to be full holds on, since the journal tells of the change. A signature names
// classes by their ids, though.
void SearchCaches::note_changed_in_place(const Tree& tree, std::span<const TreePosition> joined) {
  for (const TreePosition top : joined) key_floors_.forget_above(tree, top);
  freed_nodes_.reset();
  drop_room_samples();
  auto of_now = std::move(prune_caches_[0]);
  forget_kinds();
  if (std::exchange(class_numbering_, tree.class_numbering()) == tree.class_numbering())
    prune_caches_[0] = std::move(of_now);
}

void SearchCaches::drop_room_samples() {
  if (room_samples_) cost_of_dropped_samples_ += room_samples_->take_cost();
  room_samples_.reset();
}

void SearchCaches::forget_kinds() {
  for (auto& by_kind : prune_caches_) by_kind.clear();
  memos_.clear();
  reserved_ = {};
  start_times_.clear();
  start_floors_ = {};
}

// Starts afresh once there are so many kinds of entry that their indexes outgrow the machine.
void SearchCaches::trim(const Tree& tree) {
  constexpr std::size_t most_kinds = 512, base_bytes = 64 << 20, bytes_per_position = 32;
  std::size_t bytes = 0;
  for (const auto& by_kind : prune_caches_)
    for (const auto& [signature, each] : by_kind) bytes += each.bytes();
  for (const auto& [signature, each] : start_times_) bytes += each.bytes();
  const std::size_t budget = base_bytes + bytes_per_position * tree.size();
  if (bytes > budget ||
      prune_caches_[0].size() + prune_caches_[1].size() + start_times_.size() > most_kinds)
    return forget_kinds();
  // Each constraint has memos of its own, and a stream of new ones must not cost all the rest.
  for (const auto& [kind, each] : memos_) bytes += kind.size() + each->bytes();
  if (bytes > budget || memos_.size() > most_kinds) memos_.clear();
}

}  // namespace canopy
