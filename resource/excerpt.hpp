// Reads and edits the part of a plan that concerns a few subtrees, at a cost that follows that
// part.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <span>
#include <vector>

#include "resource/placement.hpp"

namespace canopy {

// The rising indexes of the claims at, beneath and above the tops, which must be in tree order.
std::vector<std::size_t> excerpt_of(const Tree& tree, std::span<const Claim> claims,
                                    std::span<const TreePosition> tops);

// The positions that are shared with no claim beneath them.
std::vector<TreePosition> idle_shares(std::span<const Claim> claims);

// Marks the claims that a job still has. Those that it has given up stay in its list as gaps, since
// closing a gap moves all the claims behind it.
class KeptClaims {
 public:
  explicit KeptClaims(std::size_t count) { kept_.resize(count, true); }

  bool has(std::size_t index) const { return kept_[index]; }
  bool any() const { return kept_.any(); }
  // Puts `edited` in place of an excerpt, and first drops from it the shared claims that are left
  // with nothing beneath them.
  void replace(const Tree& tree, std::vector<Claim>& claims, std::span<const std::size_t> excerpt,
               std::vector<Claim>& edited);
  void close_gaps(std::vector<Claim>& claims);

 private:
  bool any_within(const Tree& tree, std::span<const Claim> claims, TreePosition top) const;

  boost::dynamic_bitset<> kept_;
};

}  // namespace canopy
