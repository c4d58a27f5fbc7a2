#include "match/walk/node_sweep.hpp"

#include "match/rules/covering.hpp"

namespace canopy {
namespace {

constexpr auto is_later = [](const auto& a, const auto& b) {
  return a.starts.start > b.starts.start;
};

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

// Lowers the needs to what the entry needs in a vertex of this class.
void keep_least(std::optional<FewOf<Total>>& least, const Entry& entry,
                const SubtreeClass& subtree) {
  FewOf<Total> own;
  for (const auto [total, amount] : entry.fit(subtree).needs) {
    const TypeId type = subtree.totals[total].type;
    if (!least)
      own.push_back({type, amount});
    else if (const auto known = std::ranges::find(*least, type, &Total::type);
             known != least->end())
      own.push_back({type, std::min(amount, known->amount)});
  }
  least = std::move(own);
}

}  // namespace

bool NodeSweep::suits(const Ledger& ledger, const Entry& entry) {
  bool has_nodes = false;
  for (const SubtreeClass& subtree : entry.fitted_classes(ledger.tree())) {
    if (entry.fit(subtree).role == Role::none) continue;
    if (entry.fit(subtree).role == Role::wanted && subtree.has_nodes) return false;
    has_nodes |= subtree.is_node;
  }
  return has_nodes;
}

NodeSweep::NodeSweep(const StartQuery& query, const Entry& entry, const Goal& goal,
                     std::pmr::memory_resource& memory)
    : query_(query),
      tree_(query.ledger.tree()),
      planners_(query.ledger.planners()),
      entries_{&entry},
      goal_(goal),
      ready_(&memory),
      waiting_(&memory) {}

bool NodeSweep::also_serve(const Entry& other) {
  const Entry& own = *entries_.front();
  const auto is_alike = [&](const SubtreeClass& subtree) {
    const EntryFit &one = own.fit(subtree), &another = other.fit(subtree);
    if (counts_for(own, subtree) != counts_for(other, subtree)) return false;
    if (!counts_for(own, subtree)) return one.role == another.role || !subtree.has_nodes;
    return one.needs == another.needs && one.has_the_types == another.has_the_types &&
           one.must_be_vacant == another.must_be_vacant && one.needs_node == another.needs_node;
  };
  const bool is_by_class = own.fits_are_by_class || other.fits_are_by_class;
  if (!std::ranges::all_of(is_by_class ? tree_.classes() : tree_.families(), is_alike))
    return false;
  entries_.push_back(&other);
  return true;
}

std::uint32_t NodeSweep::add_kind(SubtreeClassId id) {
  const SubtreeClass& subtree = tree_.class_of(id);
  const Entry& entry = *entries_.front();
  kinds_.push_back(make_kind(subtree));
  goes_by_totals_ &= !entry.fit(subtree).must_be_vacant &&
                     (kinds_.back().weight > 0 || !entry.is_large_enough(subtree));
  kinds_by_class_[index_of(id)] = kinds_.size();
  return kinds_.size() - 1;
}

NodeSweep::NodeKind NodeSweep::make_kind(const SubtreeClass& subtree) const {
  NodeKind kind{0, entries_.front()->limits(subtree)};
  for (const Entry* entry : entries_)
    kind.weight = std::max(kind.weight, vertex_weight(query_.ledger, *entry, subtree));
  if (!goal_.counts_only_freed) return kind;
  for (const auto [total, amount] : entries_.front()->fit(subtree).needs)
    if (const auto [type, size] = subtree.totals[total];
        type == query_.ledger.graph().core_type() && size >= 8)
      kind.eighths = std::min<Amount>(amount / (size / 8), 8);
  return kind;
}

// One pass over a block's holds gives each node the end of its first, and tells which have more.
void NodeSweep::add_all_nodes(Time from) {
  const Entry& entry = *entries_.front();
  ready_.reserve(node_count(query_.ledger));
  waiting_.reserve(ready_.capacity());
  for_each_counted(tree_, entry, nowhere, [&](BlockId block, Group group) {
    const std::uint32_t kind = kind_of(group.subtree);
    Mask members =
        admitted_members(tree_, entry, query_.node_mask, block, group) & ~planners_.down(block);
    if (kinds_[kind].weight == 0 || members == 0) return;
    std::array<Time, block_width> released;
    Mask first_held = planners_.occupancy(block).at(from).held & members, held = first_held,
         held_again = 0;
    for (const Occupancy::Slice& slice : planners_.occupancy(block).from(from)) {
      for (Mask ended = held & ~slice.held; ended != 0;) released[pop_lowest(ended)] = slice.start;
      held &= slice.held;
      held_again |= slice.held & ~held;
    }
    while (members != 0) {
      const unsigned bit = pop_lowest(members);
      make_ready(make_node(tree_.member(block, bit), kind,
                           {first_held >> bit & 1 ? released[bit] : from, horizon},
                           (held_again >> bit & 1) != 0));
    }
  });
}

void NodeSweep::add_freed_nodes(Time from) {
  ready_.reserve(query_.freed->size());
  waiting_.reserve(ready_.capacity());
  for (const FreedNode& freed : *query_.freed) {
    const TreePosition node = freed.node;
    const Window starts = freed.starts_that_use_it(query_.duration, query_.deadline);
    if (starts.end <= std::max(starts.start, from)) continue;
    const std::uint32_t kind = kind_of(tree_.class_id(node));
    if (const unsigned eighths = kinds_[kind].eighths;
        eighths > 0 && freed.longest_room(query_.ledger, eighths) < query_.duration &&
        !query_.reservation->uses(node))
      continue;
    if (kinds_[kind].weight > 0 && is_admitted(node))
      make_ready(make_node(node, kind, starts, may_be_held(node)));
  }
}

inline bool NodeSweep::is_admitted(TreePosition node) const {
  const BlockBit at = tree_.block_bit(node);
  const Group group{tree_.class_id(node), at.mask() & ~planners_.down(at.block)};
  return admitted_members(tree_, *entries_.front(), query_.node_mask, at.block, group) != 0;
}

// Makes no sieve for few nodes, or for a job that can fall between two instants.
void NodeSweep::start_sieve(Time from) {
  constexpr int many_nodes = 128;
  const Entry& entry = *entries_.front();
  int admitted = 0;
  std::optional<FewOf<Total>> needs;  // the least on any node
  for_each_counted(tree_, entry, nowhere, [&](BlockId block, Group group) {
    if (kinds_[kind_of(group.subtree)].weight == 0) return;
    admitted += std::popcount(admitted_members(tree_, entry, query_.node_mask, block, group));
    keep_least(needs, entry, tree_.class_of(group.subtree));
  });
  if (admitted < many_nodes || needs->empty()) return;
  samples_->prepare(query_.ledger, {needs->data(), needs->size()}, query_.duration);
  if (query_.duration < samples_->spacing()) return;
  sieve_.emplace(query_.ledger, *samples_, std::span(needs->data(), needs->size()), query_.duration,
                 from);
}

void NodeSweep::take_from_sieve() {
  const Time earliest = sieve_->earliest();
  for (const TreePosition position : sieve_->advance()) {
    if (!counts_for(*entries_.front(), tree_.class_of(position))) continue;
    Node node = make_node(position, kind_of(tree_.class_id(position)), {earliest, horizon},
                          may_be_held(position));
    if (weight_of(node) == 0 || !is_admitted(position)) continue;
    node.starts.start = first_by_totals(node, earliest, horizon);
    if (node.starts.start >= node.starts.end) continue;
    waiting_.push_back(node);
    std::ranges::push_heap(waiting_, is_later);
  }
}

Time NodeSweep::next_waiting() {
  const auto first = [&] { return waiting_.empty() ? horizon : waiting_.front().starts.start; };
  while (sieve_ && sieve_->earliest() <= std::min(first(), horizon - Duration{1}))
    take_from_sieve();
  return first();
}

inline NodeSweep::Node NodeSweep::make_node(TreePosition position, std::uint32_t kind,
                                            Window starts, bool may_be_held) const {
  return {{starts.start, std::min(starts.end, query_.deadline)},
          tree_.is_branch(position) ? &planners_.timeline(tree_.branch(position)) : nullptr,
          position,
          kind,
          query_.reservation && query_.reservation->uses(position),
          may_be_held};
}

inline void NodeSweep::make_ready(const Node& node) {
  ready_.push_back(node);
  ready_weight_ += weight_of(node);
}

Time NodeSweep::first_from(Time time) {
  if (!found_) {
    kinds_by_class_.resize(tree_.classes().size());
    if (samples_) start_sieve(time);
    if (!sieve_) goal_.counts_only_freed ? add_freed_nodes(time) : add_all_nodes(time);
  }
  if (found_ && time <= *found_) return *found_;
  busy_.clear();
  while (time < query_.deadline) {
    while (next_waiting() <= time) call_next();
    keep_those_with_room(time);
    if (ready_weight_ >= goal_.need) {
      if (!first_with_room_) first_with_room_ = time;
      if (const Time later = first_with_totals(time); later > time) {
        time = later;
        continue;
      }
      if (!goal_.looks_inside || have_enough(time)) return *(found_ = time);
      // Until then, the nodes that are ready gain nothing and no other joins them.
      if (ready_weight_ >= goal_.need) time = std::min(next_change_inside(time), next_waiting());
    }
    while (ready_weight_ < goal_.need) {
      if ((time = next_waiting()) == horizon) return *(found_ = horizon);
      call_next();
    }
  }
  return *(found_ = horizon);
}

// Takes a node that is leaving ready_. The caller puts the heap in order.
inline void NodeSweep::wait(const Node& node, Time until) {
  ready_weight_ -= weight_of(node);
  if (until >= node.starts.end) return;
  waiting_.emplace_back(node).starts.start = until;
}

void NodeSweep::call_next() {
  std::ranges::pop_heap(waiting_, is_later);
  make_ready(waiting_.back());
  waiting_.pop_back();
}

// Keeps the nodes for which first_start(node) is `time`, and has the others wait for theirs.
template <class FirstStart>
void NodeSweep::keep_ready(Time time, FirstStart first_start) {
  constexpr std::size_t look_ahead = 8, many = 128;
  const std::size_t count = ready_.size();
  std::size_t kept = 0, in_order = waiting_.size();
  for (std::size_t i = 0; i < count; ++i) {
    if (count > many && i + look_ahead < count && ready_[i + look_ahead].timeline)
      ready_[i + look_ahead].timeline->prefetch_last_steps();
    const Node& node = ready_[i];
    const Time first = first_start(node);
    if (first == time)
      ready_[kept++] = node;
    else
      wait(node, first);
  }
  ready_.resize(kept);
  if (in_order == 0) return void(std::ranges::make_heap(waiting_, is_later));
  while (in_order < waiting_.size())
    std::push_heap(waiting_.data(), waiting_.data() + ++in_order, is_later);
}

// Where one node will do, none is read further than the earliest start that another has shown.
void NodeSweep::keep_those_with_room(Time time) {
  Time earliest = horizon;
  keep_ready(time, [&](const Node& node) {
    if (earliest == time && !goal_.looks_inside) return time;
    const Time first = first_by_totals(node, time, std::max(earliest, time + Duration{1}));
    if (goal_.need == 1) earliest = std::min(earliest, first);
    return first;
  });
}

// A result from `far_enough` on only says that no earlier start is possible.
inline Time NodeSweep::first_by_totals(const Node& node, Time time, Time far_enough) const {
  if (time >= node.starts.end) return horizon;
  time = std::max(time, node.starts.start);
  const Time until = counts_until(node);
  const auto unheld_from = [&](Time from) {
    if (!node.may_be_held) return from;
    const BlockBit at = tree_.block_bit(node.position);
    return first_unheld(planners_.occupancy(at.block), at.mask(), from, query_.duration, until);
  };
  time = unheld_from(time);
  if (!node.timeline) return time;
  const Timeline& timeline = *node.timeline;
  const ColumnLimits& limits = kinds_[node.kind].limits;
  const Time end = std::min(node.starts.end, far_enough);
  while (time < end) {
    const Time has_room = timeline.earliest_among({time, end}, query_.duration,
                                                  {limits.data(), limits.size()}, until);
    if (has_room == time) break;
    time = unheld_from(has_room);
    if (time == has_room) break;
  }
  return time;
}

PlannerAvailability NodeSweep::availability(const Node& node, Time start) const {
  const Window window = window_from(start, query_.duration);
  return {query_.ledger, window, window.end > counts_until(node) ? query_.reservation : nullptr};
}

// Totals can be free all along while no one core is, so this looks inside the nodes.
bool NodeSweep::have_enough(Time time) {
  Amount supply = 0;
  keep_ready(time, [&](const Node& node) {
    if (supply >= goal_.need) return time;
    const PlannerAvailability free = availability(node, time);
    Amount most = 0;
    for (const Entry* entry : entries_)
      if (most < weight_of(node))
        most = std::max(most, supply_at(free, *entry, node.position, goal_.need));
    supply = capped_sum(supply, most);
    return most > 0 ? time : next_change_in(tree_, planners_, node.position, time);
  });
  return supply >= goal_.need && (goal_.totals.empty() || have_totals_inside(time));
}

// The time itself if, by their planners, the richest nodes have each total between them. If they
// do not, one node must make up at least an even share of what is missing: beyond what it has now,
// and beyond the poorest of those, whose place it would take.
Time NodeSweep::first_with_totals(Time time) const {
  for (const Entry& total : goal_.totals) {
    boost::container::small_vector<Amount, 32> supplies;
    for (const Node& node : ready_) supplies.push_back(supply_by_totals(node, total.type, time));
    auto richest = supplies;
    const Amount missing = divide_up(total.target, total.largest_factor()) -
                           sum_of_largest({richest.data(), richest.size()}, goal_.need);
    if (missing <= 0) continue;
    const Amount share = divide_up(missing, goal_.need);
    const Amount poorest = *std::min_element(
        richest.begin(), richest.begin() + std::min(goal_.need, std::ssize(richest)));
    Time next = query_.deadline;
    for (std::size_t i = 0; i < ready_.size(); ++i)
      next = first_with_supply(ready_[i], {total.type, std::max(supplies[i], poorest) + share},
                               {time, next});
    for (const Node& node : waiting_)
      next = first_with_supply(node, {total.type, poorest + share}, {node.starts.start, next});
    return next;
  }
  return time;
}

Amount NodeSweep::supply_by_totals(const Node& node, TypeId type, Time start) const {
  const SubtreeClass& subtree = tree_.class_of(node.position);
  const auto total = subtree.total_index(type);
  if (!total) return 0;
  const Window window{start, std::min(start + query_.duration, counts_until(node))};
  return subtree.totals[*total].amount -
         node.timeline->peak(window, AggregatePlanners::column_of_total(*total));
}

// Gives the end of `starts` if there is none among them.
Time NodeSweep::first_with_supply(const Node& node, Total supply, Window starts) const {
  const SubtreeClass& subtree = tree_.class_of(node.position);
  const auto total = subtree.total_index(supply.type);
  if (starts.start >= starts.end || !total) return starts.end;
  const Timeline::Limit limit = EntryFit::Need{*total, supply.amount}.limit_in(subtree);
  if (limit.most < 0) return starts.end;
  return std::min(starts.end, node.timeline->earliest_among(starts, query_.duration, {&limit, 1},
                                                            counts_until(node)));
}

// The nodes that have the cores need not be those that have the memory.
bool NodeSweep::have_totals_inside(Time time) const {
  std::vector<Amounts> supplies;
  supplies.reserve(ready_.size());
  const Amounts totals = totals_of(goal_.totals);
  Amount next_look = goal_.need;
  for (const Node& node : ready_) {
    const PlannerAvailability free = availability(node, time);
    Amounts& supply = supplies.emplace_back();
    for (const Entry& total : goal_.totals)
      supply.push_back(std::min(supply_in(free, total, node.position, total.target), total.target) /
                       total.per_count);
    // Mostly a few of the nodes are enough to tell.
    if (std::ssize(supplies) == next_look && supplies.size() < ready_.size()) {
      if (may_cover(supplies, totals, goal_.need)) return true;
      next_look *= 2;
    }
  }
  return may_cover(supplies, totals, goal_.need);
}

Time NodeSweep::next_change_inside(Time time) const {
  Time next = horizon;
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
  for_each_counted(tree_, *entries_.front(), nowhere, [&](BlockId block, Group group) {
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
