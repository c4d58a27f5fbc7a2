// Compiles a job's constraint and partition into a NodeMask, with indexes that it builds on demand.
// After the ledger is reshaped, a new selector is needed.
#pragma once

#include <map>

#include "match/jobspec.hpp"
#include "match/request/gpu_models.hpp"
#include "match/request/node_mask.hpp"

namespace canopy {

class NodeSelector {
 public:
  NodeMask select(const Ledger& ledger, const Jobspec& jobspec);
  // How many times a constraint has been tested on all nodes.
  std::size_t full_passes() const { return full_passes_; }

  void forget_properties();
  // The same if only this vertex has new properties.
  void forget_properties_of(const Graph& graph, VertexId vertex);

 private:
  NodeMask test_nodes(const Ledger& ledger, const Jobspec& jobspec);

  std::optional<GpuModels> gpu_models_;
  // By the constraint's text and the partition.
  std::map<std::pair<std::string, std::optional<std::string>>, NodeMask> masks_;
  std::size_t full_passes_ = 0;
};

}  // namespace canopy
