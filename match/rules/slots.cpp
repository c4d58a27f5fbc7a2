#include "match/rules/slots.hpp"

#include <fmt/core.h>

#include "match/rules/assignment.hpp"
#include "match/rules/or_slots.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

Quota quota_in_slot(const CandidateQuery& slot_query, const Entry& entry) {
  const Entry& slot = *slot_query.entry;
  if (entry.draws_parts) return {};
  if (slot_query.stops_early) return {entry.target, slot.target};

  // Slots of equal bundles get worse as they are cut, so only a host's first few can be chosen.
  const bool is_one_vertex = slot.with.entries.size() == 1 && entry.target <= entry.lightest &&
                             slot.most_per_host == unlimited;
  const bool best_come_first = !slot.is_or_slot() && !slot.with.competes &&
                               (!slot.cuts_worst_first || is_one_vertex) &&
                               std::ranges::all_of(slot.with.entries, &Entry::is_uniform);
  return best_come_first ? Quota{entry.target, slot_query.quota.per_bundle} : Quota{};
}

bool find_contents(Attempt& attempt, const CandidateQuery& slot_query, TreePosition host) {
  const Entry& slot = *slot_query.entry;
  FewOf<CandidateQuery> queries;
  for (const Entry& entry : slot.with.entries)
    queries.push_back({&entry, quota_in_slot(slot_query, entry), slot_query.stops_early,
                       slot.is_or_slot(), slot_query.only_counts});
  if (!slot.is_wide) return find_candidates(attempt, {queries.data(), queries.size()}, host);
  // In a wide slot, one entry can want a vertex that another passes through, so each goes alone.
  return std::ranges::all_of(queries, [&](const CandidateQuery& query) {
    return find_candidates(attempt, {&query, 1}, host);
  });
}

Candidate& add_slot(Attempt& attempt, const Entry& slot, TreePosition host,
                    const Selection& contents) {
  const Key key = attempt.ranker.key_of_slot(host, contents.key);
  return attempt.found(slot).emplace_back(Candidate{key, 1, host, contents.picks});
}

// Each entry has drawn on one pool, and would do so again while that has room. Takes those parts as
// often as they can all be had, and returns how often.
Amount repeat_parts(const Tree& tree, std::span<const Pick> picks, std::span<CandidateList> lists,
                    Amount most) {
  FewOf<std::pair<Candidate*, Amount>> draws;
  for (std::size_t i = 0; i < picks.size(); ++i) {
    Candidate& pool = *std::ranges::find(lists[i].left, picks[i].position, &Candidate::position);
    const Amount weight = picks[i].part * picks[i].entry->fit(tree.class_of(pool.position)).factor;
    most = weight == 0 ? 0 : std::min(most, pool.weight / weight);
    draws.emplace_back(&pool, weight);
  }
  for (const auto& [pool, weight] : draws) pool->weight -= most * weight;
  return most;
}

void cut_or_slots(Attempt& attempt, const Entry& slot, TreePosition host,
                  std::span<CandidateList> lists) {
  std::vector<Amount> supplies(lists.size());
  std::ranges::transform(lists, supplies.begin(), &CandidateList::supply);
  auto& mixes = attempt.search.mixes;
  auto known = mixes.find({&slot, supplies});
  if (known == mixes.end())
    known = mixes.emplace(std::pair(&slot, supplies), longest_mix(slot, supplies)).first;
  const std::vector<Amount>& mix = known->second;

  for (std::size_t shape = 0; shape < mix.size(); ++shape) {
    for (Amount cut = 0; cut < std::min(mix[shape], Amount{limits::slots_on_a_host}); ++cut) {
      Selection contents;
      const FewOf<CandidateList> before(lists.begin(), lists.end());
      const auto takes = [&](const Alternative::Requirement& part) {
        return take(attempt, lists[part.entry], *part.amount_within(supplies[part.entry]),
                    contents);
      };
      if (!std::ranges::all_of(slot.alternatives[shape].requirements, takes)) {
        std::ranges::copy(before, lists.begin());
        break;
      }
      add_slot(attempt, slot, host, contents);
    }
  }
}

bool finds_enough(Attempt& attempt, const CandidateQuery& query, TreePosition scope, Amount slots) {
  return find_candidates(attempt, {&query, 1}, scope) &&
         weight_of(attempt.found(*query.entry)) >= slots;
}

// The same as a trial, which leaves no picks behind.
bool would_find_enough(Attempt& attempt, CandidateQuery query, TreePosition scope, Amount slots) {
  const std::size_t most_visits =
      limits::cap_visits + limits::cap_visits_per_vertex * attempt.tree.size();
  if (attempt.search.effort.entered - attempt.entered_before > most_visits)
    throw SearchTooLong(fmt::format(
        "the search for the counts of the ranges in a slot passes the limit of {} steps",
        most_visits));
  const std::size_t picks_before = attempt.scratch.picks.size();
  query.takes_any = true;
  const bool is_enough = finds_enough(attempt, query, scope, slots);
  attempt.scratch.picks.resize(picks_before);
  return is_enough;
}

}  // namespace

void offer_slots(Attempt& attempt, const CandidateQuery& query, TreePosition host) {
  const Entry& slot = *query.entry;
  if (attempt.which == Try::assignment && slot.with.competes)
    return assign_slots(attempt, slot, host, std::min(query.quota.per_bundle, slot.least));
  const std::size_t picks_before = attempt.scratch.picks.size();
  const std::size_t slots_before = attempt.found(slot).size();
  if (find_contents(attempt, query, host)) {
    FewOf<CandidateList> lists;
    for (const Entry& entry : slot.with.entries)
      lists.push_back(rank(entry, attempt.found(entry), slot.cuts_worst_first));
    cut_slots(attempt, slot, host, {lists.data(), lists.size()}, query.caps, slot.with.competes);
  }
  if (attempt.found(slot).size() == slots_before) attempt.scratch.picks.resize(picks_before);
}

void cut_slots(Attempt& attempt, const Entry& slot, TreePosition host,
               std::span<CandidateList> lists, std::span<const Amount> caps, bool lists_overlap) {
  if (slot.is_or_slot()) return cut_or_slots(attempt, slot, host, lists);
  FewOf<Amount> amounts;
  Amount most = slot.most_per_host;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const auto amount = largest_amount(attempt.tree, lists[i], caps.empty() ? unlimited : caps[i]);
    if (!amount) return;
    amounts.push_back(*amount);
    // A pool can be cut into millions of small parts.
    if (lists[i].entry->draws_parts)
      most = std::min({most, slot.target, Amount{limits::slots_on_a_host}});
  }
  const bool can_repeat =
      !lists_overlap && std::ranges::all_of(slot.with.entries, &Entry::draws_parts);
  HostClaims claims;
  for (Amount cut = 0; cut < most;) {
    Selection contents;
    const std::size_t picks_before = attempt.scratch.picks.size();
    for (std::size_t i = 0; i < lists.size(); ++i)
      if (!take(attempt, lists[i], amounts[i], contents, lists_overlap ? &claims : nullptr)) return;
    Candidate& added = add_slot(attempt, slot, host, contents);
    const auto picks = std::span(attempt.scratch.picks).subspan(picks_before);
    if (can_repeat && picks.size() == lists.size())
      added.weight += repeat_parts(attempt.tree, picks, lists, most - cut - 1);
    cut += added.weight;
  }
}

bool find_capped_slots(Attempt& attempt, const CandidateQuery& query, TreePosition scope,
                       Amount slots) {
  const Entry& slot = *query.entry;
  const std::span entries(slot.with.entries);
  const auto is_fixed = [](const Entry& entry) { return entry.count.is_fixed(); };
  if (slot.is_or_slot() || std::ranges::all_of(entries, is_fixed))
    return finds_enough(attempt, query, scope, slots);

  std::vector<Amount> caps(entries.size());
  std::ranges::transform(entries, caps.begin(), &Entry::least);
  const CandidateQuery trial{.entry = &slot,
                             .quota = {slots},
                             .only_counts = true,
                             .takes_any = query.takes_any,
                             .caps = caps};
  if (query.only_counts) return finds_enough(attempt, trial, scope, slots);
  if (!would_find_enough(attempt, trial, scope, slots)) return false;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Amount ceiling = std::min(entries[i].target, entries[i].most_at_a_host);
    caps[i] = largest_that(caps[i], ceiling, [&](Amount cap) {
      caps[i] = cap;
      return would_find_enough(attempt, trial, scope, slots);
    });
  }
  return finds_enough(attempt, {.entry = &slot, .quota = query.quota, .caps = caps}, scope, slots);
}

}  // namespace canopy
