#include "match/walk/subtree_memo.hpp"

#include <utility>

#include "resource/aggregate_planners.hpp"

namespace canopy {

Memo::Memo(const Ledger& ledger) : changes_seen_(ledger.planners().change_count()) {}

void Memo::open(const Ledger& ledger, const MatchWindow& window, const ReservedSubtrees& reserved) {
  window_ = window;
  reserved_ = &reserved;
  for (const BlockBit at : std::exchange(set_aside_, {})) forget(at.block, at.mask());
  if (!window) return;
  const AggregatePlanners& planners = ledger.planners();
  const auto journal =
      planners.changes_since(std::exchange(changes_seen_, planners.change_count()));
  if (!journal) return known_.clear();
  for (const Change& change : *journal) forget(change.block, change.members);
}

void Memo::forget(BlockId block, Mask members) {
  known_.change_if_written(index_of(block), [&](Known& known) {
    known = {known.members & ~members, false};
  });
}

void Memo::set_aside(BlockBit at) {
  forget(at.block, at.mask());
  set_aside_.push_back(at);
}

Memo::Validity Memo::note_known(Subtrees where) {
  Known known = known_[index_of(where.block)];
  if (where.is_block())
    known.block = true;
  else
    known.members |= where.members();
  known_.set(index_of(where.block), known);
  const Time clear_until = reserved_->clear_until(where.block, where.members());
  return {window_, window_ && window_->end <= clear_until ? clear_until : epoch};
}

}  // namespace canopy
