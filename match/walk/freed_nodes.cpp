#include "match/walk/freed_nodes.hpp"

#include <utility>

#include "resource/aggregate_planners.hpp"

namespace canopy {

Duration FreedNode::measure_room(const Ledger& ledger, unsigned eighths) const {
  const SubtreeClass& subtree = ledger.tree().class_of(node);
  const std::size_t cores = *subtree.total_index(ledger.graph().core_type());
  const std::size_t column = AggregatePlanners::column_of_total(cores);
  const Amount size = subtree.totals[cores].amount, most = size - size / 8 * eighths;
  const Timeline& timeline = ledger.planners().timeline(ledger.tree().branch(node));
  Time time =
      timeline.last_above({ledger.now(), window.start}, column, most).value_or(ledger.now());
  Duration longest{};
  while ((time = timeline.first_within({time, window.end}, column, most)) < window.end) {
    const Time end = timeline.first_above({time, horizon}, column, most);
    if (end == horizon) return Duration::max();
    longest = std::max(longest, end - std::exchange(time, end));
  }
  return longest;
}

Window starts_that_use_any(std::span<const FreedNode> nodes, Duration duration, Window starts) {
  Window all{starts.end, starts.start};
  for (const FreedNode& node : nodes) {
    const Window own = node.starts_that_use_it(duration, starts.end);
    const Time first = std::max(own.start, starts.start);
    if (first < own.end) all = {std::min(all.start, first), std::max(all.end, own.end)};
  }
  return all;
}

FreedNodes::FreedNodes(const Ledger& ledger)
    : changes_seen_(ledger.planners().change_count()), complete_from_(changes_seen_) {}

std::optional<std::span<const FreedNode>> FreedNodes::since(const Ledger& ledger,
                                                            std::uint64_t changes) {
  if (changes_seen_ != ledger.planners().change_count()) catch_up(ledger);
  if (changes < complete_from_) return std::nullopt;
  return std::span<const FreedNode>(
      std::ranges::lower_bound(freed_, changes, {}, &FreedNode::change), freed_.end());
}

void FreedNodes::catch_up(const Ledger& ledger) {
  const Tree& tree = ledger.tree();
  const auto journal = ledger.planners().changes_since(changes_seen_);
  for (const Change& change : journal.value_or(std::span<const Change>{})) {
    const std::uint64_t number = changes_seen_++;
    if (!change.freed) continue;
    for (auto [id, members] : tree.groups(change.block)) {
      const SubtreeClass& subtree = tree.class_of(id);
      if ((members &= change.members) == 0) continue;
      const bool is_beside_nodes =
          !subtree.is_node && !subtree.has_nodes &&
          tree.node_above(tree.member(change.block, std::countr_zero(members))) == nowhere;
      if (is_beside_nodes || (subtree.has_nodes && change.reaches_down))
        complete_from_ = number + 1;
      if (!subtree.is_node) continue;
      while (members != 0)
        freed_.push_back({number, tree.member(change.block, pop_lowest(members)), change.window});
    }
  }
  if (!journal) complete_from_ = changes_seen_ = ledger.planners().change_count();

  constexpr std::size_t most_kept = 4096;
  if (freed_.size() < 2 * most_kept) return;
  freed_.erase(freed_.begin(), freed_.end() - most_kept);
  complete_from_ = std::max(complete_from_, freed_.front().change + 1);
}

}  // namespace canopy
