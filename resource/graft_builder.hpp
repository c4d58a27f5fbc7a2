// Collects vertices that are to join a machine, at a cost that does not follow the machine's size.
// They are checked by the same rules as a whole machine.
#pragma once

#include <unordered_map>

#include "resource/graph_builder.hpp"

namespace canopy {

// The ids that it takes and gives are those of the graft.
class GraftBuilder : public GraphBuilder {
 public:
  explicit GraftBuilder(const Graph& base);

  const Graph& base() const { return base_; }
  // The vertex that stands for one of the machine's, so that edges can name it.
  VertexId stand_in(VertexId old);
  bool is_stand_in(VertexId vertex) const {
    return index_of(vertex) < stands_for_.size() && stands_for_[index_of(vertex)] != no_vertex;
  }

  // Throws as GraphBuilder::build does.
  Graft build() &&;

 private:
  const Graph& base_;
  std::unordered_map<VertexId, VertexId> stand_ins_;
  std::vector<VertexId> stands_for_;   // may end early
  std::optional<SubsystemId> rooted_;  // the first subsystem that has a root
};

}  // namespace canopy
