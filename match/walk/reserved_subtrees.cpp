#include "match/walk/reserved_subtrees.hpp"

#include <utility>

#include "resource/aggregate_planners.hpp"

namespace canopy {

void ReservedSubtrees::catch_up(const Ledger& ledger) {
  const AggregatePlanners& planners = ledger.planners();
  const auto journal =
      planners.changes_since(std::exchange(changes_seen_, planners.change_count()));
  if (!journal || next_start_ <= ledger.now()) return start_afresh(ledger);
  for (const Change& change : *journal)
    if (change.window.start > ledger.now()) note(change.block, change.members, change.window.start);
}

void ReservedSubtrees::start_afresh(const Ledger& ledger) {
  reserved_.clear();
  next_start_ = horizon;
  for (const auto& [job, booking] : ledger.bookings()) {
    if (booking.plan.window.start <= ledger.now()) continue;
    for (const Claim& claim : booking.plan.claims) {
      const BlockBit at = ledger.tree().block_bit(claim.place);
      note(at.block, at.mask(), booking.plan.window.start);
    }
  }
}

void ReservedSubtrees::note(BlockId block, Mask members, Time start) {
  reserved_.set(index_of(block), reserved_[index_of(block)] | members);
  next_start_ = std::min(next_start_, start);
}

}  // namespace canopy
