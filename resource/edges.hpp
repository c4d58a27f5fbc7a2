// The edges of one subsystem, in a Boost compressed_sparse_row_graph. Each vertex keeps its edges
// in the order made. That graph cannot change, so the vertices whose children have changed since it
// was built have their lists beside it.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "resource/graph.hpp"
#include "resource/subsystem_draft.hpp"

namespace canopy {

class Edges {
 public:
  // Throws ShapeError for a cycle, a repeated edge, a depth past the limit or a divisible vertex
  // with children.
  Edges(std::vector<EdgeRun> runs, std::size_t edge_count, const VertexTable& vertices);

  std::size_t size() const { return size_; }
  ChildRange children(VertexId vertex) const;
  // The vertices that have or once had children, by rising number.
  std::span<const VertexId> parents() const { return parents_; }

  // These check nothing.
  void add(VertexId parent, VertexId child);
  void remove(VertexId parent, VertexId child);
  void remove_all_from(VertexId parent);

 private:
  struct Store;

  std::vector<std::uint32_t>& list_to_change(VertexId parent);

  std::shared_ptr<const Store> store_;
  std::unordered_map<VertexId, std::vector<std::uint32_t>> changed_;
  std::vector<VertexId> parents_;
  std::size_t size_;
};

}  // namespace canopy
