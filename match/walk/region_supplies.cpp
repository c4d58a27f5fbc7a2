#include "match/walk/region_supplies.hpp"

#include <fmt/core.h>

#include "resource/aggregate_planners.hpp"

namespace canopy {

std::optional<std::string> RegionSupplies::kind_of(const Attempt& attempt, const Entry& entry) {
  const SearchContext& context = attempt.search.context;
  const MatchWindow& window = attempt.eligibility.availability().window();
  const KeysFollow keys_follow = attempt.ranker.traits().keys_follow;
  const bool level_lies_in_nodes =
      std::ranges::any_of(attempt.tree.families(), [&](const SubtreeClass& subtree) {
        return subtree.type == attempt.search.node_type &&
               subtree.total_index(context.spanning.level);
      });
  const bool keys_last =
      keys_follow == KeysFollow::nothing ||
      (keys_follow == KeysFollow::own_bookings && window && !level_lies_in_nodes);
  if (!keys_last || (window && window->start != context.ledger.now()) ||
      !attempt.is_unencumbered() || entry.is_or_slot() || entry.with.competes)
    return std::nullopt;

  // The signature leaves out what only an exact count depends on.
  std::string kind = fmt::format("{} {} {} {} {}", entry.signature, int(attempt.which),
                                 window.has_value(), entry.is_wide, entry.most_per_host);
  if (entry.is_slot && std::ranges::any_of(entry.with.entries, &Entry::draws_parts))
    kind += fmt::format(" {}", entry.target);
  bool follows_bookings = true;
  for_each_entry(entry.with, [&](const Entry& inner) {
    // The look order moves without a booking, and decides among inner vertices of unlike sizes.
    follows_bookings &= !inner.is_or_slot() && !inner.with.competes &&
                        (inner.is_uniform() || inner.takes_leaves ||
                         (inner.draws_parts && inner.with.entries.empty() && !inner.descends));
    kind += fmt::format("({} {} {} {} {})", inner.count.text(), inner.gathers, inner.is_wide,
                        inner.descends, inner.most_per_host);
  });
  context.node_mask.append_key(kind);
  return follows_bookings ? std::optional(std::move(kind)) : std::nullopt;
}

RegionSupplies::RegionSupplies(const Ledger& ledger, bool is_idle)
    : is_idle_(is_idle), changes_seen_(ledger.planners().change_count()) {}

void RegionSupplies::catch_up(const Ledger& ledger) {
  if (is_idle_) return;
  const auto journal = ledger.planners().changes_since(changes_seen_);
  changes_seen_ = ledger.planners().change_count();
  if (!journal || next_start_ <= ledger.now()) return start_afresh(ledger);
  for (const Change& change : *journal) {
    const std::size_t block = index_of(change.block);
    if (change.window.start <= ledger.now())
      known_.set(block, known_[block] & ~change.members);
    else
      note_reserved(change.block, change.members, change.window.start);
  }
}

void RegionSupplies::start_afresh(const Ledger& ledger) {
  known_.clear();
  reserved_.clear();
  next_start_ = horizon;
  for (const auto& [job, booking] : ledger.bookings()) {
    if (booking.plan.window.start <= ledger.now()) continue;
    for (const Claim& claim : booking.plan.claims) {
      const BlockBit at = ledger.tree().block_bit(claim.place);
      note_reserved(at.block, at.mask(), booking.plan.window.start);
    }
  }
}

void RegionSupplies::note_reserved(BlockId block, Mask members, Time start) {
  reserved_.set(index_of(block), reserved_[index_of(block)] | members);
  next_start_ = std::min(next_start_, start);
}

std::size_t RegionSupplies::bytes() const {
  return known_.bytes() + reserved_.bytes() + supplies_.size() * 2 * sizeof(Supply);
}

}  // namespace canopy
