#include "match/request/islands.hpp"

#include "match/jobspec.hpp"
#include "match/policies/nodes.hpp"

namespace canopy {

Islands::Islands(const Ledger& ledger) {
  const Graph& graph = ledger.graph();
  const Tree& tree = ledger.tree();
  std::vector<std::vector<VertexId>> groups(1);  // the first is of the nodes in no island
  TreePosition island_end = root_position;
  for (TreePosition position = root_position; index_of(position) < tree.size();) {
    const SubtreeClass& subtree = tree.class_of(position);
    const VertexId vertex = tree.vertex(position);
    if (position >= island_end && subtree.has_nodes &&
        has_property(graph.properties(vertex), "island=isolated")) {
      groups.emplace_back();
      island_end = tree.end(position);
    }
    if (graph.is_node_type(subtree.type))
      (position < island_end ? groups.back() : groups.front()).push_back(vertex);
    position = subtree.has_nodes ? TreePosition(index_of(position) + 1) : tree.end(position);
  }
  std::ranges::rotate(groups, groups.begin() + 1);
  if (groups.back().empty()) groups.pop_back();
  if (groups.size() > 1)
    for (const std::vector<VertexId>& nodes : groups) islands_.emplace_back(tree, graph, nodes);
}

bool Islands::are_spanned_by(const Ledger& ledger, const Plan& plan) const {
  if (islands_.empty()) return false;
  const std::vector<TreePosition> nodes = nodes_of(ledger, plan);
  return std::ranges::none_of(islands_, [&](const NodeMask& island) {
    return std::ranges::all_of(nodes, [&](TreePosition node) {
      const BlockBit at = ledger.tree().block_bit(node);
      return (island.admitted(at.block) & at.mask()) != 0;
    });
  });
}

}  // namespace canopy
