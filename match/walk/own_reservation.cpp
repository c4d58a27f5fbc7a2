#include "match/walk/own_reservation.hpp"

namespace canopy {

// Backwards, a node comes before all that lies in it, which can then be skipped.
OwnReservation::OwnReservation(const Tree& tree, const Plan& plan) : tree_(tree), plan_(plan) {
  for (auto end = plan.claims.end(); end != plan.claims.begin();) {
    const TreePosition position = nodes_.emplace_back((--end)->place);
    hashes_ |= hash_bit(position);
    if (const SubtreeClass& subtree = tree.class_of(position);
        subtree.is_node && !subtree.has_nodes)
      end = std::ranges::lower_bound(plan.claims.begin(), end, position, {}, &Claim::place);
  }
  std::ranges::sort(nodes_);
}

Mask OwnReservation::holds_in(BlockId block) const {
  if (holds_.empty()) read_claims();
  const auto known = holds_.find(block);
  return known == holds_.end() ? 0 : known->second;
}

Amount OwnReservation::own_amount(TreePosition position) const {
  if (holds_.empty()) read_claims();
  const auto known = amounts_.find(position);
  return known == amounts_.end() ? 0 : known->second;
}

void OwnReservation::read_claims() const {
  holds_.reserve(2 * nodes_.size());
  amounts_.reserve(4 * nodes_.size());
  holds_.try_emplace(BlockId{0});
  for_each_run(tree_, plan_.claims, [&](const ClaimRun& run) {
    if (run.claims.front().hold >= Hold::held) {
      holds_[tree_.block_bit(run.claims.front().place).block] |= run.members;
      return;
    }
    for (const Claim& claim : run.claims)
      amounts_[claim.place] = tree_.class_of(claim.place).divisible ? claim.part : 1;
  });
}

}  // namespace canopy
