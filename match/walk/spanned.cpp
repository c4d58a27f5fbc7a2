#include "match/walk/spanned.hpp"

#include "match/rules/bundles.hpp"
#include "match/rules/topology.hpp"
#include "match/walk/depth_first.hpp"

namespace canopy {
namespace {

// A summary is one candidate that stands for all those at or beneath its position, which lie in one
// region. It has their best key and their whole weight.
class SpannedSearch {
 public:
  SpannedSearch(Attempt& attempt, Pruner& pruner, RegionSupplies& supplies,
                const CandidateQuery& query)
      : attempt_(attempt),
        tree_(attempt.tree),
        spanning_(attempt.search.context.spanning),
        pruner_(pruner),
        supplies_(supplies),
        query_(query),
        entry_(*query.entry),
        visitor_(attempt, pruner, {&query, 1}) {}

  void run() {
    summarize_beneath(nowhere);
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
    const auto supply = supplies_.find_or_count(tree_, top, pruner_.availability().window(),
                                                [&] { return count(top); });
    if (supply.best_key != worst_key)
      summaries_.push_back({supply.best_key, supply.weight, top, Picks::none});
  }

  RegionSupplies::Supply count(TreePosition top) {
    const std::size_t picks_before = attempt_.scratch.picks.size();
    visit(top);
    std::vector<Candidate>& found = attempt_.found(entry_);
    RegionSupplies::Supply supply{weight_of(found)};
    for (const Candidate& each : found) supply.best_key = std::min(supply.best_key, each.key);
    found.clear();
    attempt_.scratch.picks.resize(picks_before);
    return supply;
  }

  // In tree order, since that breaks ties.
  std::vector<Candidate>& find_in(std::span<const Candidate> summaries) {
    std::vector<TreePosition> tops(summaries.size());
    std::ranges::transform(summaries, tops.begin(), &Candidate::position);
    std::ranges::sort(tops);
    attempt_.found(entry_).clear();
    for (const TreePosition top : tops) visit(top);
    return attempt_.found(entry_);
  }

  void visit(TreePosition top) {
    QuotaProgress progress(attempt_, {&query_, 1}, false);
    visitor_.visit(top, progress);
  }

  Attempt& attempt_;
  const Tree& tree_;
  const Spanning& spanning_;
  Pruner& pruner_;
  RegionSupplies& supplies_;
  const CandidateQuery& query_;
  const Entry& entry_;
  DepthFirstVisitor visitor_;
  std::vector<Candidate> summaries_;
};

}  // namespace

void find_spanned(Attempt& attempt, Pruner& pruner, RegionSupplies& supplies,
                  const CandidateQuery& query) {
  SpannedSearch(attempt, pruner, supplies, query).run();
}

}  // namespace canopy
