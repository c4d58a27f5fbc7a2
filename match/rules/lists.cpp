// Settles a list of sibling entries: finds the candidates of each, and takes the best.
#include "match/rules/assignment.hpp"
#include "match/rules/settle.hpp"
#include "match/rules/slots.hpp"
#include "match/rules/topology.hpp"

namespace canopy {
namespace {

bool is_spanned(const Attempt& attempt, TreePosition scope) {
  return scope == nowhere && attempt.search.context.spanning.level != no_type;
}

bool ranks_by_runs(const Attempt& attempt, TreePosition scope) {
  return scope == nowhere && attempt.search.context.policy.ranks_by_runs();
}

CandidateQuery query_for(const Attempt& attempt, const Entry& entry, TreePosition scope,
                         bool may_stop_early, bool only_counts) {
  CandidateQuery query{.entry = &entry, .only_counts = only_counts};
  query.ranks_by_runs = ranks_by_runs(attempt, scope);
  query.is_spanned = is_spanned(attempt, scope);
  if (query.is_spanned) return query;
  query.stops_early = may_stop_early && attempt.look_order;
  if (entry.draws_parts) return query;
  query.takes_any = scope == nowhere && attempt.takes_any && !query.stops_early;
  if (query.takes_any)
    query.quota = {entry.least};
  else if (query.stops_early)
    query.quota = {entry.target};
  else if (!query.ranks_by_runs)
    query.quota = best_few(entry);
  return query;
}

bool take_best(Attempt& attempt, const Entry& entry, TreePosition scope, Selection& selection) {
  std::vector<Candidate>& found = attempt.found(entry);
  if (ranks_by_runs(attempt, scope)) {
    // A finder that returns only the best has noted all keys, so that these add nothing.
    attempt.ranker.note_keys(entry, KeyRuns(found));
    attempt.ranker.rank_by_runs(entry, found);
  }
  CandidateList candidates = rank(entry, found);
  std::optional<Amount> amount;
  if (is_spanned(attempt, scope)) {
    amount = arrange_for_span(attempt.tree, entry, attempt.search.context.spanning, found);
    candidates.left = found;
  } else {
    amount = largest_amount(attempt.tree, candidates);
  }
  return amount && take(attempt, candidates, *amount, selection);
}

// Gives nothing if only a search can tell.
std::optional<bool> is_met_by_count(const Attempt& attempt, const Entry& entry,
                                    TreePosition scope) {
  const auto count = attempt.finder.count_beneath(attempt, entry, scope, entry.least);
  return count ? std::optional(*count >= entry.least) : std::nullopt;
}

// Entries that cannot get in each other's way are all sought at once.
bool settle_together(Attempt& attempt, const EntryList& list, TreePosition scope, bool only_counts,
                     Selection& selection) {
  FewOf<CandidateQuery> queries;
  for (const Entry& entry : list.entries) {
    const auto is_met = only_counts ? is_met_by_count(attempt, entry, scope) : std::nullopt;
    if (is_met == false) return false;
    if (!is_met) queries.push_back(query_for(attempt, entry, scope, true, only_counts));
  }
  return (queries.empty() || find_candidates(attempt, {queries.data(), queries.size()}, scope)) &&
         std::ranges::all_of(queries, [&](const CandidateQuery& query) {
           return take_best(attempt, *query.entry, scope, selection);
         });
}

void claim_from_siblings(Attempt& attempt, Picks picks, Picks end) {
  for (; picks != end; picks = attempt.scratch.pick(picks).next) {
    const Pick& pick = attempt.scratch.pick(picks);
    if (!pick.entry->is_slot) attempt.sibling_claims.add(attempt.tree, pick);
    claim_from_siblings(attempt, pick.inner, Picks::none);
  }
}

// Each entry gets the best of what those before it have left.
bool settle_in_turn(Attempt& attempt, const EntryList& list, const FewOf<const Entry*>& order,
                    TreePosition scope, bool only_counts, Selection& selection) {
  const auto settle_one = [&](const Entry* entry) {
    const bool may_stop_early =
        order.size() == 1 && entry->is_slot && !entry->is_wide && entry->with.is_plain;
    const bool affects_later = list.competes && entry != order.back();
    if (only_counts && !list.competes)
      if (const auto is_met = is_met_by_count(attempt, *entry, scope)) return *is_met;
    const CandidateQuery query =
        query_for(attempt, *entry, scope, may_stop_early, only_counts && !affects_later);
    const bool has_candidates = entry->is_slot && attempt.which != Try::greedy
                                    ? find_capped_slots(attempt, query, scope, entry->least)
                                    : find_candidates(attempt, {&query, 1}, scope);
    const Picks earlier = selection.picks;
    if (!has_candidates || !take_best(attempt, *entry, scope, selection)) return false;
    if (affects_later) claim_from_siblings(attempt, selection.picks, earlier);
    return true;
  };
  const std::size_t claims_before = attempt.sibling_claims.size();
  const bool is_met = std::ranges::all_of(order, settle_one);
  attempt.sibling_claims.cut_back(attempt.tree, claims_before);
  return is_met;
}

}  // namespace

std::optional<Picks> settle_list(Attempt& attempt, const EntryList& list, TreePosition scope,
                                 bool only_counts) {
  const bool assigns = attempt.which == Try::assignment && list.competes;
  // An assignment weighs all that lies beneath the scope. Above nodes, another order of the
  // entries is far cheaper, and nearly always does as well.
  constexpr int most_orders = 24;
  int orders = 1;
  if (assigns)
    orders = scope == nowhere || attempt.tree.class_of(scope).has_nodes ? most_orders : 0;

  // Where runs count, a fast finder needs those of one entry before it seeks the next. But where
  // vertices have several parents, the entries must still go down together.
  const bool goes_together = list.is_plain && (!ranks_by_runs(attempt, scope) ||
                                               attempt.tree.class_of(root_position).multi_parent);

  const std::size_t picks_before = attempt.scratch.picks.size();
  FewOf<const Entry*> order;
  for (const Entry& entry : list.entries) order.push_back(&entry);
  for (; orders > 0; --orders) {
    Selection selection;
    if (goes_together ? settle_together(attempt, list, scope, only_counts, selection)
                      : settle_in_turn(attempt, list, order, scope, only_counts, selection))
      return selection.picks;
    attempt.scratch.picks.resize(picks_before);
    if (!std::next_permutation(order.begin(), order.end())) break;
  }
  return assigns ? assign(attempt, list.entries, scope) : std::nullopt;
}

void examine(Attempt& attempt, const CandidateQuery& query, TreePosition position) {
  const Entry& entry = *query.entry;
  if (entry.is_slot) return offer_slots(attempt, query, position);
  const Amount weight = attempt.free_weight(entry, position);
  if (entry.draws_parts && weight <= 0) return;
  const auto inner = entry.with.entries.empty()
                         ? Picks::none
                         : settle_list(attempt, entry.with, position, query.only_counts);
  if (inner)
    attempt.found(entry).push_back({attempt.ranker.key_of(position), weight, position, *inner});
}

}  // namespace canopy
