// Islands are parts of a machine that no network joins, such as switches without a common parent.
// No job uses nodes of two. The top of each has the property island=isolated, and the nodes that
// are in none count as one more.
#pragma once

#include <utility>
#include <vector>

#include "match/request/node_mask.hpp"
#include "resource/ledger.hpp"
#include "resource/placement.hpp"

namespace canopy {

class Islands {
 public:
  // It holds until the ledger is reshaped or a property changes.
  explicit Islands(const Ledger& ledger);
  static bool depend_on(std::string_view key) { return key.starts_with("island"); }

  // Calls place(nodes) with all the admitted nodes and, if that gives nodes of several islands,
  // with those of each island. The earliest start wins, and the first island among equals.
  template <class Place>
  std::optional<Placement> place_in_one(const Ledger& ledger, const NodeMask& admitted,
                                        Place place) const {
    std::optional<Placement> best = place(admitted);
    if (!best || !are_spanned_by(ledger, best->plan)) return best;
    const Time earliest = std::exchange(best, std::nullopt)->plan.window.start;
    for (const NodeMask& island : islands_) {
      std::optional<Placement> placement = place(admitted.within(island));
      if (placement && (!best || placement->plan.window.start < best->plan.window.start))
        best = std::move(placement);
      if (best && best->plan.window.start == earliest) break;
    }
    return best;
  }

 private:
  bool are_spanned_by(const Ledger& ledger, const Plan& plan) const;

  std::vector<NodeMask> islands_;  // none on a machine that is all one
};

}  // namespace canopy
