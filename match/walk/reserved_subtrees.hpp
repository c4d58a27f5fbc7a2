// Which subtrees have a booking that starts after now. In all others, a job that starts now finds
// the same whatever its duration.
#pragma once

#include "match/walk/paged_array.hpp"
#include "resource/ledger.hpp"

namespace canopy {

class ReservedSubtrees {
 public:
  void catch_up(const Ledger& ledger);

  // Nothing at or beneath these members of the block starts after now and before this time.
  Time clear_until(BlockId block, Mask members) const {
    return (reserved_[index_of(block)] & members) == 0 ? horizon : next_start_;
  }

 private:
  void start_afresh(const Ledger& ledger);
  void note(BlockId block, Mask members, Time start);

  std::uint64_t changes_seen_ = 0;
  Time next_start_ = epoch;       // no reservation starts earlier
  PagedArray<Mask> reserved_{0};  // by block; a cancel leaves its marks until `next_start_`
};

}  // namespace canopy
