// A request for a number of nodes that together have so many cores, GPUs and memory.
#include "match/rules/bundles.hpp"
#include "match/rules/covering.hpp"
#include "match/rules/finder.hpp"
#include "match/rules/settle.hpp"

namespace canopy {

std::optional<Picks> settle_totals(Attempt& attempt, const Variant& variant) {
  const Entry& top = variant.top.entries.front();
  const std::span entries(variant.totals.entries);
  const auto candidates_in = [&](const Entry& entry, TreePosition scope, Amount enough) {
    const CandidateQuery query{.entry = &entry,
                               .quota = entry.draws_parts ? Quota{} : Quota{enough},
                               .only_counts = &entry == &top};
    find_candidates(attempt, {&query, 1}, scope);
    return rank(entry, attempt.found(entry));
  };
  const auto supply_in = [&](const Entry& entry, TreePosition node) {
    const auto count = attempt.finder.count_beneath(attempt, entry, node, entry.target);
    const auto amount =
        count ? entry.amount_within(*count)
              : largest_amount(attempt.tree, candidates_in(entry, node, entry.target));
    return amount.value_or(0) / entry.per_count;
  };
  const Amounts totals = totals_of(entries);

  // Ever more nodes are considered, in the policy's order, until some of them have the totals.
  std::vector<Candidate> nodes;
  std::vector<Amounts> supplies;
  std::vector<std::size_t> chosen;
  // An uneven spread mostly takes a few rounds, so one search serves three.
  CandidateList best;
  for (Amount wanted = top.least, sought = 0; chosen.empty(); wanted = capped_product(wanted, 2)) {
    if (sought < wanted)
      best =
          candidates_in(top, nowhere, sought = capped_product(wanted, variant.is_uneven ? 4 : 1));
    const std::size_t known = nodes.size(), count = std::min<std::size_t>(wanted, best.left.size());
    if (count == known || best.supply < top.least) return std::nullopt;
    nodes.insert(nodes.end(), best.left.begin() + known, best.left.begin() + count);
    for (const Candidate& node : std::span(nodes).subspan(known)) {
      Amounts& supply = supplies.emplace_back();
      for (const Entry& entry : entries) supply.push_back(supply_in(entry, node.position));
    }
    chosen = cover(supplies, totals, top.least);
    if (chosen.empty() && Amount(count) < wanted) return std::nullopt;
  }

  std::vector<Selection> insides(chosen.size());
  for (std::size_t type = 0; type < entries.size(); ++type) {
    Amounts free;
    for (const std::size_t node : chosen) free.push_back(supplies[node][type]);
    const Amounts shares = share_evenly(free, totals[type]);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (shares[i] == 0) continue;
      const Amount weight = shares[i] * entries[type].per_count;
      CandidateList candidates = candidates_in(entries[type], nodes[chosen[i]].position, weight);
      if (!take(attempt, candidates, weight, insides[i])) return std::nullopt;
    }
  }
  Selection all;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    nodes[chosen[i]].inner = insides[i].picks;
    add_pick(attempt.scratch, top, nodes[chosen[i]], 0, all);
  }
  return all.picks;
}

}  // namespace canopy
