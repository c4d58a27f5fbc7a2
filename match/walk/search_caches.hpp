// All that the fast walk keeps between matches. None of it changes an answer, so any of it can go.
#pragma once

#include <memory>
#include <string>
#include <typeinfo>
#include <unordered_map>

#include "match/walk/freed_nodes.hpp"
#include "match/walk/key_floors.hpp"
#include "match/walk/payoff.hpp"
#include "match/walk/prune_cache.hpp"
#include "match/walk/room_samples.hpp"
#include "match/walk/start_floors.hpp"
#include "match/walk/start_time_index.hpp"
#include "match/walk/subtree_memo.hpp"

namespace canopy {

class SearchCaches {
 public:
  // Caches are dropped only here and in forget(), so none goes while a search uses it.
  Search start_search(const SearchContext& context) {
    if (std::exchange(has_grown_, false)) trim(context.ledger.tree());
    return {context, scratch_};
  }

  // What these return is up to date.
  PruneCache& prune_cache(const Ledger& ledger, const std::string& kind, bool is_idle,
                          KeysFollow keys_follow) {
    note_use();
    PruneCache& cache =
        prune_caches_[is_idle].try_emplace(kind, ledger, is_idle, keys_follow).first->second;
    cache.catch_up(ledger);
    return cache;
  }

  // `kind` must tell all that the results depend on, but for the bookings and the window's times.
  template <class Result>
  SubtreeMemo<Result>& memo(const Ledger& ledger, std::string kind, const MatchWindow& window) {
    std::unique_ptr<Memo>& memo = memos_[std::move(kind.append(typeid(Result).name()))];
    has_grown_ |= !memo;
    note_use();
    if (!memo) memo = std::make_unique<SubtreeMemo<Result>>(ledger);
    reserved_.catch_up(ledger);
    memo->open(ledger, window, reserved_);
    return static_cast<SubtreeMemo<Result>&>(*memo);
  }

  StartFloors& start_floors(const Ledger& ledger) {
    start_floors_.catch_up(ledger);
    return start_floors_;
  }

  KeyFloors& key_floors() { return key_floors_; }
  FreedNodes& freed_nodes(const Ledger& ledger) {
    return freed_nodes_ ? *freed_nodes_ : freed_nodes_.emplace(ledger);
  }

  const StartTimeIndex& start_times(const Ledger& ledger, const IndexedEntry& indexed) {
    const Entry& entry = *indexed.entry;
    const auto [known, is_new] = start_times_.try_emplace(
        std::to_string(indexed.level) + ' ' + entry.signature, ledger, indexed);
    has_grown_ |= is_new;
    known->second.catch_up(ledger, entry);
    return known->second;
  }

  // Entries that share a place in the table only get each other's verdict.
  bool is_worth_an_index(const Ledger& ledger, const Entry& entry, Amount need) {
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

  // Null while they cost more than they save. The caller must prepare them.
  RoomSamples* room_samples(const Ledger& ledger) {
    const Amount cost = room_samples_ ? room_samples_->take_cost() : 0;
    samples_payoff_.note_cost(ledger, cost + std::exchange(cost_of_dropped_samples_, 0));
    if (!samples_payoff_.is_worth_it(ledger, /*readings=*/1, /*cost_of_a_change=*/1))
      room_samples_.reset();
    else if (!room_samples_)
      room_samples_.emplace(ledger);
    return room_samples_ ? &*room_samples_ : nullptr;
  }

  void forget() {
    payoffs_.clear();
    class_numbering_ = 0;
    key_floors_ = {};
    freed_nodes_.reset();
    drop_room_samples();
    forget_kinds();
  }

  void forget_keys() {
    for (auto& [signature, each] : prune_caches_[0]) each.forget_bounds();
    memos_.clear();
  }

  // The same if only these nodes have new keys.
  void forget_keys_of(const Tree& tree, std::span<const TreePosition> nodes) {
    for (const TreePosition node : nodes)
      for (TreePosition above = node; above != nowhere; above = tree.parent(above)) {
        const BlockBit at = tree.block_bit(above);
        for (auto& [kind, each] : prune_caches_[0]) each.set_bound(at.block, unknown_key);
        for (auto& [kind, each] : memos_) each->forget(at.block, at.mask());
      }
  }

  // What is known to be full holds on, since the journal tells of the change. A signature names
  // classes by their ids, though.
  void note_changed_in_place(const Tree& tree, std::span<const TreePosition> joined) {
    for (const TreePosition top : joined) key_floors_.forget_above(tree, top);
    freed_nodes_.reset();
    drop_room_samples();
    auto of_now = std::move(prune_caches_[0]);
    forget_kinds();
    if (std::exchange(class_numbering_, tree.class_numbering()) == tree.class_numbering())
      prune_caches_[0] = std::move(of_now);
  }

 private:
  // These caches grow as they are used, and are weighed now and then.
  void note_use() {
    constexpr unsigned uses_between_trims = 64;
    has_grown_ |= ++uses_ % uses_between_trims == 0;
  }

  void drop_room_samples() {
    if (room_samples_) cost_of_dropped_samples_ += room_samples_->take_cost();
    room_samples_.reset();
  }

  void forget_kinds() {
    for (auto& by_kind : prune_caches_) by_kind.clear();
    memos_.clear();
    reserved_ = {};
    start_times_.clear();
    start_floors_ = {};
  }

  // Starts afresh once there are so many kinds of entry that their indexes outgrow the machine.
  [[gnu::cold]] void trim(const Tree& tree) {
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

  std::unordered_map<std::string, PruneCache> prune_caches_[2];  // by is_idle
  std::unordered_map<std::string, StartTimeIndex> start_times_;
  std::unordered_map<std::string, std::unique_ptr<Memo>> memos_;
  ReservedSubtrees reserved_;
  StartFloors start_floors_;
  KeyFloors key_floors_;
  std::optional<FreedNodes> freed_nodes_;
  std::uint64_t class_numbering_ = 0;
  unsigned uses_ = 0;
  std::vector<Payoff> payoffs_;  // by the hash of the signature
  std::optional<RoomSamples> room_samples_;
  Amount cost_of_dropped_samples_ = 0;
  Payoff samples_payoff_{64};
  bool has_grown_ = false;
  Scratch scratch_;
};

}  // namespace canopy
