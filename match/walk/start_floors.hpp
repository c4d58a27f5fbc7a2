// What earlier searches for a start have shown. If too few nodes had room for a job before some
// time, the same goes for any job that wants as many nodes, as much of each, and for as long. That
// stands until something is freed, so a backlog is not planned by reading each timeline from now
// on.
#pragma once

#include <boost/circular_buffer.hpp>

#include "match/walk/indexed_entry.hpp"

namespace canopy {

class StartFloors {
 public:
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
  struct Demand {
    Duration duration;
    Amount nodes;
    FewOf<Total> of_each;
  };
  // Nothing unless the entry is a number of nodes.
  static std::optional<Demand> demand_of(const Ledger& ledger, const IndexedEntry& indexed,
                                         Duration duration);

  void catch_up(const Ledger& ledger);
  // No start after now and before this time can meet the demand.
  Time floor_of(const Demand& demand) const;
  void note(Demand demand, Time floor) { known_.push_back({floor, std::move(demand)}); }

 private:
  boost::circular_buffer<std::pair<Time, Demand>> known_{512};  // the latest
  std::uint64_t changes_seen_ = 0;
};

}  // namespace canopy
