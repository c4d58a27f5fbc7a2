#include "graphs/jgf/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graphs/jgf/path_index.hpp"
#include "graphs/jgf/references.hpp"
#include "graphs/jgf/scanner.hpp"
#include "graphs/sets.hpp"
#include "resource/graft_builder.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

// Reads one file into a GraphBuilder, or into a GraftBuilder if it is to join a machine.
template <class Builder>
class JgfLoader {
 public:
  JgfLoader(Source source, JgfRoot root, Builder builder)
      : source_(source), root_(root), builder_(std::move(builder)) {
    builder_.hide_units();
  }

  auto load() && {
    scan({[this](const JgfNode& node) { add_node(node); },
          [this](const JgfEdge& edge) { add_edge(edge); }});
    by_path_ = {};
    try {
      return std::move(builder_).build();
    } catch (const ShapeError& error) {
      throw_with_line(error);
      throw InputError(source_.name, error.what());
    } catch (const InputError& error) {
      throw InputError(source_.name, error.what());
    }
  }

 private:
  static constexpr bool joins = std::is_same_v<Builder, GraftBuilder>;

  void scan(const JgfVisitor& visitor) const { scan_jgf(source_, root_, visitor); }

  void add_node(const JgfNode& node) {
    const VertexId known = same_vertex(node);
    references_.add(node.reference, known == no_vertex ? add_vertex(node) : known);
  }

  // The vertex that already has the node's rank and one of its paths, or no_vertex.
  VertexId same_vertex(const JgfNode& node) {
    for (const JgfNode::Path& path : node.paths) {
      if constexpr (joins)
        for (const VertexId old : builder_.base().find_path(path.text))
          if (builder_.base().rank(old) == node.rank) return builder_.stand_in(old);
      const VertexId earlier = by_path_.find(path.text, node.rank, [&](VertexId vertex) {
        return builder_.vertices().rank(vertex) == node.rank &&
               builder_.path(builder_.subsystem(path.subsystem), vertex) == path.text;
      });
      if (earlier != no_vertex) return earlier;
    }
    return no_vertex;
  }

  VertexId add_vertex(const JgfNode& node) {
    const VertexId vertex = builder_.add_vertex(kind_of(node), node.id, node.rank);
    builder_.set_uniq_id(vertex, node.uniq_id);
    builder_.set_name(vertex, node.name);
    builder_.set_properties(vertex, node.properties);
    builder_.set_status(vertex, node.status);
    for (const JgfNode::Path& path : node.paths) {
      const SubsystemId subsystem = builder_.subsystem(path.subsystem);
      builder_.set_path(subsystem, vertex, path.text);
      if (path.text.find('/', 1) == std::string_view::npos) builder_.set_root(subsystem, vertex);
      by_path_.insert(path.text, node.rank, vertex);
    }
    return vertex;
  }

  // Like vertices come in runs, so the kind of the last one mostly serves.
  KindId kind_of(const JgfNode& node) {
    if (const VertexTable& vertices = builder_.vertices(); vertices.size() > 0) {
      const auto last = VertexId(vertices.size() - 1);
      const Kind& kind = vertices.kind(last);
      if (kind.basename == node.basename &&
          vertices.type_names()[index_of(kind.type)] == node.type && kind.size == node.size &&
          kind.unit == node.unit && kind.divisible == node.divisible)
        return vertices.kind_id(last);
    }
    return builder_.kind({builder_.type(node.type), std::string(node.basename), node.size,
                          std::string(node.unit), node.divisible});
  }

  void add_edge(const JgfEdge& edge) {
    const VertexId parent = end_of_edge(edge.source, "source");
    const VertexId child = end_of_edge(edge.target, "target");
    if constexpr (joins)
      if (builder_.is_stand_in(parent) && builder_.is_stand_in(child)) return;
    const SubsystemId subsystem = subsystem_of(edge);
    // A recipe can give the way back any name, so the paths have to tell.
    const bool may_lead_back = !edge.relation.empty() && edge.relation != "contains";
    if (!may_lead_back || !lies_beneath(subsystem, parent, child))
      builder_.add_edge(subsystem, parent, child);
  }

  // Only paths bring in a subsystem, so that a misspelt name on an edge cannot drop the edge.
  SubsystemId subsystem_of(const JgfEdge& edge) const {
    if (const auto subsystem = builder_.find_subsystem(edge.subsystem)) return *subsystem;
    throw InputError(fmt::format("an edge is in the subsystem {}, but no node has a path in it",
                                 quote(edge.subsystem)));
  }

  bool lies_beneath(SubsystemId subsystem, VertexId vertex, VertexId other) const {
    const std::string above = builder_.path(subsystem, other);
    return !above.empty() && builder_.path(subsystem, vertex).starts_with(above + '/');
  }

  VertexId end_of_edge(std::string_view id, std::string_view end) const {
    const VertexId vertex = references_.find(id);
    if (vertex == no_vertex)
      throw InputError(
          fmt::format("the {} of an edge is {}, but no node has that id", end, quote(id)));
    return vertex;
  }

  // Reads the file again as far as the node or edge at fault, so a sound file keeps no positions.
  void throw_with_line(const ShapeError& error) const {
    const auto blame_node = [&](const JgfNode& node) {
      if (references_.find(node.reference) == error.vertex) throw InputError(error.what());
    };
    const auto blame_edge = [&](const JgfEdge& edge) {
      if (references_.find(edge.source) == error.parent &&
          references_.find(edge.target) == error.vertex)
        throw InputError(error.what());
    };
    if (error.parent != no_vertex) scan({.edge = blame_edge});
    scan({.node = blame_node});
  }

  Source source_;
  JgfRoot root_;
  Builder builder_;
  References references_;
  PathIndex by_path_;  // the file's new vertices
};

}  // namespace

Graph read_jgf(Source source, JgfRoot root) {
  return JgfLoader(source, root, GraphBuilder()).load();
}

Graft read_jgf_graft(const Graph& graph, Source source) {
  return JgfLoader(source, JgfRoot::document, GraftBuilder(graph)).load();
}

}  // namespace canopy
