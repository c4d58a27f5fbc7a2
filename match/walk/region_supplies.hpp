// What each rack, switch or block can give one kind of entry now, so that a job that packs or
// spreads compares them without a search of each. Only those that have changed are counted again.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "match/rules/attempt.hpp"
#include "match/walk/paged_array.hpp"

namespace canopy {

class RegionSupplies {
 public:
  // The weight of all candidates in a subtree, and the lowest of their keys.
  struct Supply {
    Amount weight = 0;
    Key best_key = worst_key;
  };

  // Equal for searches that find the same candidates in the same state of the machine. There is
  // none if they could depend on more than the bookings.
  static std::optional<std::string> kind_of(const Attempt& attempt, const Entry& entry);

  RegionSupplies(const Ledger& ledger, bool is_idle);

  // Forgets what the ledger's changes since the last call have made doubtful.
  void catch_up(const Ledger& ledger);
  std::size_t bytes() const;

  // The supply at or beneath `top` in a window that starts now, from count() unless it is known.
  template <class Count>
  Supply find_or_count(const Tree& tree, TreePosition top, const MatchWindow& window, Count count) {
    const BlockBit at = tree.block_bit(top);
    const std::size_t block = index_of(at.block);
    // Until a reservation starts, nothing more is taken, so the window's length does not matter.
    if (window && window->end > next_start_ && (reserved_[block] & at.mask()) != 0) return count();
    Supply& supply = supplies_[top];
    if ((known_[block] & at.mask()) == 0) {
      supply = count();
      known_.set(block, known_[block] | at.mask());
    }
    return supply;
  }

 private:
  void start_afresh(const Ledger& ledger);
  void note_reserved(BlockId block, Mask members, Time start);

  bool is_idle_;
  std::uint64_t changes_seen_;
  Time next_start_ = epoch;       // no reservation starts earlier
  PagedArray<Mask> known_{0};     // by block: the members whose supplies hold
  PagedArray<Mask> reserved_{0};  // by block: the members that may have a reservation in them
  std::unordered_map<TreePosition, Supply> supplies_;
};

}  // namespace canopy
