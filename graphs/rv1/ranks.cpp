#include "graphs/rv1/ranks.hpp"

#include <algorithm>

#include "resource/error.hpp"
#include "resource/tree_index.hpp"

namespace canopy {

std::vector<RankedNode> nodes_of_ranks(const Graph& graph, const Tree& tree, const Idset& ranks) {
  std::vector<RankedNode> nodes;
  for (const TreePosition node : tree.index().nodes_of_ranks(graph, tree, ranks))
    nodes.push_back({graph.rank(tree.vertex(node)), node});

  ranks.for_each([&](std::int64_t rank) {
    if (!std::ranges::binary_search(nodes, rank, {}, &RankedNode::rank))
      throw InputError("the machine has no node of rank " + std::to_string(rank));
  });
  return nodes;
}

}  // namespace canopy
