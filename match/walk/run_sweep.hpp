// Finds the times at which a task may get a run of neighbouring nodes. All nodes of a run but the
// first and the last give all their slots, so it is sought only around the nodes that are that
// rich.
#pragma once

#include "match/walk/indexed_entry.hpp"
#include "match/walk/offers.hpp"

namespace canopy {

class RunSweep {
 public:
  // The level from which a node is rich, and the weight of rich neighbours that any run has.
  static IndexedEntry rich_nodes(const Entry& task);

  // The offers are those of the index of rich_nodes().
  RunSweep(const Ledger& ledger, const Entry& task, Duration duration, std::vector<Offer> offers);

  // The first possible start that is not before `time`, or else the horizon. No start before one
  // that was asked for is ever given.
  Time first_from(Time time);

 private:
  // From this time on, these nodes are rich, or are so no longer.
  struct Edge {
    Time time;
    const Offer* offer;
    bool begins;
  };
  // Nodes are numbered in tree order.
  struct Run {
    std::size_t first, end;
  };

  void add_nodes(TreePosition parent);
  void apply(const Edge& edge);
  Run rich_run_around(std::size_t node) const;
  bool has_slots(Run run, Time start) const;
  bool any_has_slots(Time start);

  const Ledger& ledger_;
  const Tree& tree_;
  const Entry& task_;
  Duration duration_;
  Amount rich_need_;
  std::vector<Offer> offers_;
  std::vector<TreePosition> nodes_;
  std::vector<Amount> rich_weights_;  // by node, and 0 for one that is not rich
  std::vector<Edge> edges_;           // by rising time
  std::size_t next_edge_ = 0;
  std::vector<std::size_t> seeds_;  // each run of rich nodes that is long enough has one of these
  Time found_ = Time::min();
};

}  // namespace canopy
