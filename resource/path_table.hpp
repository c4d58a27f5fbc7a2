// The paths of one subsystem. Nearly every path is the parent's path, `/` and the name, so a vertex
// stores only which parent that is. The few others, the root's among them, are anchors and are
// stored as text.
#pragma once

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
  const std::unordered_map<VertexId, std::string>& anchors() const { return anchors_; }

  // Returns false, and appends nothing, if the vertex has no path.
  bool append(const VertexTable& vertices, VertexId vertex, std::string& out) const;
  // Appends the vertices that have this path. Several threads may call it at once.
  void find(const VertexTable& vertices, const Edges& edges, std::string_view path,
            std::vector<VertexId>& found) const;

 private:
  struct HashedChild {
    std::uint32_t hash;
    VertexId child;
  };
  using NameIndex = std::vector<HashedChild>;  // by rising hash

  void find_children(const VertexTable& vertices, const Edges& edges, VertexId vertex,
                     std::string_view name, std::vector<VertexId>& found) const;
  const NameIndex& name_index(const VertexTable& vertices, const Edges& edges,
                              VertexId vertex) const;

  std::vector<VertexId> parents_;
  std::unordered_map<VertexId, std::string> anchors_;
  std::unordered_multimap<std::string_view, VertexId> anchors_by_path_;

  // A vertex with many children gets an index when a search first passes through it, so loading
  // pays nothing for searches.
  mutable std::unordered_map<VertexId, NameIndex> name_indexes_;
  mutable std::mutex name_indexes_mutex_;
};

}  // namespace canopy
