#include "match/walk/walk.hpp"

#include "match/rules/covering.hpp"
#include "match/walk/best_first.hpp"
#include "match/walk/depth_first.hpp"
#include "match/walk/runs.hpp"
#include "match/walk/spanned.hpp"

namespace canopy {
namespace {

// Whether tree order, or its reverse, is the order in which the query wants the parent's children.
bool are_in_order(const Attempt& attempt, const CandidateQuery& query, TreePosition parent) {
  const SubtreeClass& subtree = attempt.tree.class_of(parent);
  if (query.stops_early) return query.entry->takes_leaves && subtree.uniq_ids_rise;
  return attempt.ranker.traits().id_order == IdOrder::none ? attempt.ranker.is_tie_beneath(parent)
                                                           : subtree.ids_rise;
}

// Adds siblings that are known to fit to an entry's candidates.
class SiblingCandidates {
 public:
  SiblingCandidates(Attempt& attempt, const CandidateQuery& query)
      : tree_(attempt.tree),
        entry_(*query.entry),
        found_(attempt.found(entry_)),
        effort_(attempt.search.effort),
        keys_(attempt.ranker),
        counter_(query.quota, 0) {}

  // Returns whether more are wanted.
  bool add(TreePosition position) {
    const Amount weight = is_uniform_ ? entry_.heaviest : entry_.weight(tree_.class_of(position));
    found_.emplace_back(keys_.of(position), weight, position, Picks::none);
    ++effort_.entered;
    ++effort_.fitted;
    counter_.add(weight);
    return !counter_.is_met();
  }

 private:
  const Tree& tree_;
  const Entry& entry_;
  const bool is_uniform_ = entry_.is_uniform();
  std::vector<Candidate>& found_;
  Effort& effort_;
  Ranker::SiblingKeys keys_;
  QuotaCounter counter_;
};

bool is_bare(const Entry& entry) {
  return !entry.is_slot && entry.with.entries.empty() && !entry.descends && !entry.draws_parts;
}

bool takes_like_leaves(const Entry& entry) { return entry.takes_leaves && entry.is_uniform(); }

bool is_slot_of_like_leaves(const Entry& slot) {
  return slot.is_slot && !slot.is_or_slot() && !slot.with.competes &&
         slot.most_per_host == unlimited &&
         std::ranges::all_of(slot.with.entries, [](const Entry& entry) {
           return takes_like_leaves(entry) && entry.count.is_fixed();
         });
}

}  // namespace

bool Walk::find_beneath(Attempt& attempt, Queries queries, TreePosition scope) {
  // Entries go down together where the order of visits can show in the answer.
  const CandidateQuery& first = queries.front();
  if (tree_.class_of(scope == nowhere ? root_position : scope).multi_parent ||
      (first.stops_early && first.entry->descends && queries.size() > 1)) {
    for (const CandidateQuery& query : queries) pruner_.use_cache(*query.entry, scope);
    DepthFirstVisitor(attempt, pruner_, queries).descend(scope);
    return true;
  }
  return std::ranges::all_of(queries, [&](const CandidateQuery& query) {
    find_alone(attempt, query, scope);
    return query.is_optional || !attempt.found(*query.entry).empty();
  });
}

void Walk::find_alone(Attempt& attempt, const CandidateQuery& query, TreePosition scope) {
  const Entry& entry = *query.entry;
  PruneCache* cache = pruner_.use_cache(entry, scope);
  if (query.takes_any) return find_any(attempt, query, scope);
  if (query.ranks_by_runs) return find_by_runs(attempt, *cache, query);
  if (query.is_spanned && find_spanned(attempt, pruner_, query)) return;
  const bool wants_the_best_few = !query.stops_early && query.quota.is_limited();
  const bool backwards =
      query.stops_early || attempt.ranker.traits().id_order == IdOrder::high_first;
  const bool children_are_in_order = !entry.descends && are_in_order(attempt, query, scope);
  if (children_are_in_order && entry.takes_leaves && attempt.is_unencumbered())
    find_leaves(attempt, query, scope, backwards);
  else if (query.stops_early && is_bare(entry) && attempt.is_unencumbered())
    find_bare(attempt, query, scope);
  else if (wants_the_best_few && children_are_in_order)
    find_by_id(attempt, query, scope, backwards);
  else if (wants_the_best_few && pruner_.is_large(scope) && !attempt.ranker.is_tie_beneath(scope))
    find_best_first(attempt, pruner_, *cache, query, scope);
  else if (entry.takes_leaves && !query.stops_early && !pruner_.is_large(scope) &&
           attempt.is_unencumbered())
    find_deep_leaves(attempt, query, scope, backwards);
  else
    DepthFirstVisitor(attempt, pruner_, {&query, 1}).descend(scope);
}

// Once the runs are known, the best few candidates are found as under any other policy.
void Walk::find_by_runs(Attempt& attempt, PruneCache& cache, const CandidateQuery& query) {
  if (!query.entry->draws_parts && note_all_keys(attempt, pruner_, query)) {
    const CandidateQuery best{
        .entry = query.entry, .quota = best_few(*query.entry), .ranks_by_runs = true};
    if (!query.is_spanned) return find_best_first(attempt, pruner_, cache, best, nowhere);
    if (find_spanned(attempt, pruner_, query)) return;
  }
  DepthFirstVisitor(attempt, pruner_, {&query, 1}).descend(nowhere);
}

// The best few cores of a node are among the best few of each of its sockets.
void Walk::find_deep_leaves(Attempt& attempt, const CandidateQuery& query, TreePosition parent,
                            bool backwards) {
  const Entry& entry = *query.entry;
  const auto has_child = [&](Role role) {
    return std::ranges::any_of(tree_.class_of(parent).parts, [&](SubtreeClass::Part part) {
      return entry.fit(tree_.class_of(part.subtree)).role == role;
    });
  };
  DepthFirstVisitor visitor(attempt, pruner_, {&query, 1});
  if (has_child(Role::wanted)) {
    if (has_child(Role::ancestor) || !are_in_order(attempt, query, parent))
      return visitor.descend(parent);
    return find_leaves(attempt, query, parent, backwards);
  }
  for_each_eligible(
      tree_, parent, false, [&](BlockId block) { return pruner_.eligible(entry, block); },
      [&](TreePosition child) {
        ++search_.effort.entered;
        if (visitor.may_enter(entry, child)) find_deep_leaves(attempt, query, child, backwards);
        return true;
      });
}

// A leaf that passes the masks fits, so this innermost loop needs no further check.
void Walk::find_leaves(Attempt& attempt, const CandidateQuery& query, TreePosition parent,
                       bool backwards) {
  SiblingCandidates candidates(attempt, query);
  for_each_eligible(
      tree_, parent, backwards,
      [&](BlockId block) { return pruner_.eligible(*query.entry, block); },
      [&](TreePosition leaf) { return candidates.add(leaf); });
}

// An entry with nothing inside it, such as whole nodes, has only their own planners to ask.
void Walk::find_bare(Attempt& attempt, const CandidateQuery& query, TreePosition parent) {
  const Entry& entry = *query.entry;
  SiblingCandidates candidates(attempt, query);
  attempt.look_order->for_each_child(
      search_.context.ledger, parent, [&](BlockId block) { return pruner_.eligible(entry, block); },
      [&](TreePosition child) {
        if (availability().has_room(entry, child)) return candidates.add(child);
        ++search_.effort.entered;
        pruner_.note_nothing_at(entry, child);
        return true;
      });
}

void Walk::find_by_id(Attempt& attempt, const CandidateQuery& query, TreePosition parent,
                      bool backwards) {
  DepthFirstVisitor visitor(attempt, pruner_, {&query, 1});
  QuotaProgress progress(attempt, {&query, 1}, true);
  for_each_eligible(
      tree_, parent, backwards,
      [&](BlockId block) { return pruner_.eligible(*query.entry, block); },
      [&](TreePosition child) { return visitor.visit(child, progress); });
}

void Walk::find_any(Attempt& attempt, const CandidateQuery& query, TreePosition scope) {
  QuotaProgress progress(attempt, {&query, 1}, true);
  DepthFirstVisitor(attempt, pruner_, {&query, 1}).descend_until_enough(scope, progress);
}

void Walk::find_in_node(Attempt& attempt, const CandidateQuery& query, TreePosition node) {
  DepthFirstVisitor(attempt, pruner_, {&query, 1}).visit_all(node);
}

// For like leaves in a node, the masks that the estimate counts are all that can bar one, or a slot
// of so many of them. And all the room that it finds in a node's only pool can be had.
std::optional<Amount> Walk::count_beneath(const Attempt& attempt, const Entry& entry,
                                          TreePosition scope, Amount enough) const {
  if (scope == nowhere || !attempt.is_unencumbered() || search_.context.node_mask.closes_gpus())
    return std::nullopt;
  const SubtreeClass& subtree = tree_.class_of(scope);
  const auto has_one_pool = [&] {
    return entry.draws_parts && entry.with.entries.empty() &&
           capped_product(subtree.total(entry.type), entry.largest_factor()) / 2 < entry.lightest;
  };
  if (subtree.has_nodes || subtree.multi_parent ||
      !(takes_like_leaves(entry) || is_slot_of_like_leaves(entry) || has_one_pool()))
    return std::nullopt;
  return supply_in(availability(), entry, scope, enough);
}

Mask Walk::worth_visiting(const Entry& entry, BlockId block) {
  pruner_.use_cache(entry, nowhere);
  return pruner_.eligible(entry, block);
}

bool Walk::is_worth_trying(const Variant& variant, Try which) const {
  if (!variant.may_fit) return false;
  if (which == Try::capped && !variant.may_need_capped_try &&
      !greedy_try_heeds_promises(search_.context.ledger, availability().window()) &&
      !tree_.class_of(root_position).multi_parent)
    return false;
  if (which == Try::assignment)
    for (const Entry& entry : variant.top.entries)
      if (supply_in(availability(), entry, nowhere, entry.least) < entry.least) return false;
  return availability().keeps_to(root_position, variant.root_limits) &&
         (!variant.is_uneven || may_have_totals(variant));
}

// Whether the richest nodes have each total between them. Nearly any node is a candidate for an
// uneven share, so this count spares the search most start times.
bool Walk::may_have_totals(const Variant& variant) const {
  const Entry& top = variant.top.entries.front();
  std::vector<TreePosition> nodes;
  const auto find_nodes = [&](const auto& self, TreePosition parent) -> void {
    for_each_eligible(
        tree_, parent, false, [&](BlockId block) { return pruner_.eligible(top, block); },
        [&](TreePosition child) {
          top.role_at(tree_, child) == Role::wanted ? nodes.push_back(child) : self(self, child);
          return true;
        });
  };
  find_nodes(find_nodes, nowhere);
  if (std::ssize(nodes) < top.least) return false;
  std::vector<Amount> richest;  // a heap with the poorest on top
  return std::ranges::all_of(variant.totals.entries, [&](const Entry& total) {
    richest.assign(top.least, 0);
    Amount sum = 0;
    return std::ranges::any_of(nodes, [&](TreePosition node) {
      const Amount supply = supply_in(availability(), total, node, total.target);
      if (supply > richest.front()) {
        std::ranges::pop_heap(richest, std::greater{});
        sum = capped_sum(sum - std::exchange(richest.back(), supply), supply);
        std::ranges::push_heap(richest, std::greater{});
      }
      return sum >= total.target;
    });
  });
}

}  // namespace canopy
