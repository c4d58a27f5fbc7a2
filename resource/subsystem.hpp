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
        may_share_children(draft.may_share_children),
        edges(std::move(draft.runs), draft.edge_count, vertices),
        paths(std::move(draft), vertices) {}

  std::string name;
  VertexId root;
  bool may_share_children;
  Edges edges;
  PathTable paths;
};

}  // namespace canopy
