// The seam between the rules, which choose among candidates, and the search of the tree that finds
// them. The exhaustive search and the fast walk are the two finders, each made for one window.
#pragma once

#include "match/rules/attempt.hpp"

namespace canopy {

using Queries = std::span<const CandidateQuery>;

// A finder goes down the tree and calls examine() for the vertices that an entry wants. It may
// skip those that cannot change the answer.
class CandidateFinder {
 public:
  // It may give up, with false, once an entry is sure to fall short.
  virtual bool find_beneath(Attempt& attempt, Queries queries, TreePosition scope) = 0;
  // At or beneath one node, for a policy that goes from node to node itself.
  virtual void find_in_node(Attempt& attempt, const CandidateQuery& query, TreePosition node) = 0;

  // These only save work: what they leave out would find nothing.
  virtual bool is_worth_trying(const Variant& variant, Try which) const = 0;
  virtual Mask worth_visiting(const Entry& entry, BlockId block) = 0;
  // The weight of the entry's candidates, or at least `enough`, if that is known without finding
  // them.
  virtual std::optional<Amount> count_beneath(const Attempt& /*attempt*/, const Entry& /*entry*/,
                                              TreePosition /*scope*/, Amount /*enough*/) const {
    return std::nullopt;
  }

 protected:
  ~CandidateFinder() = default;
};

// Adds the vertex to the entry's candidates if it has all that the entry asks for inside it. For a
// slot, adds the slots that the vertex can host.
void examine(Attempt& attempt, const CandidateQuery& query, TreePosition position);

// Leaves each query's candidates in Attempt::found, or returns false if an entry falls short.
inline bool find_candidates(Attempt& attempt, Queries queries, TreePosition scope) {
  for (const CandidateQuery& query : queries) attempt.found(*query.entry).clear();
  if (!queries.front().entry->is_hosted_by(attempt.tree, scope))
    return attempt.finder.find_beneath(attempt, queries, scope);
  examine(attempt, queries.front(), scope);
  return true;
}

// Tells a finder when the children of one vertex have given enough.
class QuotaProgress {
 public:
  // Without `has_quotas`, nothing is ever enough.
  QuotaProgress(Attempt& attempt, Queries queries, bool has_quotas) {
    if (has_quotas)
      for (const CandidateQuery& query : queries)
        counters_.emplace_back(query.quota, attempt.found(*query.entry).size());
  }

  bool has_enough(std::size_t query) const {
    return !counters_.empty() && counters_[query].is_met();
  }

  // Counts what has been found since the last call.
  bool wants_more(Attempt& attempt, Queries queries) {
    bool wants = counters_.empty();
    for (std::size_t i = 0; i < counters_.size(); ++i) {
      counters_[i].catch_up(attempt.found(*queries[i].entry));
      wants |= !counters_[i].is_met();
    }
    return wants;
  }

 private:
  FewOf<QuotaCounter> counters_;
};

}  // namespace canopy
