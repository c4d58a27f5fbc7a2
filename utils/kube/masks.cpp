#include "utils/kube/masks.hpp"

#include <set>

#include "utils/kube/rules/eligibility.hpp"

namespace canopy::kube {
namespace {

// It names the fewer of the nodes that pass and those that fail. The matcher remembers the latter.
Constraint constraint_for(std::span<const ScoredNode> nodes, std::int64_t least,
                          const NodeTable& table) {
  Idset passing;
  for (const auto [number, score] : nodes)
    if (score >= least) passing.push_back(std::int64_t(number));
  if (passing.size() == table.node_count()) return {};
  if (passing.size() < table.node_count() / 2) return Constraint::ranks(std::move(passing));
  std::vector<IdRange> failing;
  std::int64_t next = 0;
  for (const IdRange range : passing.ranges())
    if (const std::int64_t first = std::exchange(next, range.last + 1); first < range.first)
      failing.push_back({first, range.first - 1});
  if (next < std::ssize(table)) failing.push_back({next, std::ssize(table) - 1});
  return Constraint::ranks(Idset(std::move(failing))).negated();
}

}  // namespace

// Each tier costs a search, so past the first few, ever more scores go into one.
NodeChoice::NodeChoice(std::vector<ScoredNode> admitted, const NodeTable& table)
    : nodes(std::move(admitted)) {
  std::set<std::int64_t, std::greater<>> distinct;
  for (const auto [number, score] : nodes) distinct.insert(score);
  const std::vector scores(distinct.begin(), distinct.end());
  for (std::size_t place = 1; place < scores.size(); place += 1 + place / 3)
    tiers.push_back(constraint_for(nodes, scores[place - 1], table));
  tiers.push_back(constraint_for(nodes, INT64_MIN, table));
}

std::shared_ptr<const NodeChoice> NodeChoices::of(const NodeRules& rules,
                                                  const TopologyWish& topology) {
  constexpr std::size_t most_kept = 256;
  if (known_.size() > most_kept) forget();
  std::shared_ptr<const NodeChoice>& choice = known_[{rules.signature, topology}];
  if (choice) return choice;
  std::vector<ScoredNode> admitted;
  nodes_.for_each_node([&](NodeNumber number, const Node& node) {
    const bool has_label = node.domain(topology.key) != nullptr;
    if (objection_by(rules, node).empty() && (has_label || !topology.is_required))
      admitted.push_back({number, rules.score(node) + (has_label ? topology_score : 0)});
  });
  return choice = std::make_shared<const NodeChoice>(std::move(admitted), nodes_);
}

}  // namespace canopy::kube
