// The reservation of a job that seeks an earlier start. What it holds counts as free for that job,
// so the search need not take it out of the ledger just to look.
#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/container/small_vector.hpp>

#include "resource/placement.hpp"

namespace canopy {

class OwnReservation {
 public:
  OwnReservation(const Tree& tree, const Plan& plan);

  Time start() const { return plan_.window.start; }
  bool uses(TreePosition node) const { return std::ranges::binary_search(nodes_, node); }
  // What it adds to the occupancy of a block, and to the own column of a vertex's timeline.
  Mask holds_in(BlockId block) const;
  Amount own_amount(TreePosition position) const;

 private:
  void read_claims() const;

  const Tree& tree_;
  const Plan& plan_;
  boost::container::small_vector<TreePosition, 16>
      nodes_;  // and all else that it lists outside nodes
  // Most searches end before they look inside a node, so these are filled on demand.
  mutable boost::container::flat_map<BlockId, Mask> holds_;
  mutable boost::container::flat_map<TreePosition, Amount> amounts_;
};

}  // namespace canopy
