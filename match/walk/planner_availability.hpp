// What the planners say is free during one window. It holds until the ledger changes.
#pragma once

#include <utility>

#include "match/rules/availability.hpp"
#include "match/walk/own_reservation.hpp"
#include "resource/aggregate_planners.hpp"

namespace canopy {

class PlannerAvailability final : public Availability {
 public:
  // The job's own reservation, if there is one, starts within the window and lasts to its end.
  PlannerAvailability(const Ledger& ledger, MatchWindow window, const OwnReservation* own = nullptr)
      : Availability(window), tree_(&ledger.tree()), planners_(&ledger.planners()), own_(own) {}

  const Tree& tree() const { return *tree_; }

  bool is_unheld_and_up(TreePosition position) const override {
    const BlockBit at = tree_->block_bit(position);
    return (unheld_and_up(at.block) & at.mask()) != 0;
  }
  bool is_in_use(TreePosition position) const override { return own_peak(position) > 0; }
  Amount parts_taken(TreePosition position) const override { return own_peak(position); }

  Mask unheld_and_up(BlockId block) const {
    if (!window()) return ~Mask{0};
    // The entries of a list ask about one block in turn.
    if (std::exchange(last_block_, block) != block)
      last_mask_ = ~(planners_->down(block) | held_by_others(block));
    return last_mask_;
  }

  // Whether the totals of a vertex leave room for a candidate.
  bool has_room(const Entry& entry, TreePosition position) const {
    const Timeline* timeline = timeline_of(position);
    if (!timeline || own_) return true;
    const SubtreeClass& subtree = tree_->class_of(position);
    for (const EntryFit::Need need : entry.fit(subtree).needs)
      if (!timeline->keeps_to(*window(), need.limit_in(subtree))) return false;
    return has_own_room(entry, position);
  }
  bool keeps_to(TreePosition position, const ColumnLimits& limits) const {
    const Timeline* timeline = timeline_of(position);
    return !timeline || std::ranges::all_of(limits, [&](Timeline::Limit limit) {
      return timeline->keeps_to(*window(), limit);
    });
  }

  // The same for the jobs on the vertex itself, without the totals beneath it.
  bool has_own_room(const Entry& entry, TreePosition position) const {
    const Amount limit = entry.own_limit(tree_->class_of(position));
    return limit == Timeline::max_amount || own_peak(position) <= limit;
  }

  // The most jobs that share the vertex at once or, of a divisible pool, the most that they take.
  Amount own_peak(TreePosition position) const {
    const Timeline* timeline = timeline_of(position);
    if (!timeline) return 0;
    constexpr std::size_t column = AggregatePlanners::own_column;
    if (!own_) return timeline->peak(*window(), column);
    return std::max(timeline->peak(before_own(), column),
                    timeline->peak(during_own(), column) - own_->own_amount(position));
  }

 private:
  Window before_own() const { return {window()->start, own_->start()}; }
  Window during_own() const { return {own_->start(), window()->end}; }

  Mask held_by_others(BlockId block) const {
    const Occupancy& occupancy = planners_->occupancy(block);
    if (!own_) return occupancy.held_during(*window());
    return occupancy.held_during(before_own()) |
           (occupancy.held_during(during_own()) & ~own_->holds_in(block));
  }

  const Timeline* timeline_of(TreePosition position) const {
    if (!window() || !tree_->is_branch(position)) return nullptr;
    const Timeline& timeline = planners_->timeline(tree_->branch(position));
    return timeline.empty() ? nullptr : &timeline;
  }

  const Tree* tree_;
  const AggregatePlanners* planners_;
  const OwnReservation* own_;
  mutable BlockId last_block_{~0U};
  mutable Mask last_mask_ = 0;
};

// The members of a block that are large enough, when idle, for a candidate of the entry.
inline Mask large_enough(const Tree& tree, const Entry& entry, BlockId block) {
  Mask members = 0;
  for (const Group& group : tree.groups(block))
    members |= entry.is_large_enough(tree.class_of(group.subtree)) ? group.members : 0;
  return members;
}

// Calls visit(child) for the members of eligible(block), from either end, until it returns false.
template <class Eligible, class Visit>
void for_each_eligible(const Tree& tree, TreePosition parent, bool backwards, Eligible&& eligible,
                       Visit&& visit) {
  const BlockRange blocks = tree.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    const BlockId block{backwards ? blocks.first + blocks.end - 1 - i : i};
    for (Mask members = eligible(block); members != 0;)
      if (!visit(tree.member(block, backwards ? pop_highest(members) : pop_lowest(members))))
        return;
  }
}

}  // namespace canopy
