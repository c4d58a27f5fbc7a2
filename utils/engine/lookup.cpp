#include "utils/lookup.hpp"

#include "graphs/rv1/ranks.hpp"
#include "resource/error.hpp"
#include "resource/text/quote.hpp"
#include "resource/tree_index.hpp"

namespace canopy {

std::vector<VertexId> vertices_at(const Graph& graph, std::string_view path) {
  std::vector<VertexId> vertices = graph.find_path(path);
  if (vertices.empty()) throw InputError("no vertex has the path " + quote(path));
  return vertices;
}

std::vector<VertexId> nodes_of_ranks(const Ledger& ledger, const Idset& ranks) {
  std::vector<VertexId> nodes;
  for (const RankedNode& node : nodes_of_ranks(ledger.graph(), ledger.tree(), ranks))
    nodes.push_back(ledger.tree().vertex(node.position));
  return nodes;
}

std::vector<VertexId> tops_of_ranks(const Ledger& ledger, const Idset& ranks) {
  const Tree& tree = ledger.tree();
  std::vector<TreePosition> positions = tree.index().tops_of_ranks(ledger.graph(), tree, ranks);
  std::ranges::sort(positions);
  std::vector<VertexId> tops;
  tops.reserve(positions.size());
  for (const TreePosition position : positions) tops.push_back(tree.vertex(position));
  return tops;
}

}  // namespace canopy
