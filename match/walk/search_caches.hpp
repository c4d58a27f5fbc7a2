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

  bool is_worth_an_index(const Ledger& ledger, const Entry& entry, Amount need);

  // Null while they cost more than they save. The caller must prepare them.
  RoomSamples* room_samples(const Ledger& ledger);

  void forget();
  void forget_keys();
  // The same if only these nodes have new keys.
  void forget_keys_of(const Tree& tree, std::span<const TreePosition> nodes);

  void note_changed_in_place(const Tree& tree, std::span<const TreePosition> joined);

 private:
  // These caches grow as they are used, and are weighed now and then.
  void note_use() {
    constexpr unsigned uses_between_trims = 64;
    has_grown_ |= ++uses_ % uses_between_trims == 0;
  }

  void drop_room_samples();
  void forget_kinds();
  [[gnu::cold]] void trim(const Tree& tree);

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
