// The depth-first visitor. It goes down from a vertex to those that the entries want, and enters a
// subtree only if the planner at its top, which totals all that jobs hold beneath it, leaves room
// for a candidate during the job's window.
#pragma once

#include "match/policies/look_order.hpp"
#include "match/walk/pruner.hpp"

namespace canopy {

class DepthFirstVisitor {
 public:
  DepthFirstVisitor(Attempt& attempt, Pruner& pruner, Queries queries)
      : attempt_(attempt), tree_(attempt.tree), pruner_(pruner), queries_(queries) {}

  // Visits the children that the pruner's masks leave: all of them or, under a policy that stops
  // early, in its look order until they have given enough.
  void descend(TreePosition parent) {
    const bool stops_early = queries_.front().stops_early;
    QuotaProgress progress(attempt_, queries_, stops_early);
    const auto eligible = [&](BlockId block) { return pruner_.eligible(queries_, block); };
    const auto visit_child = [&](TreePosition child) { return visit(child, progress); };
    if (stops_early)
      attempt_.look_order->for_each_child(attempt_.search.context.ledger, parent, eligible,
                                          visit_child);
    else
      for_each_eligible(tree_, parent, false, eligible, visit_child);
  }

  // Visits the children in tree order, until the candidates since `progress` began are enough.
  bool descend_until_enough(TreePosition parent, QuotaProgress& progress) {
    const Entry& entry = *queries_.front().entry;
    bool wants_more = true;
    for_each_eligible(
        tree_, parent, false, [&](BlockId block) { return pruner_.eligible(entry, block); },
        [&](TreePosition child) {
          if (entry.role_at(tree_, child) != Role::ancestor)
            return wants_more = visit(child, progress);
          ++attempt_.search.effort.entered;
          const std::size_t found_before = count_found();
          if (may_enter(entry, child)) wants_more = descend_until_enough(child, progress);
          if (count_found() == found_before) pruner_.note_nothing_at(entry, child);
          return wants_more;
        });
    return wants_more;
  }

  // Returns whether the vertex's siblings are still needed.
  bool visit(TreePosition position, QuotaProgress& progress) {
    ++attempt_.search.effort.entered;
    const std::size_t found_before = count_found();
    bool descends = false;
    for (std::size_t i = 0; i < queries_.size(); ++i) {
      const Entry& entry = *queries_[i].entry;
      const Role role = entry.role_at(tree_, position);
      if (role == Role::ancestor)
        descends = descends || may_enter(entry, position);
      else if (role == Role::wanted && !progress.has_enough(i) && may_enter(entry, position))
        examine(attempt_, queries_[i], position);
    }
    if (descends) descend(position);

    if (count_found() == found_before)
      for (const CandidateQuery& query : queries_) pruner_.note_nothing_at(*query.entry, position);
    return progress.wants_more(attempt_, queries_);
  }

  // Adds all candidates at or beneath the position.
  void visit_all(TreePosition position) {
    QuotaProgress progress(attempt_, queries_, false);
    visit(position, progress);
  }

  // Returns what `summarize` makes of those of a single query, and keeps none of them.
  template <class Summarize>
  auto sum_up(TreePosition position, Summarize summarize) {
    const std::size_t picks_before = attempt_.scratch.picks.size();
    std::vector<Candidate>& found = attempt_.found(*queries_.front().entry);
    visit_all(position);
    auto summary = summarize(found);
    found.clear();
    attempt_.scratch.picks.resize(picks_before);
    return summary;
  }

  bool may_enter(const Entry& entry, TreePosition position) {
    const bool passes = has_room(entry, position) && attempt_.allows(entry, position);
    attempt_.search.effort.fitted += passes ? 1 : 0;
    return passes;
  }

  // The pruning by aggregates: the subtree's planner must stay within limits that were compiled
  // with the request. Where a vertex has two parents, the subtree is never pruned.
  bool has_room(const Entry& entry, TreePosition position) const {
    const SubtreeClass& subtree = tree_.class_of(position);
    if (subtree.multi_parent) return attempt_.eligibility.is_available(entry, position);
    return entry.is_large_enough(subtree) && pruner_.availability().has_room(entry, position);
  }

 private:
  std::size_t count_found() {
    std::size_t count = 0;
    for (const CandidateQuery& query : queries_) count += attempt_.found(*query.entry).size();
    return count;
  }

  Attempt& attempt_;
  const Tree& tree_;
  Pruner& pruner_;
  const Queries queries_;
};

}  // namespace canopy
