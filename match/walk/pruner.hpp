// Rules out siblings in bulk, 64 at a time, for one window: those that are too small, held, down,
// forbidden by the job's constraint, or known from earlier searches to be full.
//
// Where vertices have several parents, the order of visits decides which parent owns them. So a
// subtree that has such a vertex is never ruled out.
#pragma once

#include "match/rules/finder.hpp"
#include "match/walk/search_caches.hpp"

namespace canopy {

// What the search for a reservation's start knows of some entries.
using StartTimeIndexes = std::span<const std::pair<const Entry*, const KnownVacancies*>>;

class Pruner {
 public:
  Pruner(const Search& search, SearchCaches& caches, MatchWindow window, StartTimeIndexes indexes)
      : context_(search.context),
        tree_(search.tree),
        caches_(caches),
        availability_(search.context.ledger, window),
        indexes_(indexes) {}

  const PlannerAvailability& availability() const { return availability_; }

  // The members of the block that may have a candidate at or beneath them.
  Mask eligible(const Entry& entry, BlockId block) const;
  Mask eligible(Queries queries, BlockId block) const {
    Mask members = 0;
    for (const CandidateQuery& query : queries) members |= eligible(*query.entry, block);
    return members;
  }

  // From now on, uses and adds to what earlier searches have learnt about such entries. Returns
  // null if there is no cache yet and the scope is so small that looking costs less.
  PruneCache* use_cache(const Entry& entry, TreePosition scope) {
    PruneCache* cache = cache_of(entry);
    return cache || !is_large(scope) ? cache : &open_cache(entry);
  }
  // The entry has found no candidate at or beneath the position.
  void note_nothing_at(const Entry& entry, TreePosition position) {
    if (is_for_later()) return;
    if (PruneCache* cache = cache_of(entry)) prune_if_full(entry, position, *cache);
  }

  // Such a search uses the caches of the idle machine, of which a busy subtree says nothing.
  bool is_for_later() const {
    return availability_.window() && availability_.window()->start != context_.ledger.now();
  }

  KeyFloors& key_floors() { return caches_.key_floors(); }
  // Bounds on the keys of all nodes. They go out of date just as an entry's bounds do, so they
  // stand in a cache like any other, under a name that is no signature.
  PruneCache& node_floors() { return cache_of_kind("all nodes"); }
  template <class Result>
  SubtreeMemo<Result>& memo(const Attempt& attempt, std::string kind) {
    auto& memo = caches_.memo<Result>(context_.ledger, std::move(kind), availability_.window());
    attempt.sibling_claims.for_each_touched(
        [&](TreePosition position) { memo.set_aside(tree_.block_bit(position)); });
    return memo;
  }

  bool is_large(TreePosition scope) const {
    constexpr std::size_t vertices_in_a_large_node = 512;
    return scope == nowhere || tree_.class_of(scope).positions > vertices_in_a_large_node;
  }

 private:
  PruneCache* cache_of(const Entry& entry) const {
    for (const auto& [known, cache] : open_caches_)
      if (known == &entry) return cache;
    return nullptr;
  }
  PruneCache& cache_of_kind(const std::string& signature);
  PruneCache& open_cache(const Entry& entry);
  void prune_if_full(const Entry& entry, TreePosition position, PruneCache& cache) const;

  const SearchContext& context_;
  const Tree& tree_;
  SearchCaches& caches_;
  const PlannerAvailability availability_;
  const StartTimeIndexes indexes_;
  FewOf<std::pair<const Entry*, PruneCache*>> open_caches_;
};

}  // namespace canopy
