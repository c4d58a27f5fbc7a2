// The GPUs that are free, but of no use to a job drawn from the GPU jobs of the log: their node has
// too few cores or GPUs or too little memory left for it, or they are too full for it.
#pragma once

#include "match/policies/gpu_room.hpp"
#include "utils/sim/node_numbers.hpp"
#include "utils/sim/requests.hpp"

namespace canopy::sim {

class StrandedGpus {
 public:
  StrandedGpus(const Cluster& cluster, const NodeNumbers& numbers, const Requests& requests,
               const JobLog& log);

  // Whether any job takes GPUs.
  bool counts() const { return !shapes_.empty(); }
  void note_changed(NodeRun nodes);
  // It reads only the nodes that have changed.
  double now();

 private:
  Amount stranded_in(TreePosition node) const;

  const Ledger& ledger_;
  const NodeNumbers& numbers_;
  std::vector<std::pair<Amount, GpuShape>> shapes_;  // the commonest, with their numbers of jobs
  Amount jobs_ = 0;                                  // of those shapes
  // In thousandths of a GPU, summed over those jobs.
  std::vector<Amount> by_node_;
  Key sum_ = 0;
  std::vector<NodeRun> changed_;
};

}  // namespace canopy::sim
