// Makes a Graph, from nothing or by growing one. Every reader goes through it, so all formats share
// one set of rules. Vertices and edges may come in any order. Errors give the cause alone, and the
// reader adds the file and line.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/graph.hpp"
#include "resource/limits.hpp"
#include "resource/shape_error.hpp"
#include "resource/subsystem_draft.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {

class GraphBuilder {
 public:
  GraphBuilder() = default;
  // `base` must have no gaps among its ids. Its vertices, types and subsystems keep their numbers,
  // and new children come last.
  explicit GraphBuilder(const Graph& base);
  // The same with some vertices left out: `new_ids` numbers the others in order, and has no_vertex
  // for those.
  GraphBuilder(const Graph& base, std::span<const VertexId> new_ids);

  // The vertices so far.
  const VertexTable& vertices() const { return vertices_; }
  std::span<const SubsystemDraft> drafts() const { return drafts_; }
  // Makes room for this many vertices in all. Throws InputError if that is past the limit.
  void reserve(std::size_t vertex_count);

  // Each of these three finds or adds. Throws InputError for an empty name, a negative size, or one
  // too many.
  TypeId type(std::string_view name);
  KindId kind(const Kind& kind);
  // The id serves this builder only: build() moves `containment` to the front.
  SubsystemId subsystem(std::string_view name);
  std::optional<SubsystemId> find_subsystem(std::string_view name) const;
  // Leaves `containment` where it is, as growing a graph does.
  void keep_subsystem_order() { keeps_subsystem_order_ = true; }

  // Vertices are numbered in the order made. Throws InputError for an id or rank below -1.
  VertexId add_vertex(KindId kind, std::int64_t id, std::int64_t rank = -1) {
    return add_vertices({kind, id, rank}, 1);
  }
  // The same for several, with ids that count up and stay within 63 bits. Returns the first.
  VertexId add_vertices(VertexFields first, std::size_t count) {
    if (first.id < -1 || first.rank < -1 || count > limits::vertices - vertices_.size())
      refuse_vertex(first.id, first.rank);
    return vertices_.add(first, count);
  }
  // The default is the vertex's own number.
  void set_uniq_id(VertexId vertex, std::int64_t uniq_id) {
    vertices_.set_uniq_id(vertex, uniq_id);
  }
  void set_id(VertexId vertex, std::int64_t id) { vertices_.set_id(vertex, id); }
  void set_rank(VertexId vertex, std::int64_t rank) { vertices_.set_rank(vertex, rank); }
  // The default is the basename and the id. Giving that name costs no memory.
  void set_name(VertexId vertex, std::string_view name) { vertices_.set_name(vertex, name); }
  void set_properties(VertexId vertex, const Properties& properties) {
    vertices_.set_properties(vertex, properties);
  }
  void set_status(VertexId vertex, Status status) { graph_.set_status(vertex, status); }
  // See Graph::shows_units.
  void hide_units() { graph_.shows_units_ = false; }

  // Throws ShapeError if the subsystem has another root.
  void set_root(SubsystemId subsystem, VertexId vertex);
  void add_edge(SubsystemId subsystem, VertexId parent, VertexId child) {
    draft(subsystem).add_edges({parent, child, 1});
  }
  // Edges to `count` vertices that were made in a row.
  void add_edges(SubsystemId subsystem, VertexId parent, VertexId first, std::uint32_t count) {
    draft(subsystem).add_edges({parent, first, count});
  }
  // Counts an edge that has been added as the child's first, whatever came before it.
  void make_first_parent(SubsystemId subsystem, VertexId parent, VertexId child) {
    draft(subsystem).first_parents.set(index_of(child), parent);
  }
  // A path as a file gives it. The default is the first parent's path, `/` and the name; the graph
  // stores only the paths that differ from that.
  void set_path(SubsystemId subsystem, VertexId vertex, std::string_view path) {
    draft(subsystem).set_path(vertex, path);
  }
  // The path as things stand, or an empty one.
  std::string path(SubsystemId subsystem, VertexId vertex) const {
    return drafts_[index_of(subsystem)].path(vertices_, vertex);
  }

  // Throws ShapeError for a cycle, a repeated edge, a vertex that no root reaches, a depth past the
  // limit or a divisible vertex with children, and InputError if there is no vertex.
  Graph build() &&;

 private:
  SubsystemDraft& draft(SubsystemId subsystem) { return drafts_[index_of(subsystem)]; }
  [[noreturn]] static void refuse_vertex(std::int64_t id, std::int64_t rank);
  void put_containment_first();

  Graph graph_;
  VertexTable vertices_;
  std::vector<SubsystemDraft> drafts_;
  bool keeps_subsystem_order_ = false;
};

}  // namespace canopy
