#include "match/request/node_selector.hpp"

namespace canopy {

NodeMask NodeSelector::select(const Ledger& ledger, const Jobspec& jobspec) {
  if (jobspec.constraint.admits_all() && !jobspec.options.partition) return {};
  // A list of hosts is seldom seen again, and costs only as much as it is long.
  if (jobspec.constraint.names_few(ledger.tree())) return test_nodes(ledger, jobspec);

  constexpr std::size_t most_masks = 256, longest_text = 4096;
  std::pair key(jobspec.constraint.text(), jobspec.options.partition);
  if (const auto known = masks_.find(key); known != masks_.end()) return known->second;
  ++full_passes_;
  NodeMask mask = test_nodes(ledger, jobspec);
  if (masks_.size() == most_masks) masks_.clear();
  if (key.first.size() <= longest_text) masks_.emplace(std::move(key), mask);
  return mask;
}

NodeMask NodeSelector::test_nodes(const Ledger& ledger, const Jobspec& jobspec) {
  const Graph& graph = ledger.graph();
  if (!gpu_models_) gpu_models_.emplace(ledger);
  std::vector<VertexId> admitted = jobspec.constraint.admitted(graph, ledger.tree());
  const std::vector<TreePosition> closed_gpus =
      gpu_models_->bind(graph, jobspec.constraint, admitted);
  if (const auto& partition = jobspec.options.partition)
    std::erase_if(admitted, [&](VertexId node) {
      return !is_in_partition(graph.properties(node), *partition);
    });
  return {ledger.tree(), admitted, closed_gpus};
}

void NodeSelector::forget_properties() {
  masks_.clear();
  gpu_models_.reset();
}

void NodeSelector::forget_properties_of(const Graph& graph, VertexId vertex) {
  masks_.clear();
  if (gpu_models_ && gpu_models_->depends_on(graph, vertex)) gpu_models_.reset();
}

}  // namespace canopy
