#include "graphs/slurm/expander.hpp"

#include <algorithm>

#include "graphs/vertex_product.hpp"
#include "resource/graph_builder.hpp"

namespace canopy::slurm {
namespace {

// An upper bound, which is past the limit if the machine is.
std::size_t vertices_in(const NodeGroup& group) {
  std::size_t count = 1;
  for (const NodeGroup& inner : group.groups) count += vertices_in(inner);
  for (const ConfiguredNode* node : group.nodes)
    count += 2 + vertex_product(node->kind->sockets, 1 + node->kind->cores_per_socket) +
             node->gres.gpu_count() + node->gres.stated.size();
  return count;
}

bool is_other_resource(const Gres& gres) {
  return gres.count > 0 && gres.name != "gpu" && !gres.is_part_of_gpu();
}

// The type of a generic resource's vertices, which must not pass for another part of the machine.
std::string type_of(const Gres& gres) {
  constexpr std::string_view taken[] = {"cluster", "switch", "block",  "ring", "node",
                                        "socket",  "core",   "memory", "slot"};
  return std::ranges::count(taken, gres.name) > 0 ? "gres_" + gres.name : gres.name;
}

Properties labelled(std::string_view label) {
  return label.empty() ? Properties() : Properties{{std::string(label), ""}};
}

// Makes the vertices in tree order, and numbers them as a YAML machine does.
class Expander {
 public:
  Expander(bool confines_jobs, std::vector<SlurmPartition> partitions)
      : confines_jobs_(confines_jobs), partitions_(std::move(partitions)) {}

  SlurmSite make_site(const NodeGroup& cluster, SlurmAllocation allocation) && {
    builder_.reserve(vertices_in(cluster));
    const VertexId root = builder_.add_vertex(plain_kind(cluster.type), 0);
    builder_.set_root(subsystem_, root);
    fill(root, cluster);
    return {std::move(builder_).build(), allocation, std::move(partitions_), std::move(nodes_)};
  }

 private:
  KindId plain_kind(std::string_view type) {
    return builder_.kind({builder_.type(type), std::string(type)});
  }

  KindId pool_kind(const std::string& type, Amount size, const std::string& unit = "") {
    return builder_.kind({builder_.type(type), type, size, unit, true});
  }

  VertexId add(VertexId parent, KindId kind, std::size_t id, std::int64_t rank) {
    const VertexId vertex = builder_.add_vertex(kind, std::int64_t(id), rank);
    builder_.add_edge(subsystem_, parent, vertex);
    return vertex;
  }

  void fill(VertexId vertex, const NodeGroup& group) {
    for (const NodeGroup& inner : group.groups) {
      const VertexId child = add(vertex, plain_kind(inner.type), group_count_++, -1);
      builder_.set_name(child, inner.name);
      if (confines_jobs_ && inner.is_island)
        builder_.set_properties(child, {{"island", "isolated"}});
      fill(child, inner);
    }
    for (const ConfiguredNode* node : group.nodes) add_node(vertex, *node);
  }

  void add_node(VertexId parent, const ConfiguredNode& node) {
    const std::int64_t rank = std::ssize(nodes_);
    const VertexId vertex = add(parent, plain_kind("node"), rank, rank);
    const std::vector<Gpu> gpus = node.gres.gpus();
    builder_.set_name(vertex, node.name);
    builder_.set_properties(vertex, properties_of(node, gpus));
    if (node.is_down) builder_.set_status(vertex, Status::down);
    for (const std::size_t each : node.partitions) partitions_[each].nodes.push_back(vertex);
    nodes_.push_back({vertex, std::int64_t(node.kind->cpus_per_core)});
    nodes_.back().features.assign(node.kind->features.begin(), node.kind->features.end());

    add_sockets(vertex, *node.kind, rank);
    add_gpus(nodes_.back(), gpus, rank);
    if (const Amount size = node.kind->mebibytes; size > 0)
      add(vertex, pool_kind("memory", size, "MiB"), 0, rank);
    add_other_resources(vertex, node, rank);
  }

  Properties properties_of(const ConfiguredNode& node, const std::vector<Gpu>& gpus) const {
    Properties properties;
    const auto label = [&](std::string_view name) {
      if (!name.empty() && !properties.contains(name)) properties.emplace(name, "");
    };
    std::ranges::for_each(node.kind->features, label);
    std::ranges::for_each(gpus, label, &Gpu::model);
    // The longer spelling tells a partition from a feature of the same name.
    for (const std::size_t each : node.partitions) {
      label(partitions_[each].name);
      label("partition=" + partitions_[each].name);
    }
    if (node.partitions.empty() && !partitions_.empty()) label("partition");
    for (const Gres& gres : node.gres.stated) {
      if (!is_other_resource(gres)) continue;
      label(gres.type);
      if (!gres.is_consumable) label(gres.name);
    }
    return properties;
  }

  void add_sockets(VertexId node, const NodeKind& kind, std::int64_t rank) {
    const KindId socket_kind = plain_kind("socket"), core_kind = plain_kind("core");
    for (std::size_t id = 0, core = 0; id < kind.sockets; ++id) {
      const VertexId socket = add(node, socket_kind, id, rank);
      for (; core < (id + 1) * kind.cores_per_socket; ++core)
        if (kind.is_for_jobs(core)) add(socket, core_kind, core, rank);
    }
  }

  // They hang from the node, since Slurm pairs a GPU with cores of any socket.
  void add_gpus(SlurmNode& node, const std::vector<Gpu>& gpus, std::int64_t rank) {
    for (std::size_t id = 0; const Gpu& gpu : gpus) {
      const KindId kind = gpu.shards > 0 || gpu.mps > 0 ? pool_kind("gpu", 1) : plain_kind("gpu");
      builder_.set_properties(add(node.vertex, kind, id++, rank), labelled(gpu.model));
      node.shards_per_gpu = std::max(node.shards_per_gpu, gpu.shards);
      node.mps_per_gpu = std::max(node.mps_per_gpu, gpu.mps);
    }
  }

  void add_other_resources(VertexId vertex, const ConfiguredNode& node, std::int64_t rank) {
    std::map<std::string_view, std::size_t> ids;
    for (const Gres& gres : node.gres.stated)
      if (is_other_resource(gres) && gres.is_consumable)
        builder_.set_properties(
            add(vertex, pool_kind(type_of(gres), gres.count), ids[gres.name]++, rank),
            labelled(gres.type));
  }

  bool confines_jobs_;
  std::vector<SlurmPartition> partitions_;
  std::vector<SlurmNode> nodes_;
  GraphBuilder builder_;
  SubsystemId subsystem_ = builder_.subsystem(containment);
  std::size_t group_count_ = 0;
};

}  // namespace

SlurmSite expand(const NodeGroup& cluster, bool confines_jobs, SlurmAllocation allocation,
                 std::vector<SlurmPartition> partitions) {
  return Expander(confines_jobs, std::move(partitions)).make_site(cluster, allocation);
}

}  // namespace canopy::slurm
