// A subsystem while GraphBuilder collects it: edges and paths as they were given, not yet checked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "resource/vertex_table.hpp"

namespace canopy {

// The edges from one parent to vertices with consecutive numbers.
struct EdgeRun {
  VertexId parent, first;
  std::uint32_t count;

  std::size_t end() const { return index_of(first) + count; }
};

struct SubsystemDraft {
  struct Extent {
    std::size_t start = 0, size = 0;
  };

  std::string name;
  VertexId root = no_vertex;
  std::vector<EdgeRun> runs;  // in the order made
  std::size_t edge_count = 0;
  RunArray<VertexId> first_parents;  // by vertex; may end early
  bool may_share_children = false;
  std::string path_text;
  std::vector<Extent> given_paths;  // within path_text, by vertex; may end early

  // Throws InputError past the limit on edges.
  void add_edges(EdgeRun run);
  void set_path(VertexId vertex, std::string_view path);
  // The given path, or else the one that follows from the first parent; empty if there is neither.
  std::string path(const VertexTable& vertices, VertexId vertex) const;

  VertexId first_parent(VertexId vertex) const {
    return index_of(vertex) < first_parents.size() ? first_parents[index_of(vertex)] : no_vertex;
  }
  // Empty if none was given.
  std::string_view given_path(VertexId vertex) const {
    if (index_of(vertex) >= given_paths.size()) return {};
    const auto [start, size] = given_paths[index_of(vertex)];
    return {path_text.data() + start, size};
  }
};

}  // namespace canopy
