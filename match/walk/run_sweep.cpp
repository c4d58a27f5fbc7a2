#include "match/walk/run_sweep.hpp"

namespace canopy {

// Each end of a run that is not rich gives less than the level.
IndexedEntry RunSweep::rich_nodes(const Entry& task) {
  const Amount most = std::ranges::max(task.idle_slots);
  const Amount level = std::clamp<Amount>(most, 1, divide_up(task.least, 2));
  return {&task, task.least - 2 * (level - 1), level};
}

RunSweep::RunSweep(const Ledger& ledger, const Entry& task, Duration duration,
                   std::vector<Offer> offers)
    : ledger_(ledger),
      tree_(ledger.tree()),
      task_(task),
      duration_(duration),
      rich_need_(rich_nodes(task).need),
      offers_(std::move(offers)) {
  add_nodes(nowhere);
  rich_weights_.resize(nodes_.size());
  for (const Offer& offer : offers_) {
    edges_.push_back({offer.starts.start, &offer, true});
    if (offer.starts.end < horizon) edges_.push_back({offer.starts.end, &offer, false});
  }
  std::ranges::sort(edges_, {}, [](const Edge& edge) { return std::pair(edge.time, edge.begins); });
}

void RunSweep::add_nodes(TreePosition parent) {
  const TypeId node_type = ledger_.graph().node_type();
  const BlockRange blocks = tree_.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    Mask nodes = 0, above = 0;
    for (const auto [subtree, members] : tree_.groups(BlockId(i))) {
      nodes |= tree_.class_of(subtree).type == node_type ? members : 0;
      above |= tree_.class_of(subtree).has_nodes ? members : 0;
    }
    for (Mask left = nodes | above; left != 0;) {
      const unsigned bit = pop_lowest(left);
      const TreePosition member = tree_.member(BlockId(i), bit);
      (nodes >> bit & 1) != 0 ? nodes_.push_back(member) : add_nodes(member);
    }
  }
}

Time RunSweep::first_from(Time time) {
  if (time <= found_) return found_;
  while (time < horizon) {
    while (next_edge_ < edges_.size() && edges_[next_edge_].time <= time)
      apply(edges_[next_edge_++]);
    if (any_has_slots(time)) break;
    // The ends of a run can gain slots with no edge to show it.
    const Time next_edge = next_edge_ < edges_.size() ? edges_[next_edge_].time : horizon;
    time = seeds_.empty() ? next_edge : ledger_.next_event(time + Duration{1});
  }
  return found_ = time;
}

void RunSweep::apply(const Edge& edge) {
  const Offer& offer = *edge.offer;
  const Amount weight = divide_up(offer.weight, std::popcount(offer.members));
  std::size_t node = nodes_.size();
  for (Mask members = offer.members; members != 0;) {
    const TreePosition position = tree_.member(offer.block, pop_lowest(members));
    const bool is_next = node + 1 < nodes_.size() && nodes_[node + 1] == position;
    node = is_next ? node + 1 : std::ranges::lower_bound(nodes_, position) - nodes_.begin();
    if (node == nodes_.size() || nodes_[node] != position) continue;
    rich_weights_[node] = edge.begins ? weight : 0;
    if (edge.begins) seeds_.push_back(node);
    // A seed is the first node of its run, so what follows a node that drops out needs a new one.
    if (!edge.begins && node + 1 < nodes_.size()) seeds_.push_back(node + 1);
  }
}

RunSweep::Run RunSweep::rich_run_around(std::size_t node) const {
  Run run{node, node + 1};
  while (run.first > 0 && rich_weights_[run.first - 1] > 0) --run.first;
  while (run.end < nodes_.size() && rich_weights_[run.end] > 0) ++run.end;
  return run;
}

// Leaves one seed for each run that is long enough.
bool RunSweep::any_has_slots(Time start) {
  std::ranges::sort(seeds_);
  bool is_found = false;
  std::size_t kept = 0, seen_until = 0;
  for (const std::size_t seed : seeds_) {
    if (seed < seen_until || rich_weights_[seed] == 0) continue;
    const Run run = rich_run_around(seed);
    seen_until = run.end;
    Amount weight = 0;
    for (std::size_t node = run.first; node < run.end; ++node)
      weight = capped_sum(weight, rich_weights_[node]);
    if (weight < rich_need_) continue;
    seeds_[kept++] = run.first;
    is_found = is_found || has_slots(run, start);
  }
  seeds_.resize(kept);
  return is_found;
}

// Whether the rich nodes and their two neighbours may hold the task.
bool RunSweep::has_slots(Run run, Time start) const {
  const PlannerAvailability free(ledger_, window_from(start, duration_));
  Amount slots = 0;
  for (std::size_t node = run.first - (run.first > 0 ? 1 : 0);
       node < std::min(run.end + 1, nodes_.size()); ++node) {
    const Amount own = supply_at(free, task_, nodes_[node], task_.least);
    slots = capped_sum(slots, own);
    if (slots >= task_.least) return true;
    // A node that cannot give all its slots ends one run, and may begin the next.
    if (own < task_.idle_slots_of(tree_.class_id(nodes_[node]))) slots = own;
  }
  return false;
}

}  // namespace canopy
