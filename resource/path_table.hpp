// The paths of one subsystem. Nearly every path is the parent's path, `/` and the name, so a vertex
// stores only which parent that is. The few others, the root's among them, are anchors and are
// stored as text.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "resource/edges.hpp"

namespace canopy {

class PathTable {
 public:
  // The draft's edges must be free of cycles.
  PathTable(SubsystemDraft&& draft, const VertexTable& vertices);

  // The vertex whose path this one's continues, or no_vertex.
  VertexId parent(VertexId vertex) const { return parents_[index_of(vertex)]; }
  bool has(VertexId vertex) const {
    return parent(vertex) != no_vertex || anchors_.contains(vertex);
  }
  const std::unordered_map<VertexId, std::string>& anchors() const { return anchors_; }

  // Returns false, and appends nothing, if the vertex has no path.
  bool append(const VertexTable& vertices, VertexId vertex, std::string& out) const;
  // Appends the vertices that have this path. Several threads may call it at once.
  void find(const VertexTable& vertices, const Edges& edges, std::string_view path,
            std::vector<VertexId>& found) const;

  // New vertices have no path until they are given a parent or a text.
  void grow(std::size_t vertex_count) { parents_.grow_to(vertex_count, no_vertex); }
  void set_parent(const VertexTable& vertices, VertexId vertex, VertexId parent);
  void set_anchor(VertexId vertex, const std::string& path);
  void remove(VertexId vertex);

 private:
  struct HashedChild {
    std::uint32_t hash;
    VertexId child;
  };
  using NameIndex = std::vector<HashedChild>;  // by rising hash
  // A vertex with many children gets an index when a search first passes through it, so loading
  // pays nothing for searches. A copy of the table starts without any.
  struct NameIndexes {
    NameIndexes() = default;
    NameIndexes(const NameIndexes& /*other*/) {}

    std::unordered_map<VertexId, NameIndex> by_parent;
    std::mutex mutex;
  };

  void find_children(const VertexTable& vertices, const Edges& edges, VertexId vertex,
                     std::string_view name, std::vector<VertexId>& found) const;
  const NameIndex& name_index(const VertexTable& vertices, const Edges& edges,
                              VertexId vertex) const;

  RunArray<VertexId> parents_;
  std::unordered_map<VertexId, std::string> anchors_;
  std::multimap<std::string, VertexId, std::less<>> anchors_by_path_;
  mutable NameIndexes name_indexes_;
};

}  // namespace canopy
