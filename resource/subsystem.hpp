// The edges and paths of one subsystem of a Graph. Copies of a graph share it until one changes.
#pragma once

#include <string>
#include <utility>

#include "resource/edges.hpp"
#include "resource/path_table.hpp"

namespace canopy {

struct Subsystem {
  // Throws ShapeError as Edges does.
  Subsystem(SubsystemDraft draft, const VertexTable& vertices)
      : name(draft.name),
        root(draft.root),
        edges(std::move(draft.runs), draft.edge_count, vertices),
        paths(std::move(draft), vertices) {}

  std::string name;
  VertexId root;
  Edges edges;
  PathTable paths;
};

}  // namespace canopy
