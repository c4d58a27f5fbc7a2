// Finds the times at which enough nodes may be free by reading their planners, each only as far as
// it must. Unlike a StartTimeIndex it keeps nothing between searches, so it suits an entry that is
// asked for seldom, and a schedule that changes much.
#pragma once

#include <memory_resource>

#include "match/walk/freed_nodes.hpp"
#include "match/walk/indexed_entry.hpp"
#include "match/walk/room_samples.hpp"

namespace canopy {

// What a start is sought for.
struct StartQuery {
  const Ledger& ledger;
  const NodeMask& node_mask;
  Duration duration;
  // The job's own reservation, if it is to start before that and what it holds counts as free.
  const OwnReservation* reservation = nullptr;
  // If known, all that has been freed since the job could last not start before it.
  std::optional<std::span<const FreedNode>> freed{};

  Time deadline = horizon;  // no start from then on is of use
};

class NodeSweep final : public KnownVacancies {
 public:
  // What the nodes must offer at a start.
  struct Goal {
    Amount need = 1;                  // of the entry's weight
    std::span<const Entry> totals{};  // that so many nodes must have between them
    bool counts_only_freed = false;   // nodes, at the times that touch what was freed
    bool looks_inside = true;  // if not, the need is 1 and the totals of any node can meet it
  };

  // Whether the vertices that count for the entry are nodes, and not all that lies in them.
  static bool suits(const Ledger& ledger, const Entry& entry);

  NodeSweep(const StartQuery& query, const Entry& entry, const Goal& goal,
            std::pmr::memory_resource& memory);

  // If the totals of the nodes cannot tell the other entry from this one, takes it on as an
  // alternative and returns true.
  bool also_serve(const Entry& other);

  // Reads only the nodes that the samples let through. All that counts must be in nodes that do not
  // nest, and the goal must have no totals.
  void sift_by(RoomSamples& samples) { samples_ = &samples; }

  // The first possible start that is not before `time`, or else the horizon. No start before one
  // that was asked for is ever given.
  Time first_from(Time time);
  // The first time of those asked for at which the totals of enough nodes had room, if nothing but
  // those totals has ruled out a node.
  std::optional<Time> floor() const { return goes_by_totals_ ? first_with_room_ : std::nullopt; }
  Mask not_ruled_out(BlockId block, Window window) const override;

 private:
  struct Node {
    Window starts;             // that are not ruled out yet
    const Timeline* timeline;  // null for a leaf
    TreePosition position;
    std::uint32_t kind;
    bool is_reserved;  // by the job itself
    bool may_be_held;  // during any of those starts
  };
  // What the nodes of one class have in common.
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
  struct NodeKind {
    Amount weight;  // 0 if they do not count
    ColumnLimits limits;
    unsigned eighths = 0;  // of its cores, which the entry needs at least
  };
  struct Busy {
    BlockId block;
    Mask members;
  };

  std::uint32_t kind_of(SubtreeClassId id) {
    const std::uint32_t known = kinds_by_class_[index_of(id)];
    return known != 0 ? known - 1 : add_kind(id);
  }
  [[gnu::noinline]] std::uint32_t add_kind(SubtreeClassId id);
  NodeKind make_kind(const SubtreeClass& subtree) const;
  void add_all_nodes(Time from);
  void add_freed_nodes(Time from);
  void start_sieve(Time from);
  void take_from_sieve();
  bool is_admitted(TreePosition node) const;
  bool may_be_held(TreePosition node) const {
    return !planners_.occupancy(tree_.block_bit(node).block).from(epoch).empty();
  }
  Node make_node(TreePosition position, std::uint32_t kind, Window starts, bool may_be_held) const;
  void make_ready(const Node& node);
  void wait(const Node& node, Time until);
  Time next_waiting();
  void call_next();
  void list_busy() const;
  Amount weight_of(const Node& node) const { return kinds_[node.kind].weight; }
  // The totals of a node do not tell whose they are, so from its own start on they do not count.
  Time counts_until(const Node& node) const {
    return node.is_reserved ? query_.reservation->start() : horizon;
  }
  PlannerAvailability availability(const Node& node, Time start) const;
  Time first_by_totals(const Node& node, Time time, Time far_enough) const;
  template <class FirstStart>
  void keep_ready(Time time, FirstStart first_start);
  void keep_those_with_room(Time time);
  bool have_enough(Time time);
  Time first_with_totals(Time time) const;
  Amount supply_by_totals(const Node& node, TypeId type, Time start) const;
  Time first_with_supply(const Node& node, Total supply, Window starts) const;
  bool have_totals_inside(Time time) const;
  Time next_change_inside(Time time) const;

  const StartQuery& query_;
  const Tree& tree_;
  const AggregatePlanners& planners_;
  FewOf<const Entry*> entries_;
  const Goal goal_;

  FewOf<NodeKind> kinds_;
  boost::container::small_vector<std::uint32_t, 64> kinds_by_class_;  // 0 until it is needed
  // Those that are not known to be busy at the time that is tried, and a heap of the others with
  // the earliest on top.
  std::pmr::vector<Node> ready_, waiting_;
  RoomSamples* samples_ = nullptr;
  std::optional<RoomSieve> sieve_;  // holds back the nodes that are in neither
  Key ready_weight_ = 0;
  std::optional<Time> found_, first_with_room_;
  bool goes_by_totals_ = query_.node_mask.admits_all();
  mutable std::vector<Busy> busy_;  // all but ready_, by rising block, once the walk asks
};

}  // namespace canopy
