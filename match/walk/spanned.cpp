#include "match/walk/spanned.hpp"

#include "match/rules/bundles.hpp"
#include "match/rules/topology.hpp"
#include "match/walk/depth_first.hpp"
#include "match/walk/exact_kind.hpp"

namespace canopy {
namespace {

// The weight of all candidates in a subtree, and the lowest of their keys.
struct Supply {
  Amount weight = 0;
  Key best_key = worst_key;
};

Supply supply_among(std::span<const Candidate> candidates) {
  return {weight_of(candidates), best_key_of(candidates)};
}

// A summary is one candidate that stands for all those at or beneath its position, which lie in one
// region. It has their best key and their whole weight.
class SpannedSearch {
 public:
  SpannedSearch(Attempt& attempt, Pruner& pruner, SubtreeMemo<Supply>& supplies,
                const CandidateQuery& query)
      : attempt_(attempt),
        tree_(attempt.tree),
        spanning_(attempt.search.context.spanning),
        pruner_(pruner),
        supplies_(supplies),
        entry_(*query.entry),
        ranks_by_runs_(query.ranks_by_runs),
        visitor_(attempt, pruner, {&query, 1}) {}

  void run() {
    summarize_beneath(nowhere);
    if (ranks_by_runs_) attempt_.ranker.rank_by_runs(entry_, summaries_);
    rank(entry_, summaries_);
    choose_regions(tree_, entry_, spanning_, summaries_,
                   [&](std::span<const Candidate> chosen) -> std::vector<Candidate>& {
                     return find_in(chosen);
                   });
  }

 private:
  void summarize_beneath(TreePosition parent) {
    for_each_eligible(
        tree_, parent, false, [&](BlockId block) { return pruner_.eligible(entry_, block); },
        [&](TreePosition child) {
          if (lies_in_one_region(child))
            summarize(child);
          else if (visitor_.may_enter(entry_, child))
            summarize_beneath(child);
          return true;
        });
  }

  bool lies_in_one_region(TreePosition top) const {
    const SubtreeClass& subtree = tree_.class_of(top);
    return entry_.role_at(tree_, top) == Role::wanted ||
           (subtree.type == spanning_.level && !subtree.total_index(spanning_.level));
  }

  void summarize(TreePosition top) {
    const Supply& supply = supplies_.find_or_count(
        tree_.block_bit(top), [&] { return visitor_.sum_up(top, supply_among); });
    if (supply.best_key != worst_key)
      summaries_.push_back({supply.best_key, supply.weight, top, Picks::none});
  }

  // In tree order, since that breaks ties.
  std::vector<Candidate>& find_in(std::span<const Candidate> summaries) {
    std::vector<TreePosition> tops(summaries.size());
    std::ranges::transform(summaries, tops.begin(), &Candidate::position);
    std::ranges::sort(tops);
    std::vector<Candidate>& found = attempt_.found(entry_);
    found.clear();
    for (const TreePosition top : tops) visitor_.visit_all(top);
    if (ranks_by_runs_) attempt_.ranker.rank_by_runs(entry_, found);
    return found;
  }

  Attempt& attempt_;
  const Tree& tree_;
  const Spanning& spanning_;
  Pruner& pruner_;
  SubtreeMemo<Supply>& supplies_;
  const Entry& entry_;
  const bool ranks_by_runs_;
  DepthFirstVisitor visitor_;
  std::vector<Candidate> summaries_;
};

}  // namespace

bool find_spanned(Attempt& attempt, Pruner& pruner, const CandidateQuery& query) {
  const SearchContext& context = attempt.search.context;
  const auto holds_the_level = [&](const SubtreeClass& subtree) {
    return subtree.type == attempt.search.node_type && subtree.total_index(context.spanning.level);
  };
  // A region inside a node has the node's key, which moves with what is booked beside the region.
  if (attempt.ranker.traits().keys_follow != KeysFollow::nothing &&
      std::ranges::any_of(attempt.tree.families(), holds_the_level))
    return false;
  // An or-slot can need more candidates than it takes, which the chosen regions may not have.
  if (query.entry->is_or_slot()) return false;
  auto kind = exact_kind(attempt, query);
  if (!kind) return false;
  context.node_mask.append_key(*kind);
  SpannedSearch(attempt, pruner, pruner.memo<Supply>(attempt, std::move(*kind)), query).run();
  return true;
}

}  // namespace canopy
