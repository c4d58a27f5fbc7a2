#include "graphs/jgf/set_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "graphs/jgf/references.hpp"
#include "resource/error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

std::string described(const JgfNode& node) { return quote(node.paths.front().text); }

// Vertices without ids can share a path and a rank, and then the uniq_id tells them apart.
VertexId find_vertex(const Graph& graph, const JgfNode& node) {
  const std::vector<VertexId> at_path = graph.find_path(node.paths.front().text);
  if (at_path.empty()) throw InputError("the machine has no vertex at " + described(node));
  VertexId found = no_vertex;
  for (const VertexId vertex : at_path)
    if (graph.rank(vertex) == node.rank &&
        (found == no_vertex || graph.uniq_id(vertex) == node.uniq_id))
      found = vertex;
  if (found == no_vertex)
    throw InputError(fmt::format("{} has rank {} here, but {} in the machine", described(node),
                                 node.rank, graph.rank(at_path.front())));
  return found;
}

std::string shown(std::int64_t number) { return std::to_string(number); }
std::string shown(std::string_view text) { return text.empty() ? "none" : quote(text); }

template <class Given, class Actual>
void require_equal(const JgfNode& node, std::string_view field, const Given& given,
                   const Actual& actual) {
  if (given != actual)
    throw InputError(fmt::format("the {} of {} is {} here, but {} in the machine", field,
                                 described(node), shown(given), shown(actual)));
}

void require_same_paths(const Graph& graph, VertexId vertex, const JgfNode& node) {
  for (const JgfNode::Path& path : node.paths)
    if (!graph.find_subsystem(path.subsystem))
      throw InputError("the machine has no subsystem " + quote(path.subsystem));
  for (std::uint32_t index = 0; index < graph.subsystem_count(); ++index) {
    const std::string_view subsystem = graph.subsystem_name(SubsystemId(index));
    const auto given = std::ranges::find(node.paths, subsystem, &JgfNode::Path::subsystem);
    require_equal(node, printable(subsystem) + " path",
                  given == node.paths.end() ? std::string_view() : given->text,
                  graph.path(SubsystemId(index), vertex).value_or(""));
  }
}

// What a set has of a divisible pool, in thousandths, or 0 if it has all or the vertex is no such
// pool. A part is given as a smaller size, and as `thousandths` if it has a fraction.
Amount part_of(const Kind& kind, const JgfNode& node) {
  if (node.thousandths == 0) {
    if (kind.divisible && node.size > 0 && node.size < kind.size) return node.size * parts_per_unit;
    require_equal(node, "size", node.size, kind.size);
    return 0;
  }
  if (!kind.divisible) throw InputError(described(node) + " is not divisible in the machine");
  if (node.thousandths > kind.size * parts_per_unit)
    throw InputError(fmt::format("{} thousandths are more than the size of {}, which is {}",
                                 node.thousandths, described(node), kind.size));
  return node.thousandths;
}

struct ListedVertex {
  VertexId vertex;
  TreePosition position;  // the first, or nowhere
  Amount part;
};

ListedVertex find_node(const Graph& graph, const Tree& tree, const JgfNode& node) {
  const VertexId vertex = find_vertex(graph, node);
  const Kind& kind = graph.kind(vertex);
  require_equal(node, "type", node.type, graph.type_name(kind.type));
  require_equal(node, "basename", node.basename, kind.basename);
  require_equal(node, "id", node.id, graph.id(vertex));
  require_equal(node, "name", node.name, graph.name(vertex));
  require_same_paths(graph, vertex, node);
  const TreePosition position = tree.position_of(vertex);
  return {vertex, position, position == nowhere ? 0 : part_of(kind, node)};
}

// The edges of a set, which say by which route it has a vertex with several parents.
class Routes {
 public:
  void add_node(const JgfNode& node, VertexId vertex) { references_.add(node.reference, vertex); }
  void add_edge(const JgfEdge& edge) {
    edges_.emplace(references_.find(edge.source), references_.find(edge.target));
  }

  TreePosition choose(const Tree& tree, TreePosition first) const {
    const auto aliases = tree.aliases(first);
    const auto taken =
        std::ranges::find_if(aliases, [&](TreePosition alias) { return leads_to(tree, alias); });
    return taken == aliases.end() ? first : *taken;
  }

 private:
  bool leads_to(const Tree& tree, TreePosition position) const {
    for (; position != root_position; position = tree.parent(position))
      if (!edges_.contains({tree.vertex(tree.parent(position)), tree.vertex(position)}))
        return false;
    return true;
  }

  References references_;
  std::set<std::pair<VertexId, VertexId>> edges_;
};

}  // namespace

GivenSet read_jgf_set(const Graph& graph, const Tree& tree, Source source, JgfRoot root,
                      Hold exclusive) {
  // It may follow the graph, and the nodes that it names may have left the machine.
  const Idset free_ranks = scan_jgf(source, root, {}).free_ranks;

  std::vector<Claim> claims;
  Routes routes;
  JgfVisitor visitor;
  visitor.node = [&](const JgfNode& node) {
    if (free_ranks.contains(node.rank)) return;
    const auto [vertex, position, part] = find_node(graph, tree, node);
    routes.add_node(node, vertex);
    if (position != nowhere && node.exclusive)
      claims.push_back({position, part == 0 ? exclusive : Hold::part, part});
  };
  if (tree.class_of(root_position).multi_parent)
    visitor.edge = [&](const JgfEdge& edge) { routes.add_edge(edge); };
  scan_jgf(source, root, visitor);

  if (claims.empty())
    throw InputError(source.name,
                     "the set holds nothing: none of its vertices in the matched "
                     "subsystem is marked 'exclusive'");
  for (Claim& claim : claims) claim.place = routes.choose(tree, claim.place);
  claims = split_wholes(tree, arrange_claims(tree, std::move(claims)));
  drop_later_aliases(tree, claims);
  return {claims, claims};
}

Release read_jgf_release(const Graph& graph, const Tree& tree, Source source, JgfRoot root) {
  Release release;
  const auto add = [&](const JgfNode& node) {
    const TreePosition position = find_node(graph, tree, node).position;
    if (position == nowhere)
      throw InputError(described(node) + " lies outside the matched subsystem, so no job holds it");
    release.positions.push_back(position);
  };
  scan_jgf(source, root, {.node = add});
  return release;
}

}  // namespace canopy
