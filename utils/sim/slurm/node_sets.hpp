// The nodes of a machine by partition, by feature and by island. A site may use one name for a
// partition and a feature, which the properties in the graph would not tell apart.
#pragma once

#include <boost/dynamic_bitset.hpp>
#include <map>

#include "match/jobspec.hpp"
#include "resource/ledger.hpp"
#include "utils/sim/machine.hpp"

namespace canopy::sim::slurm {

// One bit for each node, in tree order.
using NodeSet = boost::dynamic_bitset<>;

class NodeSets {
 public:
  struct Partition {
    NodeSet nodes;
    SlurmAllocation allocation;
    bool is_up = true;
  };

  // On a machine that is not a Slurm site, partitions and features are properties of nodes.
  NodeSets(const Machine& machine, const Ledger& ledger);

  const NodeSet& all() const { return all_; }
  // Whether a partition that is not found is known not to exist.
  bool lists_partitions() const { return site_ && !site_->partitions.empty(); }
  std::optional<Partition> partition(const std::string& name);
  // Those that are up, the default first; or else the whole machine.
  const std::vector<Partition>& open_partitions() const { return open_partitions_; }
  const NodeSet& with_feature(const std::string& name);
  // No job spans two of these.
  const std::vector<NodeSet>& islands() const { return islands_; }
  // How the machine spells a GPU model, which sacct prints in lower case. Empty if it has none
  // such.
  std::string spelling_of(std::string_view model) const;

  // What each node of the set has of a type, in the unit of its vertices.
  template <class Visit>
  void for_each_total(const NodeSet& nodes, std::string_view name, Visit visit) const {
    const TypeId type = graph_.type_or_none(name);
    for (auto i = nodes.find_first(); i != NodeSet::npos; i = nodes.find_next(i))
      visit(i, type == no_type ? 0 : tree_.class_of(positions_[i]).total(type) / tree_.scale(type));
  }
  // Of a set that is not empty.
  std::pair<Amount, Amount> least_and_most(const NodeSet& nodes, std::string_view type) const;
  NodeSet with_at_least(NodeSet nodes, std::string_view type, Amount amount) const;
  // The set cut up by the cores in one socket.
  std::map<Amount, NodeSet> by_socket_size(const NodeSet& nodes) const;

  Constraint constraint_for(const NodeSet& nodes);

 private:
  void read_site();
  template <class Test>
  NodeSet where(Test passes) const;

  const Graph& graph_;
  const Tree& tree_;
  const SlurmSite* site_;
  std::vector<TreePosition> positions_;
  NodeSet all_;
  std::map<std::string, Partition> partitions_;
  std::vector<Partition> open_partitions_;
  std::map<std::string, NodeSet> features_;
  std::vector<NodeSet> islands_;
  std::set<std::string, std::less<>> labels_;  // the keys of the properties of nodes and GPUs
  std::map<NodeSet, Constraint> constraints_;
};

}  // namespace canopy::sim::slurm
