#include "match/schedule/maintenance.hpp"

#include <algorithm>
#include <utility>

#include "resource/aggregate_planners.hpp"

namespace canopy {
namespace {

// In order, and without what is past.
std::vector<Window> merged_from(Time now, std::vector<Window> windows) {
  std::ranges::sort(windows, {}, &Window::start);
  std::vector<Window> merged;
  for (const Window window : windows) {
    if (window.end <= now) continue;
    if (merged.empty() || merged.back().end < window.start)
      merged.push_back({std::max(window.start, now), window.end});
    merged.back().end = std::max(merged.back().end, window.end);
  }
  return merged;
}

void append_nodes(const Ledger& ledger, TreePosition top, std::vector<TreePosition>& nodes) {
  const Tree& tree = ledger.tree();
  if (tree.type(top) == ledger.graph().node_type() || !tree.class_of(top).has_nodes)
    return nodes.push_back(top);
  tree.for_each_child(top, [&](TreePosition child) { append_nodes(ledger, child, nodes); });
}

void claim_what_is_free(const Ledger& ledger, TreePosition top, Window window,
                        std::vector<Claim>& claims) {
  const Tree& tree = ledger.tree();
  const SubtreeClass& subtree = tree.class_of(top);
  if (subtree.divisible) {
    const Timeline& parts = ledger.planners().timeline(tree.branch(top));
    const Amount room = subtree.amount - parts.peak(window, AggregatePlanners::own_column);
    if (const Claim rest{top, Hold::part, room}; room > 0 && ledger.has_room(rest, window))
      claims.push_back(rest);
  } else if (const Claim all{top, Hold::whole}; ledger.has_room(all, window)) {
    claims.push_back(all);
  } else if (ledger.has_room({top, Hold::shared}, window)) {
    tree.for_each_child(
        top, [&](TreePosition child) { claim_what_is_free(ledger, child, window, claims); });
  }
}

bool is_open_above(const Ledger& ledger, TreePosition position, Window window) {
  while ((position = ledger.tree().parent(position)) != nowhere)
    if (!ledger.has_room({position, Hold::shared}, window)) return false;
  return true;
}

}  // namespace

// A path that has left the machine names nothing, until it joins again.
std::vector<TreePosition> Maintenance::note_on_nodes(const Ledger& ledger,
                                                     const MaintenanceWindow& window) {
  std::vector<TreePosition> nodes;
  for (const std::string& path : window.paths)
    for (const VertexId vertex : ledger.graph().find_path(path))
      if (const TreePosition top = ledger.tree().position_of(vertex); top != nowhere)
        append_nodes(ledger, top, nodes);
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  for (const TreePosition node : nodes) nodes_[node].windows.push_back(window.when);
  return nodes;
}

Affected Maintenance::add(Ledger& ledger, std::set<JobId>& reservations, MaintenanceWindow window) {
  if (window.when.end <= ledger.now()) return {};
  const std::vector<TreePosition> nodes = note_on_nodes(ledger, window);
  Affected displaced;
  for (const JobId job : reservations)
    if (const Plan& plan = ledger.find(job)->plan;
        plan.window.overlaps(window.when) &&
        std::ranges::any_of(nodes_under(ledger.tree(), plan), [&](TreePosition node) {
          return std::ranges::binary_search(nodes, node);
        }))
      displaced.push_back(job);
  for (const JobId job : displaced) {
    ledger.cancel(job);
    reservations.erase(job);
  }
  // Only a node with another window that meets this one has to be booked anew.
  for (const TreePosition node : nodes) {
    const auto meets = [&](Window other) { return other.overlaps(window.when); };
    if (std::ranges::count_if(nodes_.at(node).windows, meets) == 1) {
      book(ledger, node, {std::max(window.when.start, ledger.now()), window.when.end});
    } else {
      lift(ledger, {&node, 1});
      book(ledger, {&node, 1});
    }
  }
  windows_.push_back(std::move(window));
  return displaced;
}

void Maintenance::advance(Ledger& ledger) {
  const Time now = ledger.now();
  if (windows_.empty()) return;
  for (; !starts_.empty() && starts_.begin()->first <= now; starts_.erase(starts_.begin())) {
    under_way_.insert(starts_.begin()->second);
    held_.clear();
  }
  if (!ends_.empty() && ends_.begin()->first > now) return;
  while (!ends_.empty() && ends_.begin()->first <= now) {
    const JobId booking = ends_.begin()->second;
    Node& node = nodes_.at(booked_.at(booking));
    std::erase(node.bookings, booking);
    std::erase_if(node.windows, [&](Window window) { return window.end <= now; });
    cancel(ledger, booking);
  }
  std::erase_if(windows_, [&](const MaintenanceWindow& window) { return window.when.end <= now; });
  if (windows_.empty()) nodes_.clear();
}

std::vector<TreePosition> Maintenance::nodes_under(const Tree& tree, const Plan& plan) const {
  std::vector<TreePosition> nodes;
  if (nodes_.empty()) return nodes;
  for (const Claim& claim : plan.claims)
    for (auto node = nodes_.lower_bound(claim.place);
         node != nodes_.end() &&
         (node->first == claim.place ||
          (claim.hold >= Hold::held && node->first < tree.end(claim.place)));
         ++node)
      nodes.push_back(node->first);
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  return nodes;
}

std::vector<TreePosition> Maintenance::crowded_nodes_under(const Tree& tree,
                                                           const Plan& plan) const {
  std::vector<TreePosition> nodes = nodes_under(tree, plan);
  std::erase_if(nodes, [&](TreePosition node) { return !nodes_.at(node).is_crowded; });
  return nodes;
}

void Maintenance::cancel(Ledger& ledger, JobId booking) {
  const Window window = ledger.find(booking)->plan.window;
  starts_.erase({window.start, booking});
  ends_.erase({window.end, booking});
  if (under_way_.erase(booking) > 0) held_.clear();
  booked_.erase(booking);
  ledger.cancel(booking);
}

void Maintenance::lift(Ledger& ledger, std::span<const TreePosition> nodes) {
  for (const TreePosition position : nodes) {
    Node& node = nodes_.at(position);
    node.is_crowded = false;
    for (const JobId booking : std::exchange(node.bookings, {})) cancel(ledger, booking);
  }
}

void Maintenance::book(Ledger& ledger, std::span<const TreePosition> nodes) {
  for (const TreePosition node : nodes)
    for (const Window window : merged_from(ledger.now(), nodes_.at(node).windows))
      book(ledger, node, window);
}

void Maintenance::book(Ledger& ledger, TreePosition position, Window window) {
  Node& node = nodes_.at(position);
  std::set<Time> cuts{window.end};
  if (!ledger.has_room({position, Hold::whole}, window) ||
      !is_open_above(ledger, position, window)) {
    node.is_crowded = true;
    ledger.for_each_hold_around(
        position, [&](JobId /*job*/, const Booking& booking, const Claim& /*claim*/) {
          for (const Time edge : {booking.plan.window.start, booking.plan.window.end})
            if (edge > window.start && edge < window.end) cuts.insert(edge);
        });
  }
  for (const Time cut : cuts) {
    const Window piece{std::exchange(window.start, cut), cut};
    std::vector<Claim> claims;
    if (is_open_above(ledger, position, piece)) claim_what_is_free(ledger, position, piece, claims);
    if (claims.empty()) continue;
    const JobId booking{number_of(first_maintenance_id) + bookings_made_++};
    ledger.commit(booking, {piece, arrange_claims(ledger.tree(), std::move(claims))});
    node.bookings.push_back(booking);
    booked_[booking] = position;
    ends_.emplace(piece.end, booking);
    if (piece.start > ledger.now()) {
      starts_.emplace(piece.start, booking);
    } else {
      under_way_.insert(booking);
      held_.clear();
    }
  }
}

void Maintenance::lift_all(Ledger& ledger) {
  while (!booked_.empty()) cancel(ledger, booked_.begin()->first);
  nodes_.clear();
}

void Maintenance::book_all(Ledger& ledger) {
  for (const MaintenanceWindow& window : windows_) note_on_nodes(ledger, window);
  for (const auto& [position, node] : nodes_) book(ledger, {&position, 1});
}

Time Maintenance::next_edge() const {
  return std::min(starts_.empty() ? horizon : starts_.begin()->first,
                  ends_.empty() ? horizon : ends_.begin()->first);
}

Amount Maintenance::held_now(const Ledger& ledger, TypeId type) const {
  if (under_way_.empty()) return 0;
  const auto [known, is_new] = held_.try_emplace(type, 0);
  if (is_new)
    for (const JobId booking : under_way_)
      known->second += amount_held(ledger.tree(), ledger.find(booking)->plan, type);
  return known->second;
}

std::vector<Window> Maintenance::windows_of(const Ledger& ledger, JobId booking) const {
  std::vector<Window> windows = nodes_.at(booked_.at(booking)).windows;
  std::erase_if(windows,
                [&](Window each) { return !each.overlaps(ledger.find(booking)->plan.window); });
  return windows;
}

}  // namespace canopy
