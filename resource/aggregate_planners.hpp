// What the jobs add up to, for each block of siblings and each inner vertex, over time. The ledger
// alone changes it, and the walk prunes by it.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "planner/timeline.hpp"
#include "resource/occupancy.hpp"
#include "resource/placement.hpp"

namespace canopy {

// Something was booked or freed at or beneath these members of a block.
struct Change {
  Window window;
  Mask members;
  BlockId block;
  bool freed;
  bool reaches_down;  // it may be of all beneath a member, of which no other change tells
};

class AggregatePlanners {
 public:
  // The first column of a branch's timeline counts the jobs that share it or, for a divisible pool,
  // the parts taken. The others are the held amounts of its SubtreeClass::totals.
  static constexpr std::size_t own_column = 0;
  static constexpr std::size_t column_of_total(std::size_t index) { return index + 1; }

  AggregatePlanners(const Graph& graph, const Tree& tree);

  // Makes room for the vertices that have joined the tree in place.
  void grow(const Tree& tree);
  void book(const Tree& tree, const Plan& plan);
  void release(const Tree& tree, const Plan& plan);
  void set_status(const Tree& tree, TreePosition position, Status status);
  // Fills new planners with the bookings of those from before a change of shape. Whatever is booked
  // there must have a new position, with the same types beneath it.
  void take_over(const Tree& tree, AggregatePlanners&& old, const Tree& old_tree,
                 std::span<const TreePosition> new_positions);

  const Occupancy& occupancy(BlockId block) const { return blocks_[index_of(block)].occupancy; }
  Mask down(BlockId block) const { return blocks_[index_of(block)].down; }
  // Visits the positions at, beneath and above `top` that are marked down.
  template <class Visit>
  void for_each_down_around(const Tree& tree, TreePosition top, Visit visit) const {
    std::for_each(down_positions_.lower_bound(top), down_positions_.lower_bound(tree.end(top)),
                  visit);
    for (TreePosition above = tree.parent(top); above != nowhere; above = tree.parent(above))
      if (down_positions_.contains(above)) visit(above);
  }
  bool has_down_beneath(const Tree& tree, TreePosition top) const {
    const auto next = down_positions_.upper_bound(top);
    return next != down_positions_.end() && *next < tree.end(top);
  }
  // The members whose timelines are not empty. Nothing beneath the others is booked, unless they
  // are held whole.
  Mask in_use(BlockId block) const { return blocks_[index_of(block)].in_use; }
  const Timeline& timeline(std::uint32_t branch) const { return timelines_[branch]; }

  // The journal lets a cache catch up at a cost in proportion to what changed.
  std::uint64_t change_count() const { return forgotten_changes_ + changes_.size(); }
  // Gives nothing if the journal does not reach back that far.
  std::optional<std::span<const Change>> changes_since(std::uint64_t count) const {
    if (count < forgotten_changes_) return std::nullopt;
    return std::span(changes_).subspan(count - forgotten_changes_);
  }

 private:
  class Posting;

  struct BlockState {
    Occupancy occupancy;
    Mask down = 0, in_use = 0;
  };
  // What a posting has gathered at one depth and not yet passed on.
  struct Level {
    std::vector<Amount> held;  // by type
    BlockId block{};
    Mask listed = 0, holds = 0, wholes = 0;
  };

  void take_over_holds(const Tree& tree, Occupancy&& old, std::span<const TreePosition> members);
  void record(const Change& change);

  std::vector<BlockState> blocks_;
  std::vector<Timeline> timelines_;
  std::set<TreePosition> down_positions_;
  std::vector<Change> changes_;
  std::uint64_t forgotten_changes_ = 0;
  std::vector<Level> levels_;  // scratch, all zero between postings
  std::vector<Amount> row_;    // scratch
};

}  // namespace canopy
