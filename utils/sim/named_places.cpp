#include "utils/sim/named_places.hpp"

#include <fmt/core.h>

#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/quote.hpp"

namespace canopy::sim {

NamedPlaces::NamedPlaces(const Graph& graph, SubsystemId subsystem) {
  add(graph, subsystem, graph.root(subsystem));
}

// Returns whether the vertex is a node or lies above one.
bool NamedPlaces::add(const Graph& graph, SubsystemId subsystem, VertexId vertex) {
  const std::string path = graph.path(subsystem, vertex).value_or("");
  if (paths_.contains(path)) return true;
  bool counts = graph.type(vertex) == graph.node_type();
  if (!counts)
    for (const VertexId child : graph.children(subsystem, vertex))
      counts |= add(graph, subsystem, child);
  if (counts) paths_.insert({{std::string(graph.name(vertex)), path}, {path, path}});
  return counts;
}

std::vector<std::string> NamedPlaces::paths_of(std::string_view names) const {
  std::vector<std::string> paths;
  const auto append = [&](std::string_view name) {
    const auto [first, end] = paths_.equal_range(name);
    if (first == end) throw InputError("the machine has no node, rack or switch " + quote(name));
    if (std::next(first) != end)
      throw InputError(fmt::format("several are named {}; give a path, such as {}", quote(name),
                                   quote(first->second)));
    paths.push_back(first->second);
  };
  paths_.contains(names) || names.starts_with('/') ? append(names)
                                                   : Hostlist(names).for_each(append);
  if (paths.empty()) throw InputError("no node is named");
  return paths;
}

}  // namespace canopy::sim
