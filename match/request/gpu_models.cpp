#include "match/request/gpu_models.hpp"

#include <map>

namespace canopy {

GpuModels::GpuModels(const Ledger& ledger) {
  const Tree& tree = ledger.tree();
  const TypeId gpu = ledger.graph().gpu_type();
  if (!ledger.graph().may_have_properties(gpu)) return;
  std::vector<TreePosition> gpus;  // of the node that the walk is in
  const auto visit = [&](const auto& self, TreePosition parent) -> void {
    const BlockRange blocks = tree.blocks(parent);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
      for (auto [id, members] : tree.groups(BlockId(i))) {
        const SubtreeClass& subtree = tree.class_of(id);
        while (members != 0 && (subtree.type == gpu || subtree.total_index(gpu))) {
          const TreePosition child = tree.member(BlockId(i), pop_lowest(members));
          const bool is_node = subtree.is_node;
          if (is_node) gpus.clear();
          subtree.type == gpu ? gpus.push_back(child) : self(self, child);
          if (is_node) add_node(ledger, child, gpus);
        }
      }
  };
  visit(visit, nowhere);
}

void GpuModels::add_node(const Ledger& ledger, TreePosition node,
                         std::span<const TreePosition> gpus) {
  const auto properties_of = [&](TreePosition position) -> const Properties& {
    return ledger.graph().properties(ledger.tree().vertex(position));
  };
  if (std::ranges::all_of(gpus, &Properties::empty, properties_of)) return;
  gpus_have_properties_ = true;
  const Properties& own = properties_of(node);
  const auto says_no_more = [&](TreePosition gpu) {
    return properties_of(gpu) == properties_of(gpus.front()) &&
           std::ranges::includes(own, properties_of(gpu));
  };
  if (std::ranges::all_of(gpus, says_no_more)) return;

  std::map<Properties, std::vector<TreePosition>> models;
  for (const TreePosition gpu : gpus) models[properties_of(gpu)].push_back(gpu);
  Node& added = nodes_.emplace_back(Node{ledger.tree().vertex(node), own});
  Properties neutral = own;
  for (const auto& [properties, positions] : models) {
    added.properties.insert(properties.begin(), properties.end());
    for (const auto& [key, value] : properties) neutral.erase(key);
  }
  for (auto& [properties, positions] : models) {
    added.models.push_back({neutral, std::move(positions)});
    added.models.back().properties.insert(properties.begin(), properties.end());
  }
}

std::vector<TreePosition> GpuModels::bind(const Graph& graph, const Constraint& constraint,
                                          std::vector<VertexId>& admitted) const {
  const auto known = std::ssize(admitted);
  std::vector<TreePosition> closed;
  for (const Node& node : nodes_) {
    const auto passes = [&](const Model& model) {
      return constraint.admits(graph, node.vertex, model.properties);
    };
    if (!std::binary_search(admitted.begin(), admitted.begin() + known, node.vertex)) {
      if (!constraint.admits(graph, node.vertex, node.properties)) continue;
      admitted.push_back(node.vertex);
    }
    // A job that asks for two models at once wants the node that has both.
    if (std::ranges::none_of(node.models, passes)) continue;
    for (const Model& model : node.models)
      if (!passes(model)) closed.insert(closed.end(), model.gpus.begin(), model.gpus.end());
  }
  return closed;
}

}  // namespace canopy
