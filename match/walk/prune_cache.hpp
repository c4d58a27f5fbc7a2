// Which subtrees are full for one kind of entry, and bounds on the keys in the others, so that a
// busy machine is not walked anew for each job. Entries are of one kind if their signatures are
// equal. The cache rests on estimates that bookings can only lower, so it holds until a release.
#pragma once

#include "match/walk/estimate.hpp"
#include "match/walk/paged_array.hpp"

namespace canopy {

class PruneCache {
 public:
  // A cache of the idle machine holds for any window. The other holds for those that start now.
  PruneCache(const Ledger& ledger, bool is_idle, KeysFollow keys_follow);

  // Forgets what the ledger's changes since the last call have made doubtful.
  void catch_up(const Ledger& ledger);
  const PlannerAvailability& availability() const { return availability_; }
  std::size_t bytes() const;
  // Whether it serves its first search.
  bool is_new() const { return searches_ <= 1; }

  // The members with no candidate at or beneath them.
  Mask pruned(BlockId block) const { return pruned_[index_of(block)]; }
  void prune(BlockBit at) { pruned_.set(index_of(at.block), pruned(at.block) | at.mask()); }
  // Prunes the vertex if its totals leave no room, and returns whether it has.
  bool prunes(const Entry& entry, TreePosition position) {
    const Tree& tree = availability_.tree();
    const bool is_full =
        !tree.class_of(position).multi_parent && !availability_.has_room(entry, position);
    if (is_full) prune(tree.block_bit(position));
    return is_full;
  }
  // The members in which an entry of this kind may yet find a candidate.
  Mask unpruned(const Entry& entry, BlockId block) const {
    return large_enough(availability_.tree(), entry, block) & ~pruned_[index_of(block)] &
           availability_.unheld_and_up(block);
  }

  // Whether a block's bound stays true until catch_up() forgets it.
  bool bounds_last() const {
    return keys_follow_ == KeysFollow::nothing ||
           (keys_follow_ == KeysFollow::own_bookings && !is_idle_);
  }
  // No candidate at or beneath a block's members, or of a host, has a key below its bound. Under a
  // policy that ranks nodes, the bound of a node is its key.
  Key bound(BlockId block) const { return block_bounds_[index_of(block)]; }
  Key bound(TreePosition host) const { return host_bounds_[availability_.tree().branch(host)]; }
  void set_bound(BlockId block, Key bound) { block_bounds_.set(index_of(block), bound); }
  void set_bound(TreePosition host, Key bound) {
    host_bounds_.set(availability_.tree().branch(host), bound);
  }
  void forget_bounds() {
    block_bounds_.clear();
    host_bounds_.clear();
  }

 private:
  void forget_all();
  void forget(const Change& change);
  void follow_bookings(const Ledger& ledger, std::span<const Change> changes);

  bool is_idle_;
  KeysFollow keys_follow_;
  Time next_start_ = epoch;  // of a reservation, which moves keys without a change in the journal
  PlannerAvailability availability_;
  std::uint64_t changes_seen_, searches_ = 0;
  PagedArray<Mask> pruned_{0};
  PagedArray<Key> block_bounds_{unknown_key}, host_bounds_{unknown_key};
};

}  // namespace canopy
