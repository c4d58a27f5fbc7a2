#include "utils/sim/slurm/node_sets.hpp"

#include "resource/text/names.hpp"

namespace canopy::sim::slurm {

NodeSets::NodeSets(const Machine& machine, const Ledger& ledger)
    : graph_(ledger.graph()), tree_(ledger.tree()), site_(machine.site ? &*machine.site : nullptr) {
  const TypeId node = graph_.node_type(), gpu = graph_.gpu_type();
  for (std::uint32_t i = 0; i < tree_.size(); ++i) {
    const TypeId type = tree_.type(TreePosition{i});
    if (type == node) positions_.push_back(TreePosition{i});
    if (type != node && type != gpu) continue;
    for (const auto& [key, value] : graph_.properties(tree_.vertex(TreePosition{i})))
      labels_.insert(key);
  }
  all_.resize(positions_.size(), true);
  if (site_) read_site();
  if (open_partitions_.empty())
    open_partitions_.push_back({all_, site_ ? site_->allocation : SlurmAllocation{}});

  std::map<TreePosition, NodeSet> islands;
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    TreePosition above = tree_.parent(positions_[i]);
    while (above != nowhere &&
           !has_property(graph_.properties(tree_.vertex(above)), "island=isolated"))
      above = tree_.parent(above);
    islands.try_emplace(above, all_.size()).first->second.set(i);
  }
  for (auto& [top, nodes] : islands) islands_.push_back(std::move(nodes));
}

void NodeSets::read_site() {
  const auto number_of_node = [&](VertexId node) {
    return std::ranges::lower_bound(positions_, tree_.position_of(node)) - positions_.begin();
  };
  for (const SlurmNode& node : site_->nodes)
    for (const std::string& feature : node.features)
      features_.try_emplace(feature, all_.size()).first->second.set(number_of_node(node.vertex));
  for (const SlurmPartition& given : site_->partitions) {
    Partition partition{NodeSet(all_.size()), given.allocation, given.is_up};
    for (const VertexId node : given.nodes) partition.nodes.set(number_of_node(node));
    if (given.is_up)
      open_partitions_.insert(given.is_default ? open_partitions_.begin() : open_partitions_.end(),
                              partition);
    partitions_.emplace(given.name, std::move(partition));
  }
}

template <class Test>
NodeSet NodeSets::where(Test passes) const {
  NodeSet nodes(all_.size());
  for (std::size_t i = 0; i < positions_.size(); ++i)
    nodes[i] = passes(graph_.properties(tree_.vertex(positions_[i])));
  return nodes;
}

std::optional<NodeSets::Partition> NodeSets::partition(const std::string& name) {
  if (!site_ && !partitions_.contains(name))
    partitions_[name].nodes =
        where([&](const Properties& properties) { return is_in_partition(properties, name); });
  const auto found = partitions_.find(name);
  if (found == partitions_.end() || (!site_ && found->second.nodes.none())) return std::nullopt;
  return found->second;
}

const NodeSet& NodeSets::with_feature(const std::string& name) {
  const auto [found, is_new] = features_.try_emplace(name, all_.size());
  if (is_new && !site_)
    found->second =
        where([&](const Properties& properties) { return has_property(properties, name); });
  return found->second;
}

std::string NodeSets::spelling_of(std::string_view model) const {
  if (labels_.contains(model)) return std::string(model);
  const auto found = std::ranges::find(labels_, lower_case(model), lower_case);
  return found == labels_.end() ? "" : *found;
}

std::pair<Amount, Amount> NodeSets::least_and_most(const NodeSet& nodes,
                                                   std::string_view type) const {
  Amount least = unlimited, most = 0;
  for_each_total(nodes, type, [&](std::size_t /*node*/, Amount total) {
    least = std::min(least, total);
    most = std::max(most, total);
  });
  return {least, most};
}

NodeSet NodeSets::with_at_least(NodeSet nodes, std::string_view type, Amount amount) const {
  for_each_total(nodes, type,
                 [&](std::size_t node, Amount total) { nodes[node] = total >= amount; });
  return nodes;
}

std::map<Amount, NodeSet> NodeSets::by_socket_size(const NodeSet& nodes) const {
  const TypeId socket = graph_.type_or_none("socket");
  std::map<Amount, NodeSet> sets;
  for_each_total(nodes, "core", [&](std::size_t node, Amount cores) {
    const Amount sockets = std::max<Amount>(tree_.class_of(positions_[node]).total(socket), 1);
    sets.try_emplace(std::max<Amount>(cores / sockets, 1), all_.size()).first->second.set(node);
  });
  return sets;
}

Constraint NodeSets::constraint_for(const NodeSet& nodes) {
  const auto [found, is_new] = constraints_.try_emplace(nodes);
  if (is_new && !nodes.all()) {
    std::vector<VertexId> vertices;
    for (auto i = nodes.find_first(); i != NodeSet::npos; i = nodes.find_next(i))
      vertices.push_back(tree_.vertex(positions_[i]));
    found->second = Constraint::nodes(graph_, vertices);
  }
  return found->second;
}

}  // namespace canopy::sim::slurm
