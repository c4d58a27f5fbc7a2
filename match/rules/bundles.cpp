#include "match/rules/bundles.hpp"

#include <fmt/core.h>

#include "match/rules/divisible.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

// Whether the vertex is claimed, or lies above or beneath one that is.
bool overlaps(const Tree& tree, const HostClaims& claims, TreePosition position) {
  const auto next = claims.lower_bound(position);
  return (next != claims.end() && next->first < tree.end(position)) ||
         (next != claims.begin() && position < tree.end(std::prev(next)->first));
}

// Two entries of one slot can draw on one pool.
Amount weight_left(const Attempt& attempt, const Entry& entry, TreePosition pool,
                   const HostClaims& claims) {
  const auto claim = claims.find(pool);
  if (claim == claims.end())
    return overlaps(attempt.tree, claims, pool) ? 0 : attempt.free_weight(entry, pool);
  const Amount parts = claim->second, factor = entry.fit(attempt.tree.class_of(pool)).factor;
  return parts == 0 ? 0 : attempt.free_weight(entry, pool) - parts * factor;
}

bool take_parts(Attempt& attempt, CandidateList& pools, Amount amount, Selection& selection,
                HostClaims* claims) {
  const Entry& entry = *pools.entry;
  const Tree& tree = attempt.tree;
  within_part_limit(tree, std::ssize(attempt.scratch.picks));
  if (claims)
    for (Candidate& pool : pools.left)
      pool.weight = weight_left(attempt, entry, pool.position, *claims);
  const std::vector<Draw> draws = draw_parts(attempt.ranker, entry, pools.left, amount);
  for (const auto [index, weight] : draws) {
    Candidate& pool = pools.left[index];
    const Amount factor = entry.fit(tree.class_of(pool.position)).factor;
    const Amount part = tree.class_of(pool.position).divisible ? divide_up(weight, factor) : 0;
    pool.weight = part == 0 ? 0 : pool.weight - part * factor;
    add_pick(attempt.scratch, entry, pool, part, selection);
    if (claims) (*claims)[pool.position] += part;
  }
  return !draws.empty();
}

}  // namespace

Amount within_part_limit(const Tree& tree, Amount picks) {
  if (picks > Amount(tree.size() + limits::parts_in_a_search))
    throw SearchTooLong(
        fmt::format("the slots cut divisible pools into more than the limit of {} parts",
                    limits::parts_in_a_search));
  return picks;
}

CandidateList rank(const Entry& entry, std::span<Candidate> candidates, bool worst_first) {
  Amount supply = 0;
  std::uint32_t arrival = 0;
  for (Candidate& candidate : candidates) {
    supply = capped_sum(supply, candidate.weight);
    candidate.arrival = arrival++;
  }
  const auto comes_first = [worst_first](const Candidate& a, const Candidate& b) {
    return a.key == b.key ? a.arrival < b.arrival : (a.key < b.key) != worst_first;
  };
  if (!std::ranges::is_sorted(candidates, comes_first)) std::ranges::sort(candidates, comes_first);
  return {&entry, candidates, supply};
}

std::optional<Amount> largest_amount(const Tree& tree, const CandidateList& candidates,
                                     Amount cap) {
  const Entry& entry = *candidates.entry;
  if (entry.draws_parts) return largest_drawable(tree, entry, candidates.left, cap);
  return entry.amount_within(std::min(candidates.supply, cap));
}

bool take(Attempt& attempt, CandidateList& candidates, Amount amount, Selection& selection,
          HostClaims* claims) {
  const Entry& entry = *candidates.entry;
  if (entry.draws_parts) return take_parts(attempt, candidates, amount, selection, claims);
  while (amount > 0 && !candidates.left.empty()) {
    const Candidate& candidate = candidates.left.front();
    candidates.left = candidates.left.subspan(1);
    if (claims && overlaps(attempt.tree, *claims, candidate.position)) continue;
    add_pick(attempt.scratch, entry, candidate, 0, selection);
    if (entry.is_slot && candidate.weight > 1) {
      const Amount again = std::min(candidate.weight, amount) - 1;
      if (again > 0) within_part_limit(attempt.tree, std::ssize(attempt.scratch.picks) + again);
      for (Amount i = 0; i < again; ++i) add_pick(attempt.scratch, entry, candidate, 0, selection);
    }
    if (claims) claims->try_emplace(candidate.position, 0);
    amount -= candidate.weight;
  }
  return amount <= 0;
}

}  // namespace canopy
