#include "utils/kube/rules/eligibility.hpp"

#include <algorithm>

namespace canopy::kube {

std::string_view objection_by(const NodeRules& rules, const Node& node) {
  if (!rules.select(node)) return "fail its node selector or affinity";
  return rules.tolerate(node) ? "" : "have a taint or a cordon that it does not tolerate";
}

bool depends_on_others(const Pod& pod) {
  const Footprint& footprint = *pod.footprint;
  return !footprint.ports.empty() || !footprint.claims.empty() ||
         !footprint.anti_affinity.empty() || !pod.terms.rules->affinity.empty() ||
         !pod.terms.rules->spreads.empty();
}

Eligibility::Eligibility(const World& world, const TrackedPod& pod, std::optional<Time> later)
    : world_(world),
      pod_(pod),
      rules_(*pod.terms.rules),
      later_(later),
      volumes_(world.storage, pod) {
  const Neighbours& neighbours = world.neighbours;
  const auto count_selected = [&](const PodTerm& term) {
    return count(term, neighbours.selected_by(term));
  };
  for (const auto& [signature, barrier] : neighbours.barriers())
    if (neighbours.selects(barrier.term, pod)) barred_.push_back(count(barrier.term, barrier.pods));
  for (const PodTerm& term : pod.footprint->anti_affinity) barred_.push_back(count_selected(term));
  for (const PodTerm& term : rules_.preferences) preferred_.push_back(count_selected(term));
  for (const Spread& spread : rules_.spreads) spreads_.push_back(count_spread(spread));
  // Pods that want to be near each other would otherwise all wait for ever.
  may_go_first_ = true;
  for (const PodTerm& term : rules_.affinity)
    may_go_first_ &= wanted_.emplace_back(count_selected(term)).by_domain.empty() &&
                     neighbours.selects(term, pod);
}

Eligibility::Counts Eligibility::count(const PodTerm& term, const Neighbours::Pods& pods) const {
  Counts result{.key = term.topology_key, .bound = term.weight};
  for (const TrackedPod* other : pods)
    if (const std::string* domain = world_.nodes.domain_of(*other, term.topology_key);
        domain && counts(*other))
      result.by_domain[*domain].add(*other);
  return result;
}

Eligibility::Counts Eligibility::count_spread(const Spread& spread) const {
  const auto takes_part = [&](const Node* node) {
    const auto has_key = [&](const Spread& each) {
      return node->domain(each.term.topology_key) != nullptr;
    };
    return node && std::ranges::all_of(rules_.spreads, has_key) &&
           (!spread.honours_affinity || rules_.nodes.select(*node)) &&
           (!spread.honours_taints || rules_.nodes.tolerate(*node));
  };
  const auto takes_part_by_number = [&](NodeNumber number) {
    return takes_part(world_.nodes.node(number));
  };
  Counts result{spread.term.topology_key};
  for (const TrackedPod* other : world_.neighbours.selected_by(spread.term))
    if (counts(*other) && !other->deleted && takes_part_by_number(other->place))
      result.by_domain[*world_.nodes.domain_of(*other, result.key)].add(*other);

  std::int64_t least = std::ssize(result.by_domain) < spread.min_domains ? 0 : unlimited;
  for (const auto& [value, members] : world_.nodes.domains(spread.term.topology_key)) {
    if (least == 0) break;
    if (const auto known = result.by_domain.find(value); known != result.by_domain.end())
      least = std::min(least, known->second.certain);
    else if (std::ranges::any_of(members, takes_part_by_number))
      least = 0;
  }
  const std::int64_t itself = world_.neighbours.selects(spread.term, pod_) ? 1 : 0;
  result.bound = (least == unlimited ? 0 : least) +
                 std::clamp<std::int64_t>(spread.max_skew, 0, INT32_MAX) - itself;
  return result;
}

std::optional<std::int64_t> Eligibility::Counts::near(const Node& node,
                                                      std::int64_t Count::*which) const {
  const std::string* const domain = node.domain(key);
  if (!domain) return std::nullopt;
  const auto known = by_domain.find(*domain);
  return known == by_domain.end() ? 0 : known->second.*which;
}

bool Eligibility::tells_nodes_apart() const {
  return !barred_.empty() || !preferred_.empty() || pod_.avoided_node != no_node ||
         depends_on_others(pod_);
}

bool Eligibility::has_port_in_use(NodeNumber number) const {
  for (const HostPort& port : pod_.footprint->ports)
    for (const TrackedPod* other : world_.nodes.residents(number))
      for (const HostPort& taken : other->footprint->ports)
        if (taken.clashes_with(port) && counts(*other)) return true;
  return false;
}

std::string_view Eligibility::conflict_on(NodeNumber number) const {
  const Node& node = *world_.nodes.node(number);
  if (has_port_in_use(number)) return "have its host ports in use";
  if (std::ranges::any_of(barred_, [&](const Counts& pods) { return pods.near(node) > 0; }))
    return "are barred by pod anti-affinity";
  return volumes_.objection_to(number);
}

std::string_view Eligibility::objection_to(NodeNumber number) const {
  const Node& node = *world_.nodes.node(number);
  if (const std::string_view conflict = conflict_on(number); !conflict.empty()) return conflict;
  for (const Counts& pods : wanted_)
    if (pods.near(node, &Count::certain) < (may_go_first_ ? 0 : 1)) return "fail its pod affinity";
  for (const Counts& pods : spreads_)
    if (pods.near(node).value_or(unlimited) > pods.bound) return "fail its topology spread";
  return {};
}

std::int64_t Eligibility::score(NodeNumber number) const {
  constexpr std::int64_t of_a_failed_node = -1'000'000;
  const Node& node = *world_.nodes.node(number);
  std::int64_t sum = number == pod_.avoided_node ? of_a_failed_node : 0;
  for (const Counts& pods : preferred_) sum += pods.bound * pods.near(node).value_or(0);
  return sum;
}

}  // namespace canopy::kube
