// A fault in the shape of a machine, with the vertex by which a reader can find the line.
#pragma once

#include <string>

#include "resource/error.hpp"
#include "resource/graph.hpp"

namespace canopy {

class ShapeError : public InputError {
 public:
  ShapeError(const std::string& cause, VertexId vertex, VertexId parent = no_vertex)
      : InputError(cause), vertex(vertex), parent(parent) {}

  VertexId vertex;
  VertexId parent;  // set if the fault is the edge from here to `vertex`
};

}  // namespace canopy
