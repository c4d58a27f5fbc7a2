// When each node could serve an entry. A reservation reads its earliest start from this index, in
// place of walking the machine at every time at which a job ends.
#pragma once

#include <vector>

#include "match/walk/indexed_entry.hpp"
#include "match/walk/offers.hpp"

namespace canopy {

// Entries with one signature and level share an index, so each call names the entry.
class StartTimeIndex final : public KnownVacancies {
 public:
  StartTimeIndex(const Ledger& ledger, const IndexedEntry& indexed);

  void catch_up(const Ledger& ledger, const Entry& entry);
  std::size_t bytes() const;

  // When each vertex may be free for `duration`, by rising block.
  std::vector<Offer> offers(const Tree& tree, const Entry& entry, Duration duration,
                            const NodeMask& node_mask) const;
  Mask not_ruled_out(BlockId block, Window window) const override;

 private:
  // From any start in `starts`, these members may serve the entry until `end` and no longer.
  struct FreeInterval {
    Window starts;
    Time end;
    Mask members;
  };
  // The indexed members of a block that have one subtree class. Neighbours are often booked
  // together, and then share their intervals.
  struct Row {
    BlockId block;
    SubtreeClassId subtree;
    Mask members;
    std::vector<FreeInterval> intervals;
  };
  class Scanner;

  void scan_all(const Ledger& ledger, const Entry& entry);

  std::vector<Row> rows_;        // by rising block
  std::vector<Amount> weights_;  // by subtree class
  Amount level_;
  std::uint64_t changes_seen_ = 0;
};

}  // namespace canopy
