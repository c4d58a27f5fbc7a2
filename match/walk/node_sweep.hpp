// Finds the times at which enough nodes may be free by reading their planners, each only as far as
// it must. Unlike a StartTimeIndex it keeps nothing between searches, so it suits an entry that is
// asked for seldom, and a schedule that changes much.
#pragma once

#include "match/walk/indexed_entry.hpp"

namespace canopy {

// What a start is sought for.
struct StartQuery {
  const Ledger& ledger;
  const NodeMask& node_mask;
  Duration duration;
  // The job's own reservation, if it is to start before that and what it holds counts as free.
  const Plan* reservation = nullptr;

  Time deadline() const { return reservation ? reservation->window.start : horizon; }
};

class NodeSweep final : public KnownVacancies {
 public:
  // Whether the vertices that count for the entry are nodes, and not all that lies in them.
  static bool suits(const Ledger& ledger, const Entry& entry);

  // `totals` are what the nodes that the entry gets must have between them.
  NodeSweep(const StartQuery& query, const IndexedEntry& indexed, std::span<const Entry> totals);
  // For one node that can serve the entry and has this much of a type free.
  NodeSweep(const StartQuery& query, const Entry& entry, Total share);

  // If the totals of the nodes cannot tell the other entry from this one, takes it on as an
  // alternative and returns true.
  bool also_serve(const IndexedEntry& other);

  // The first possible start that is not before `time`, or else the horizon. No start before one
  // that was asked for is ever given.
  Time first_from(Time time);
  Mask not_ruled_out(BlockId block, Window window) const override;

 private:
  struct Node {
    Time not_before;
    TreePosition position;
    SubtreeClassId subtree;
    bool is_reserved;  // by the job itself
  };
  struct Busy {
    BlockId block;
    Mask members;
  };

  void add_nodes();
  void wait(Node node, Time until);
  void call_next();
  void list_busy() const;
  Amount weight_of(const Node& node) const { return weights_[index_of(node.subtree)]; }
  Time counts_until(const Node& node) const {
    return node.is_reserved ? query_.deadline() : horizon;
  }
  PlannerAvailability availability(const Node& node, Time start) const;
  Time first_by_totals(const Node& node, Time time) const;
  void keep_those_with_room(Time time);
  bool have_enough(Time time);
  bool have_totals(Time time) const;
  Time next_change(Time time) const;

  const StartQuery& query_;
  const Tree& tree_;
  const AggregatePlanners& planners_;
  FewOf<const Entry*> entries_;
  Amount need_;
  std::span<const Entry> totals_;
  std::optional<Total> share_;
  VertexWeights weights_;

  std::vector<Node> waiting_;  // a heap, with the earliest on top
  std::vector<Node> ready_;    // those that are not known to be busy at the time that is tried
  Key ready_weight_ = 0;
  std::optional<Time> found_;
  mutable std::vector<Busy> busy_;  // all but ready_, by rising block, once the walk asks
};

}  // namespace canopy
