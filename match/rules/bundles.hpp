// Puts an entry's candidates in the policy's order, and takes bundles from the front. A bundle is
// as many candidates as it takes to reach the entry's count.
#pragma once

#include <map>

#include "match/rules/attempt.hpp"

namespace canopy {

struct CandidateList {
  const Entry* entry;
  std::span<Candidate> left;  // those that no bundle has used up
  Amount supply;              // the weight of them all, before any was taken
};

// The bundles taken so far for one list of entries or one slot, and the sum of their keys.
struct Selection {
  Picks picks = Picks::none;
  Key key = 0;
};

// The vertices that a host's slots have taken, each with its part if it is divisible. It is needed
// only where the entries of a slot compete.
using HostClaims = std::map<TreePosition, Amount>;

// Sorts by key. Equal keys stay in the order found.
CandidateList rank(const Entry& entry, std::span<Candidate> candidates, bool worst_first = false);

// The largest weight, up to `cap`, that the entry's count allows and that the candidates can give.
std::optional<Amount> largest_amount(const Tree& tree, const CandidateList& candidates,
                                     Amount cap = unlimited);

// Moves one bundle of that weight into the selection. Returns false if too little is left.
bool take(Attempt& attempt, CandidateList& candidates, Amount amount, Selection& selection,
          HostClaims* claims = nullptr);

inline void add_pick(Scratch& scratch, const Entry& entry, const Candidate& candidate, Amount part,
                     Selection& selection) {
  const Picks next = std::exchange(selection.picks, Picks(scratch.picks.size()));
  scratch.picks.emplace_back(&entry, part, candidate.position, candidate.inner, next);
  selection.key += candidate.key;
}

}  // namespace canopy
