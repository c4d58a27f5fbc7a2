#include "utils/sim/slurm/replay_site.hpp"

#include <numeric>

#include "resource/error.hpp"
#include "resource/graph_builder.hpp"

namespace canopy::sim::slurm {
namespace {

bool asks_for(const JobLog& log, const std::string& gres) {
  return std::ranges::any_of(log.demands, [&](const Demand& demand) {
    return std::ranges::any_of(demand.components,
                               [&](const auto& each) { return each.others.contains(gres); });
  });
}

void renumber(SlurmSite& site, std::span<const VertexId> new_ids) {
  for (SlurmNode& node : site.nodes) node.vertex = new_ids[index_of(node.vertex)];
  std::erase_if(site.nodes, [](const SlurmNode& node) { return node.vertex == no_vertex; });
  for (SlurmPartition& partition : site.partitions) {
    for (VertexId& node : partition.nodes) node = new_ids[index_of(node)];
    std::erase(partition.nodes, no_vertex);
  }
}

void drop_nodes_without_partition(SlurmSite& site) {
  std::vector<bool> takes_jobs(site.graph.vertex_count(), site.partitions.empty());
  for (const SlurmPartition& partition : site.partitions)
    for (const VertexId node : partition.nodes)
      if (partition.is_up) takes_jobs[index_of(node)] = true;
  std::vector<VertexId> idle;
  for (const SlurmNode& node : site.nodes)
    if (!takes_jobs[index_of(node.vertex)]) idle.push_back(node.vertex);
  if (idle.empty()) return;
  if (idle.size() == site.nodes.size())
    throw InputError("no node is in a partition that is up, so no job could run");
  ShrunkGraph shrunk = without_subtrees(site.graph, SubsystemId{0}, idle);
  site.graph = std::move(shrunk.graph);
  renumber(site, shrunk.new_ids);
}

// Copies the graph, with cores and GPUs as site_for_replay describes them.
class Recounter {
 public:
  Recounter(const SlurmSite& site, bool with_shards, bool with_mps)
      : old_(site.graph),
        unit_(cpus_per_unit(site)),
        with_shards_(with_shards),
        with_mps_(with_mps),
        new_ids_(old_.vertex_count(), no_vertex) {
    for (const SlurmNode& node : site.nodes) nodes_.emplace(node.vertex, &node);
  }

  void apply_to(SlurmSite& site) && {
    builder_.set_root(subsystem_, copy(old_.root(SubsystemId{0}), nullptr));
    site.graph = std::move(builder_).build();
    renumber(site, new_ids_);
  }

 private:
  VertexId copy(VertexId old, const SlurmNode* node) {
    if (const auto found = nodes_.find(old); found != nodes_.end()) node = found->second;
    Kind kind = old_.kind(old);
    const std::string_view type = old_.type_name(kind.type);
    const bool gets_parts = node && type == "gpu" && kind.divisible;
    kind.type = builder_.type(type);
    if (node && type == "core") kind.size = node->cpus_per_core / unit_;
    if (gets_parts) kind.divisible = false;

    const VertexId vertex = builder_.add_vertex(builder_.kind(kind), old_.id(old), old_.rank(old));
    new_ids_[index_of(old)] = vertex;
    builder_.set_name(vertex, old_.name(old));
    if (!old_.properties(old).empty()) builder_.set_properties(vertex, old_.properties(old));
    builder_.set_status(vertex, old_.status(old));
    if (gets_parts && with_shards_) add_parts(vertex, "shard", node->shards_per_gpu);
    if (gets_parts && with_mps_) add_parts(vertex, "mps", node->mps_per_gpu);
    for (const VertexId child : old_.children(SubsystemId{0}, old))
      builder_.add_edge(subsystem_, vertex, copy(child, node));
    return vertex;
  }

  void add_parts(VertexId gpu, const std::string& type, Amount count) {
    if (count == 0) return;
    const KindId kind = builder_.kind({builder_.type(type), type, count, "", true});
    builder_.add_edge(subsystem_, gpu, builder_.add_vertex(kind, 0, builder_.vertices().rank(gpu)));
  }

  const Graph& old_;
  Amount unit_;
  bool with_shards_, with_mps_;
  std::vector<VertexId> new_ids_;
  std::unordered_map<VertexId, const SlurmNode*> nodes_;
  GraphBuilder builder_;
  SubsystemId subsystem_ = builder_.subsystem(containment);
};

}  // namespace

Amount cpus_per_unit(const SlurmSite& site) {
  Amount unit = 0;
  for (const SlurmNode& node : site.nodes) unit = std::gcd(unit, node.cpus_per_core);
  return unit;
}

SlurmSite site_for_replay(SlurmSite site, const JobLog& log) {
  drop_nodes_without_partition(site);
  if (log.demands.empty() || log.demands.front().components.empty()) return site;
  const bool with_shards = asks_for(log, "shard"), with_mps = asks_for(log, "mps");
  const bool threads_differ =
      std::ranges::max(site.nodes, {}, &SlurmNode::cpus_per_core).cpus_per_core >
      cpus_per_unit(site);
  if (with_shards || with_mps || threads_differ)
    Recounter(site, with_shards, with_mps).apply_to(site);
  return site;
}

}  // namespace canopy::sim::slurm
