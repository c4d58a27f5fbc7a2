// The edges of one subsystem, in a Boost compressed_sparse_row_graph. Each vertex keeps its edges
// in the order made.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "resource/graph.hpp"
#include "resource/subsystem_draft.hpp"

namespace canopy {

class Edges {
 public:
  // Throws ShapeError for a cycle, a repeated edge, a depth past the limit or a divisible vertex
  // with children.
  Edges(std::vector<EdgeRun> runs, std::size_t edge_count, const VertexTable& vertices);
  ~Edges();

  std::size_t size() const;
  ChildRange children(VertexId vertex) const;
  // The vertices that have children, by rising number.
  std::span<const VertexId> parents() const { return parents_; }

 private:
  struct Store;

  std::unique_ptr<const Store> store_;
  std::vector<VertexId> parents_;
};

}  // namespace canopy
