// What lasts while one request is matched, over all its start times and tries.
#pragma once

#include <map>

#include "match/request/node_mask.hpp"
#include "match/request/spanning.hpp"
#include "match/rules/candidate.hpp"
#include "resource/placement.hpp"

namespace canopy {

// All that a search reads.
struct SearchContext {
  const Ledger& ledger;
  const Policy& policy;
  const NodeMask& node_mask;
  const PlacementOptions& options;
  Spanning spanning{};
  bool lists_slots = false;
  Footprint footprint{};
};

struct Search {
  const SearchContext context;
  Scratch& scratch;
  const Tree& tree = context.ledger.tree();
  const TypeId node_type = context.ledger.graph().node_type();
  const TypeId whole_type = context.policy.takes_whole_nodes() ? node_type : no_type;

  bool wants_any = false;  // the question is only whether the job fits, and not where
  Effort effort{};
  bool gave_up = false;  // an assignment has passed its limit, and no more are sought
  // The best mix of an or-slot's shapes for a host's supplies, which many hosts have in common.
  std::map<std::pair<const Entry*, std::vector<Amount>>, std::vector<Amount>> mixes{};
};

}  // namespace canopy
