#include "match/walk/node_sweep.hpp"

#include <numeric>

namespace canopy {
namespace {

constexpr auto is_later = [](const auto& a, const auto& b) { return a.not_before > b.not_before; };

// The first start from `time` on for which no job holds the vertex, with holds from `until` on left
// out.
Time first_unheld(const Occupancy& occupancy, Mask member, Time time, Duration duration,
                  Time until) {
  const auto slices = occupancy.from(time);
  for (std::size_t i = 0; i < slices.size() && slices[i].start < std::min(time + duration, until);
       ++i)
    if (slices[i].held & member) time = slices[i + 1].start;
  return time;
}

// The first change after `time` to what is booked in the vertex. Its totals alone do not show when
// one job follows another on different cores.
Time next_change_in(const Tree& tree, const AggregatePlanners& planners, TreePosition vertex,
                    Time time) {
  if (!tree.is_branch(vertex)) return horizon;
  Time next = planners.timeline(tree.branch(vertex)).next_change(time).value_or(horizon);
  const BlockRange blocks = tree.blocks(vertex);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    const BlockId block{i};
    const auto slices = planners.occupancy(block).from(time);
    const auto later =
        std::ranges::find_if(slices, [&](auto& slice) { return slice.start > time; });
    if (later != slices.end()) next = std::min(next, later->start);
    for (Mask used = planners.in_use(block); used != 0;)
      next = std::min(next,
                      next_change_in(tree, planners, tree.member(block, pop_lowest(used)), time));
  }
  return next;
}

}  // namespace

bool NodeSweep::suits(const Ledger& ledger, const Entry& entry) {
  bool has_nodes = false;
  for (const SubtreeClass& subtree : entry.fitted_classes(ledger.tree())) {
    if (entry.fit(subtree).role == Role::none) continue;
    if (entry.fit(subtree).role == Role::wanted && subtree.has_nodes) return false;
    has_nodes |= ledger.graph().is_node_type(subtree.type);
  }
  return has_nodes;
}

NodeSweep::NodeSweep(const StartQuery& query, const IndexedEntry& indexed,
                     std::span<const Entry> totals)
    : query_(query),
      tree_(query.ledger.tree()),
      planners_(query.ledger.planners()),
      entries_{indexed.entry},
      need_(indexed.need),
      totals_(totals),
      weights_(vertex_weights(query.ledger, *indexed.entry)) {}

NodeSweep::NodeSweep(const StartQuery& query, const Entry& entry, Total share)
    : NodeSweep(query, {&entry, 1}, {}) {
  share_ = share;
}

bool NodeSweep::also_serve(const IndexedEntry& other) {
  if (other.need != need_ || !totals_.empty() ||
      vertex_weights(query_.ledger, *other.entry) != weights_)
    return false;
  const Entry &own = *entries_.front(), &others = *other.entry;
  for (const SubtreeClass& subtree : tree_.classes()) {
    if (weights_[index_of(subtree.id)] > 0
            ? own.limits(subtree) != others.limits(subtree) ||
                  own.fit(subtree).needs_node != others.fit(subtree).needs_node
            : own.fit(subtree).role != others.fit(subtree).role)
      return false;
  }
  entries_.push_back(other.entry);
  return true;
}

void NodeSweep::add_nodes() {
  const Entry& entry = *entries_.front();
  FewOf<TreePosition> reserved;
  if (query_.reservation)
    for (const Claim& claim : query_.reservation->claims)
      if (weights_[index_of(tree_.class_id(claim.place))] > 0) reserved.push_back(claim.place);
  std::ranges::sort(reserved);
  ready_.reserve(node_count(query_.ledger));
  waiting_.reserve(ready_.capacity());
  for_each_counted(tree_, entry, weights_, nowhere, [&](BlockId block, Group group) {
    Mask members =
        admitted_members(tree_, entry, query_.node_mask, block, group) & ~planners_.down(block);
    while (members != 0) {
      const TreePosition node = tree_.member(block, pop_lowest(members));
      ready_.push_back({epoch, node, group.subtree, std::ranges::binary_search(reserved, node)});
      ready_weight_ += weight_of(ready_.back());
    }
  });
}

Time NodeSweep::first_from(Time time) {
  if (!found_) add_nodes();
  if (found_ && time <= *found_) return *found_;
  busy_.clear();
  while (time < query_.deadline()) {
    while (!waiting_.empty() && waiting_.front().not_before <= time) call_next();
    keep_those_with_room(time);
    if (ready_weight_ >= need_ && (share_ || have_enough(time)) && have_totals(time))
      return *(found_ = time);
    if (ready_weight_ >= need_) time = next_change(time);
    while (ready_weight_ < need_) {
      if (waiting_.empty()) return *(found_ = horizon);
      time = waiting_.front().not_before;
      call_next();
    }
  }
  return *(found_ = horizon);
}

// Takes a node that is leaving ready_.
void NodeSweep::wait(Node node, Time until) {
  ready_weight_ -= weight_of(node);
  if (until >= query_.deadline()) return;
  node.not_before = until;
  waiting_.push_back(node);
  std::ranges::push_heap(waiting_, is_later);
}

void NodeSweep::call_next() {
  std::ranges::pop_heap(waiting_, is_later);
  ready_.push_back(waiting_.back());
  ready_weight_ += weight_of(waiting_.back());
  waiting_.pop_back();
}

void NodeSweep::keep_those_with_room(Time time) {
  std::erase_if(ready_, [&](const Node& node) {
    const Time first = first_by_totals(node, time);
    if (first > time) wait(node, first);
    return first > time;
  });
}

Time NodeSweep::first_by_totals(const Node& node, Time time) const {
  const SubtreeClass& subtree = tree_.class_of(node.subtree);
  ColumnLimits limits = entries_.front()->limits(subtree);
  if (share_) {
    const auto total = subtree.total_index(share_->type);
    if (!total || subtree.totals[*total].amount < share_->amount) return horizon;
    Amount& limit = limits[AggregatePlanners::column_of_total(*total)];
    limit = std::min(limit, subtree.totals[*total].amount - share_->amount);
  }
  const BlockBit at = tree_.block_bit(node.position);
  const Occupancy& occupancy = planners_.occupancy(at.block);
  const Time until = counts_until(node), deadline = query_.deadline();
  time = first_unheld(occupancy, at.mask(), time, query_.duration, until);
  if ((planners_.in_use(at.block) & at.mask()) == 0) return time;
  const Timeline& timeline = planners_.timeline(tree_.branch(node.position));
  while (time < deadline) {
    const Time has_room = timeline.earliest_among({time, deadline}, query_.duration,
                                                  {limits.data(), limits.size()}, until);
    if (has_room == time) break;
    time = first_unheld(occupancy, at.mask(), has_room, query_.duration, until);
    if (time == has_room) break;
  }
  return time;
}

PlannerAvailability NodeSweep::availability(const Node& node, Time start) const {
  return {query_.ledger, Window{start, std::min(start + query_.duration, counts_until(node))}};
}

// Totals can be free all along while no one core is, so this looks inside the nodes.
bool NodeSweep::have_enough(Time time) {
  Amount supply = 0;
  std::erase_if(ready_, [&](const Node& node) {
    if (supply >= need_) return false;
    const PlannerAvailability free = availability(node, time);
    Amount most = 0;
    for (const Entry* entry : entries_)
      if (most < weight_of(node))
        most = std::max(most, supply_at(free, *entry, node.position, need_));
    supply = capped_sum(supply, most);
    if (most == 0) wait(node, next_change_in(tree_, planners_, node.position, time));
    return most == 0;
  });
  return supply >= need_;
}

// Whether the richest nodes have each total between them.
bool NodeSweep::have_totals(Time time) const {
  return std::ranges::all_of(totals_, [&](const Entry& total) {
    VertexWeights supplies;
    for (const Node& node : ready_)
      supplies.push_back(supply_in(availability(node, time), total, node.position, total.target));
    const auto poorer = supplies.begin() + std::min<Amount>(need_, std::ssize(supplies));
    std::ranges::nth_element(supplies, poorer, std::greater{});
    return std::accumulate(supplies.begin(), poorer, Amount{0}, capped_sum) >= total.target;
  });
}

// Until then, the nodes that are ready gain nothing and no other joins them.
Time NodeSweep::next_change(Time time) const {
  Time next = waiting_.empty() ? horizon : waiting_.front().not_before;
  for (const Node& node : ready_)
    next = std::min(next, next_change_in(tree_, planners_, node.position, time));
  return next;
}

Mask NodeSweep::not_ruled_out(BlockId block, Window window) const {
  if (found_ != window.start) return ~Mask{0};
  if (busy_.empty()) list_busy();
  const auto known = std::ranges::lower_bound(busy_, block, {}, &Busy::block);
  return known != busy_.end() && known->block == block ? ~known->members : ~Mask{0};
}

void NodeSweep::list_busy() const {
  for_each_counted(tree_, *entries_.front(), weights_, nowhere, [&](BlockId block, Group group) {
    busy_.push_back({block, group.members});
  });
  std::ranges::sort(busy_, {}, &Busy::block);
  const auto first_of = [&](BlockId block) {
    return std::ranges::lower_bound(busy_, block, {}, &Busy::block);
  };
  for (const Busy& group : busy_) first_of(group.block)->members |= group.members;
  for (const Node& node : ready_) {
    const BlockBit at = tree_.block_bit(node.position);
    first_of(at.block)->members &= ~at.mask();
  }
}

}  // namespace canopy
