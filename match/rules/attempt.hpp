// One try at one variant of a request, in one window. The rules are functions of an Attempt. Each
// try gets a new one, so none sees what another has left behind.
#pragma once

#include <unordered_map>

#include "match/rules/ranker.hpp"
#include "match/rules/sibling_claims.hpp"

namespace canopy {

class CandidateFinder;

enum class Try : std::uint8_t {
  greedy,      // ranges take all they can, and a policy may stop early
  capped,      // ranges leave room for the slots that are asked for
  assignment,  // competing siblings get any vertices that suit them all
};

// At time 0, Fluxion passes over the vertices that `update` has promised to a job that starts
// later. So does the greedy try, in order to give the same answer.
inline bool greedy_try_heeds_promises(const Ledger& ledger, const MatchWindow& window) {
  return window && window->start == epoch && ledger.has_promises();
}

struct Attempt {
  Attempt(Search& search, const Availability& availability, CandidateFinder& finder, Try which,
          std::size_t entry_count)
      : search(search),
        tree(search.tree),
        scratch(search.scratch),
        finder(finder),
        eligibility(search, availability),
        which(which),
        heeds_promises(which == Try::greedy &&
                       greedy_try_heeds_promises(search.context.ledger, availability.window())),
        look_order(which == Try::greedy ? search.context.policy.look_order() : nullptr),
        entered_before(search.effort.entered),
        ranker(search, availability.window()) {
    if (scratch.found.size() < entry_count) scratch.found.resize(entry_count);
    scratch.picks.clear();
  }

  // The entry's candidates in the scope that was searched last.
  std::vector<Candidate>& found(const Entry& entry) { return scratch.found[entry.index]; }

  // Whether only the state of the machine can bar a vertex that has one parent.
  bool is_unencumbered() const { return sibling_claims.empty() && !heeds_promises; }

  // Whether this try lets the entry choose or pass through an available vertex. A vertex with
  // several parents belongs to the first through which this is asked.
  bool allows(const Entry& entry, TreePosition position) {
    if (!is_unencumbered() && is_spoken_for(entry, position)) return false;
    return !tree.class_of(position).multi_parent || tree.aliases(position).empty() ||
           first_aliases.try_emplace(tree.vertex(position), position).first->second == position;
  }

  bool is_spoken_for(const Entry& entry, TreePosition position) const {
    return sibling_claims.bar(tree, entry, position) ||
           (heeds_promises && entry.is_exclusive && entry.would_choose(tree, position) &&
            search.context.ledger.is_promised(tree.vertex(position)));
  }

  Amount free_weight(const Entry& entry, TreePosition position) const {
    return eligibility.free_weight(entry, position, sibling_claims.parts_of(position));
  }

  Search& search;
  const Tree& tree;
  Scratch& scratch;
  CandidateFinder& finder;
  const Eligibility eligibility;
  const Try which;
  const bool heeds_promises;
  const LookOrder* const look_order;  // null unless this try may stop early
  const std::size_t entered_before;   // the search's effort when this try began

  bool takes_any = false;  // as CandidateQuery::takes_any, for all top entries
  Ranker ranker;
  SiblingClaims sibling_claims;
  std::unordered_map<VertexId, TreePosition> first_aliases;
  std::size_t assignment_steps = 0;
};

}  // namespace canopy
