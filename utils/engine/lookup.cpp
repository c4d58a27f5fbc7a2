#include "utils/lookup.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "graphs/rv1/ranks.hpp"
#include "match/policies/nodes.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/quote.hpp"
#include "resource/tree_index.hpp"

namespace canopy {
namespace {

std::optional<VertexId> vertex_of_name(const Ledger& ledger, std::string_view name) {
  const Tree& tree = ledger.tree();
  std::vector<TreePosition> found = tree.index().named(ledger.graph(), tree, name);
  std::erase_if(found,
                [&](TreePosition each) { return tree.position_of(tree.vertex(each)) != each; });
  const auto is_node = [&](TreePosition each) { return tree.class_of(each).is_node; };
  if (std::ranges::any_of(found, is_node)) std::erase_if(found, std::not_fn(is_node));
  if (found.empty()) return std::nullopt;
  const VertexId first = tree.vertex(std::ranges::min(found));
  if (found.size() == 1) return first;
  throw InputError(fmt::format("{} vertices are named {}; give a path, such as {}", found.size(),
                               quote(name),
                               quote(ledger.graph().path(tree.subsystem(), first).value_or(""))));
}

}  // namespace

std::vector<VertexId> vertices_at(const Graph& graph, std::string_view path) {
  std::vector<VertexId> vertices = graph.find_path(path);
  // Tab leaves a slash after a vertex that has children.
  if (vertices.empty() && path.ends_with('/'))
    vertices = graph.find_path(path.substr(0, path.size() - 1));
  if (vertices.empty()) throw NoSuchVertex("no vertex has the path " + quote(path), path);
  return vertices;
}

std::vector<VertexId> vertices_named(const Ledger& ledger, std::string_view text) {
  if (text.empty() || text.find('/') != std::string_view::npos)
    return vertices_at(ledger.graph(), text);
  if (const auto vertex = vertex_of_name(ledger, text)) return {*vertex};
  std::vector<VertexId> vertices;
  std::unordered_set<VertexId> seen;
  Hostlist(text).for_each([&](std::string_view name) {
    const auto vertex = vertex_of_name(ledger, name);
    if (!vertex) throw NoSuchVertex("no vertex has the name " + quote(name), name);
    if (seen.insert(*vertex).second) vertices.push_back(*vertex);
  });
  return vertices.empty() ? vertices_at(ledger.graph(), text) : vertices;
}

std::vector<TreePosition> positions_named(const Ledger& ledger,
                                          std::optional<std::string_view> text) {
  if (!text) return {root_position};
  std::vector<TreePosition> tops = ledger.tree().topmost(vertices_named(ledger, *text));
  if (tops.empty())
    throw InputError(fmt::format("{} lies outside {}, the subsystem that -S chose", quote(*text),
                                 quote(ledger.graph().subsystem_name(ledger.tree().subsystem()))));
  return tops;
}

MaintenanceWindow maintenance_of(const Ledger& ledger, std::string_view text, Time start,
                                 Duration duration) {
  MaintenanceWindow window{{start, start + std::min(duration, horizon - start)}};
  if (duration > Duration{0} && window.when.end <= ledger.now())
    throw InputError("that window of maintenance has already ended");
  const Tree& tree = ledger.tree();
  for (const TreePosition top : positions_named(ledger, text)) {
    const std::string path = ledger.graph().path(tree.subsystem(), tree.vertex(top)).value_or("");
    if (tree.type(top) != ledger.graph().node_type() && !tree.class_of(top).has_nodes)
      throw InputError(quote(path) + " is no node, and has none beneath it");
    window.paths.push_back(path);
  }
  return window;
}

// A path belongs to the dominant subsystem if it does to several, and so does a name.
TopologyChange removal_of(const Ledger& ledger, std::string_view text) {
  const Graph& graph = ledger.graph();
  TopologyChange change{.leaving = vertices_named(ledger, text)};
  const auto has_the_path = [&](SubsystemId subsystem) {
    const auto path = graph.path(subsystem, change.leaving.front());
    return path && (*path == text || *path + '/' == text);
  };
  if (has_the_path(ledger.tree().subsystem())) return change;
  for (std::uint32_t i = 0; i < graph.subsystem_count() && !change.subsystem; ++i)
    if (has_the_path(SubsystemId{i})) change.subsystem = SubsystemId{i};
  return change;
}

std::vector<std::string> node_names_of(const Ledger& ledger, JobId job) {
  std::vector<std::string> names;
  if (const Booking* booking = ledger.find(job))
    for (const TreePosition node : nodes_of(ledger, booking->plan))
      names.push_back(ledger.graph().name(ledger.tree().vertex(node)));
  return names;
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
