// The production search. It gives the answers of the exhaustive one, but picks for each query the
// cheapest way to its candidates: a run of leaves, the order of ids, best first, or depth first.
#pragma once

#include "match/rules/tries.hpp"
#include "match/walk/node_sweep.hpp"
#include "match/walk/pruner.hpp"

namespace canopy {

class Walk final : public CandidateFinder {
 public:
  Walk(Search& search, SearchCaches& caches, MatchWindow window, StartTimeIndexes indexes = {})
      : search_(search), tree_(search.tree), pruner_(search, caches, window, indexes) {}

  std::optional<Placement> place(const CompiledResources& resources) {
    return run_tries(search_, availability(), *this, resources);
  }
  const PlannerAvailability& availability() const { return pruner_.availability(); }
  Pruner& pruner() { return pruner_; }

  bool find_beneath(Attempt& attempt, Queries queries, TreePosition scope) override;
  void find_in_node(Attempt& attempt, const CandidateQuery& query, TreePosition node) override;
  bool is_worth_trying(const Variant& variant, Try which) const override;
  std::optional<Amount> count_beneath(const Attempt& attempt, const Entry& entry,
                                      TreePosition scope, Amount enough) const override;
  Mask worth_visiting(const Entry& entry, BlockId block) override;

 private:
  void find_alone(Attempt& attempt, const CandidateQuery& query, TreePosition scope);
  void find_by_runs(Attempt& attempt, PruneCache& cache, const CandidateQuery& query);
  void find_leaves(Attempt& attempt, const CandidateQuery& query, TreePosition parent,
                   bool backwards);
  void find_bare(Attempt& attempt, const CandidateQuery& query, TreePosition parent);
  void find_deep_leaves(Attempt& attempt, const CandidateQuery& query, TreePosition parent,
                        bool backwards);
  void find_by_id(Attempt& attempt, const CandidateQuery& query, TreePosition parent,
                  bool backwards);
  void find_any(Attempt& attempt, const CandidateQuery& query, TreePosition scope);
  bool may_have_totals(const Variant& variant) const;

  Search& search_;
  const Tree& tree_;
  Pruner pruner_;
};

// reservation.cpp: the placement at the earliest start or end of a job after `after`, if any.
std::optional<Placement> place_later(Search& search, SearchCaches& caches,
                                     const CompiledResources& resources, Time after,
                                     Duration duration);
// No start before this one is possible for a job that gives up its reservation. It is now or the
// start or end of a job, or else the horizon if none before the reservation's is possible.
Time first_start_before(const StartQuery& query, const CompiledResources& resources, Time from);

}  // namespace canopy
