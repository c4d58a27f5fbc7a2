// The numbers by which results and models know the nodes: their rank in tree order or, for elastic
// blocks, their id.
#pragma once

#include "match/schedule/cluster.hpp"
#include "utils/sim/simulate.hpp"

namespace canopy::sim {

class NodeNumbers {
 public:
  NodeNumbers(const Cluster& cluster, bool by_id);

  // By number. It is empty for elastic blocks, which come and go.
  std::span<const TreePosition> nodes() const { return nodes_; }
  std::uint32_t number_of(TreePosition node) const;

  // Appends the nodes of a booked job. With slots, it counts their ranks as the job's instances.
  void append_shares(JobId job, std::span<const SlotContents> slots,
                     std::vector<NodeRun>& shares) const;

 private:
  const Cluster& cluster_;
  bool by_id_;
  std::vector<TreePosition> nodes_;
};

// What a booked job has of a type, in whole ones.
double holding(const Cluster& cluster, JobId job, TypeId type);

}  // namespace canopy::sim
