// What an expression of features leaves open on a machine.
#pragma once

#include <functional>

#include "utils/sim/logs/sacct_features.hpp"
#include "utils/sim/slurm/node_sets.hpp"

namespace canopy::sim::slurm {

// So many of a job's nodes come from a set.
struct NodeQuota {
  NodeSet nodes;
  Amount count = 0;
};

// One way to meet an expression: "[a|b]" has two.
struct FeatureChoice {
  NodeSet nodes;                  // all of the job's nodes are among these
  std::vector<NodeQuota> quotas;  // no node counts for two
};

// There is at least one, and at most one more than limits::job_layouts.
std::vector<FeatureChoice> choices_for(
    std::span<const sacct::FeatureTerm> terms, const NodeSet& all,
    const std::function<NodeSet(const std::string& feature)>& nodes_with);

}  // namespace canopy::sim::slurm
