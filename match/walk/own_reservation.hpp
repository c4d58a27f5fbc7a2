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
  bool uses(TreePosition node) const {
    return (hashes_ & hash_bit(node)) != 0 && std::ranges::binary_search(nodes_, node);
  }
  // What it adds to the occupancy of a block, and to the own column of a vertex's timeline.
  Mask holds_in(BlockId block) const;
  Amount own_amount(TreePosition position) const;

 private:
  static Mask hash_bit(TreePosition node) {
    return Mask{1} << (std::uint32_t(node) * 0x9E3779B1U >> 26);
  }
  void read_claims() const;

  const Tree& tree_;
  const Plan& plan_;
  boost::container::small_vector<TreePosition, 16>
      nodes_;        // and all else that it lists outside nodes
  Mask hashes_ = 0;  // of those, which rule out most others at once
  // Most searches end before they look inside a node, so these are filled on demand.
  mutable boost::container::flat_map<BlockId, Mask> holds_;
  mutable boost::container::flat_map<TreePosition, Amount> amounts_;
};

}  // namespace canopy
