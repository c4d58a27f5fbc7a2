// What a search finds, and how much of it is enough.
#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <stdexcept>
#include <vector>

#include "match/policies/policy.hpp"
#include "match/request/entry.hpp"

namespace canopy {

template <class Value>
using FewOf = boost::container::small_vector<Value, 4>;

// The head of a list of picks. Lists share one arena, so a candidate carries all its inner choices
// in four bytes, and a failed attempt is undone by cutting the arena back.
enum class Picks : std::uint32_t { none = ~0U };

// A vertex or a slot that was chosen for an entry.
struct Pick {
  const Entry* entry;
  Amount part;            // of a divisible pool, in thousandths
  TreePosition position;  // of a slot: its host
  Picks inner, next;
};

// A vertex that fits an entry, or a slot that a host offers. The weight of a slot is the number of
// times that the same parts of the same pools can be had.
struct Candidate {
  Key key;
  Amount weight;
  TreePosition position;
  Picks inner;
  std::uint32_t arrival = 0;  // breaks ties
};

// How many candidates are enough: `bundles` groups of them, each closed as soon as it weighs
// `per_bundle`. An entry in a slot needs one bundle for each slot, and any other needs just one.
struct Quota {
  Amount per_bundle = unlimited, bundles = 1;

  bool is_limited() const { return per_bundle != unlimited && bundles != unlimited; }
};

// How many of the entry's best candidates can matter. An or-slot's minimum comes from all its
// shapes and can exceed its target.
inline Quota best_few(const Entry& entry) { return {std::max(entry.least, entry.target)}; }

// Counts the candidates that are appended to a list against a quota.
class QuotaCounter {
 public:
  QuotaCounter(Quota quota, std::size_t counted) : missing_(quota), counted_(counted) {}

  bool is_met() const { return missing_.bundles == 0; }
  void catch_up(std::span<const Candidate> found) {
    for (; counted_ < found.size(); ++counted_) add(found[counted_].weight);
  }
  void add(Amount weight) {
    if (!missing_.is_limited() || is_met()) return;
    open_ = capped_sum(open_, weight);
    if (open_ < missing_.per_bundle) return;
    open_ = 0;
    --missing_.bundles;
  }

 private:
  Quota missing_;
  Amount open_ = 0;
  std::size_t counted_;
};

// The search for one entry's candidates in one scope.
struct CandidateQuery {
  const Entry* entry;
  // If the query stops early, only the first candidates to meet the quota compete, as the policy
  // wants. Otherwise the quota tells a fast search how many of the best candidates can matter.
  Quota quota;
  bool stops_early = false;
  bool is_optional = false;  // an or-slot can do without the entry
  // Only the number of candidates matters. Ranges in the slots inside them then keep their least
  // counts, or the searches for caps would multiply from level to level.
  bool only_counts = false;
  // Any candidates that meet the quota will do, since the question is only whether there are some.
  bool takes_any = false;
  bool is_spanned = false;         // arrange_for_span() will choose among the candidates
  bool ranks_by_runs = false;      // their keys will give way to those of their runs
  std::span<const Amount> caps{};  // for the ranges in a slot; empty if they take all they can
};

// A search has passed a limit of resource/limits.hpp. The matcher turns it into an InputError.
struct SearchTooLong : std::runtime_error {
  using runtime_error::runtime_error;
};

// Returns `picks`, or throws SearchTooLong. Whole vertices are picked about once each, so only
// parts of divisible pools can pass the limit.
Amount within_part_limit(const Tree& tree, Amount picks);

inline Amount weight_of(std::span<const Candidate> candidates) {
  Amount weight = 0;
  for (const Candidate& candidate : candidates) weight = capped_sum(weight, candidate.weight);
  return weight;
}

inline Key best_key_of(std::span<const Candidate> candidates) {
  Key best = worst_key;
  for (const Candidate& candidate : candidates) best = std::min(best, candidate.key);
  return best;
}

// Memory that searches reuse, so that a match allocates little but its answer.
struct Scratch {
  std::vector<std::vector<Candidate>> found;  // by Entry::index
  std::vector<Pick> picks;                    // the arena

  const Pick& pick(Picks head) const { return picks[index_of(head)]; }
};

}  // namespace canopy
