#include "graphs/slurm/site.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "graphs/slurm/expander.hpp"
#include "graphs/slurm/files.hpp"
#include "graphs/slurm/partitions.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace slurm {
namespace {

class SiteReader {
 public:
  explicit SiteReader(Source source) : name_(source.name), files_(source) {}

  SlurmSite read() && {
    nodes_.read_slurm_conf(files_.main(), NodeKindReader(options_.allocates_sockets));
    if (nodes_.empty())
      read_topology_alone();
    else
      read_files_beside();
    const Network network(topologies_.front(), nodes_, lists_);
    Partitions partitions = read_partitions(files_.main(), options_, network, nodes_);
    check_node_topologies();
    check_partition_topologies(partitions.topologies, network);

    std::vector<SlurmPolicy> policies;
    for (const ConfigLine& line : files_.main())
      if (!line.head().is("PartitionName")) line.append_policies(policies);

    try {
      SlurmSite site = expand(network.cluster(), confines_jobs(), options_.allocation,
                              std::move(partitions.all));
      site.policies = std::move(policies);
      return site;
    } catch (const InputError& error) {
      throw InputError(name_, error.what());
    }
  }

 private:
  void read_topology_alone() {
    topologies_ = {read_topology_conf(files_.main())};
    is_topology_in_use_ = true;
    for (const GroupDefinition& group : topologies_.front().groups)
      if (group.nodes) nodes_.add_plain(*group.nodes);
    if (nodes_.empty())
      throw InputError(name_,
                       "it defines no node: expected NodeName, SwitchName or BlockName lines");
  }

  // topology.yaml takes the place of topology.conf, and of TopologyPlugin too.
  void read_files_beside() {
    nodes_.read_gres_conf(files_.beside("gres.conf"));
    is_topology_in_use_ = options_.topology_plugin == "tree" || options_.topology_plugin == "ring";
    if (std::ranges::any_of(files_.main(), defines_group)) {
      topologies_ = {read_topology_conf(files_.main())};
    } else if (const auto yaml = files_.open_beside("topology.yaml")) {
      topologies_ = read_topology_yaml(yaml_.emplace(read_yaml(*yaml)).root(), yaml->name);
      is_topology_in_use_ = true;
    } else {
      topologies_ = {read_topology_conf(files_.beside("topology.conf"))};
    }
  }

  bool confines_jobs() const { return is_topology_in_use_ && !options_.is_topology_optional; }

  const NetworkLayout& topology_named(std::string_view name, const Setting& cause) const {
    try {
      return row_named(topologies_, name, "topology");
    } catch (const InputError& error) {
      cause.fail(error.what());
    }
  }

  void check_node_topologies() {
    for (const ConfiguredNode& node : nodes_.all()) {
      const auto& key = node.kind->topology;
      if (!key || key->value.empty()) continue;
      for_each_piece(key->value, ',', [&](std::string_view piece) {
        const auto [name, unit] = cut_at(piece, ':');
        if (!unit) key->fail(fmt::format("expected TOPOLOGY:UNIT, got {}", quote(piece)));
        lists_.spend(topologies_.size(), *key);
        topology_named(name, *key);
      });
    }
  }

  // The machine has the shape of the default topology. Another one changes where a partition's jobs
  // may run only if one of the two has islands.
  void check_partition_topologies(const std::vector<Setting>& keys, const Network& network) {
    std::set<std::string_view> checked{topologies_.front().name};
    for (const Setting& key : keys) {
      if (!checked.insert(key.value).second) continue;
      const NetworkLayout& other = topology_named(key.value, key);
      lists_.spend(nodes_.all().size(), key);
      if (confines_jobs() && (network.has_islands() || splits_nodes(other)))
        key.fail(
            fmt::format("a machine has one network, but {} and the default {} part the nodes "
                        "into different islands",
                        quote(other.name), quote(topologies_.front().name)));
    }
  }

  // A partition's topology need not hold the nodes of the other partitions.
  bool splits_nodes(const NetworkLayout& topology) {
    const Network network(topology, nodes_, lists_);
    return network.has_islands() && network.cluster().groups.size() > 1;
  }

  std::string_view name_;
  Files files_;
  SiteOptions options_ = read_site_options(files_.main());
  NameLists lists_;
  Nodes nodes_{lists_};
  std::optional<Document> yaml_;
  std::vector<NetworkLayout> topologies_;  // the default first
  bool is_topology_in_use_ = false;        // by Slurm, which otherwise takes the network as flat
};

}  // namespace
}  // namespace slurm

SlurmSite read_slurm_site(Source source) { return slurm::SiteReader(source).read(); }

}  // namespace canopy
