// Binds a constraint to each GPU, where a node's own properties do not tell which model a job gets.
#pragma once

#include <vector>

#include "match/jobspec.hpp"
#include "resource/ledger.hpp"

namespace canopy {

class GpuModels {
 public:
  // It holds until the ledger is reshaped or a property changes.
  explicit GpuModels(const Ledger& ledger);

  // Whether a new property of the vertex could change it.
  bool depends_on(const Graph& graph, VertexId vertex) const {
    return gpus_have_properties_ || graph.type(vertex) == graph.gpu_type();
  }

  // Adds to `admitted`, which is sorted, the nodes that pass by the properties of their GPUs.
  // Returns the GPUs that fail where others of their node pass.
  std::vector<TreePosition> bind(const Graph& graph, const Constraint& constraint,
                                 std::vector<VertexId>& admitted) const;

 private:
  // The GPUs of one node that have the same properties.
  struct Model {
    Properties properties;  // the node's and theirs, less those of the node's other models
    std::vector<TreePosition> gpus;
  };
  struct Node {
    VertexId vertex;
    Properties properties;  // its own and those of all its GPUs
    std::vector<Model> models;
  };

  void add_node(const Ledger& ledger, TreePosition node, std::span<const TreePosition> gpus);

  bool gpus_have_properties_ = false;
  std::vector<Node> nodes_;  // those whose GPUs differ, or have a property that the node lacks
};

}  // namespace canopy
