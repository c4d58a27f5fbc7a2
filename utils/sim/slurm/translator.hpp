// From what a job of a sacct log asks for to jobspecs that mean on a machine what it means to
// Slurm.
#pragma once

#include "match/schedule/cluster.hpp"
#include "utils/sim/slurm/feature_choices.hpp"
#include "utils/sim/slurm/node_sets.hpp"

namespace canopy::sim::slurm {

// The texts follow "3 jobs".
struct Translation {
  std::vector<JobLayout> layouts;
  std::string refusal;  // why there is no layout
  std::vector<std::string> approximations;
};

class Translator {
 public:
  Translator(const Machine& machine, const Ledger& ledger, const JobLog& log,
             const Options& options);

  Translation translate(std::span<const SlurmComponent> components);

 private:
  using Partition = NodeSets::Partition;
  // A number of nodes, or 0 for any, with totals over them by type.
  struct Need {
    Amount nodes = 0;
    std::vector<std::pair<std::string, Amount>> totals;  // cores first
    Amount least_memory = 0;  // that its nodes must have together, though it uses none up
    bool takes_nodes = false, takes_sockets = false;
    Constraint models;
  };

  Translation on_a_pool(std::span<const SlurmComponent> components);
  std::vector<JobLayout> layouts_of(const SlurmComponent& component);
  std::vector<Partition> partitions_of(const SlurmComponent& component);
  std::vector<FeatureChoice> feature_choices(const SlurmComponent& component, std::string& missing);
  Constraint models_of(const SlurmComponent& component);
  Need need_of(const SlurmComponent& component, const Partition& partition);
  void add_layouts(Need need, FeatureChoice choice, std::vector<JobLayout>& layouts);
  void add_counted_layouts(const Need& need, FeatureChoice choice, std::vector<JobLayout>& layouts);
  void add_plain_layouts(const Need& need, const NodeSet& nodes, std::vector<JobLayout>& layouts);
  NodeSet large_enough(const Need& need, NodeSet nodes) const;
  JobPart part_for(const Need& need, const NodeSet& nodes);
  JobPart part_of(JobspecEntry entry, const NodeSet& nodes, const Constraint& models);
  void approximate(const std::string& what);
  void refuse(std::string why);

  const Machine& machine_;
  const Ledger& ledger_;
  const std::string &file_, &model_rule_;
  NodeSets sets_;
  Amount cpus_per_unit_;
  Translation job_;
};

}  // namespace canopy::sim::slurm
