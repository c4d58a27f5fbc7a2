#include "graphs/slurm/partitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {
namespace {

// clang-format off
enum PartitionField {
  node_list, is_default, partition_state, over_subscribe, exclusive, select_override, own_topology
};
constexpr Key partition_keys[] = {
  {"Nodes"}, {"Default"}, {"State"}, {"OverSubscribe", "Shared"}, {"Exclusive"},
  {"SelectTypeParameters"}, {"Topology"}
};
// clang-format on

// Whether the setting is given and is one of `yes`. Throws unless it is that or one of `no`.
bool is_one_of(const std::optional<Setting>& setting, std::vector<std::string_view> yes,
               std::initializer_list<std::string_view> no) {
  if (!setting) return false;
  const std::string word = lower_case(cut_at(setting->value, ':').before);  // as in FORCE:4
  if (std::ranges::count(yes, word) > 0) return true;
  if (std::ranges::count(no, word) > 0) return false;
  yes.insert(yes.end(), no);
  setting->fail(unknown_name("value", setting->value, yes));
}

SlurmPartition partition_of(const ConfigLine& line, const Settings& given,
                            const SiteOptions& options) {
  SlurmPartition partition{.name = std::string(line.head().value),
                           .allocation = options.allocation};
  partition.is_default =
      is_one_of(given[is_default], {"yes", "true", "up", "1"}, {"no", "false", "down", "0"});
  partition.is_up = !is_one_of(given[partition_state], {"down", "drain", "inactive"}, {"up"});
  if (given[select_override] && options.lets_partitions_select)
    partition.allocation = with_parameters(partition.allocation, *given[select_override]);
  if (is_one_of(given[over_subscribe], {"exclusive"}, {"no", "yes", "force"}) ||
      is_one_of(given[exclusive], {"node", "topo"}, {"no", "user"}))
    partition.allocation.unit = SlurmAllocation::Unit::node;
  return partition;
}

// Reads lists that may name node sets, parts of the network, and ALL.
class NodeSets {
 public:
  NodeSets(const Network& network, Nodes& nodes) : network_(network), nodes_(nodes) {}

  void define(const ConfigLine& line) {
    constexpr Key set_keys[] = {{"Nodes"}, {"Feature", "Features"}};
    const auto given = line.settings(set_keys);
    const auto &list = given[0], &feature = given[1];
    const Setting& head = line.head();
    head.require_name();
    if (nodes_.find(head.value) || sets_.contains(head.value))
      head.fail(fmt::format("the name {} is already in use", quote(head.value)));

    Members members = list ? members_of(*list) : Members();
    if (feature)
      for (ConfiguredNode* node : nodes_.with_features(feature->value, *feature))
        members.push_back(node);
    sets_.emplace(head.value, std::move(members));
  }

  Members members_of(const Setting& list) {
    return nodes_.members_of(list, [&](std::string_view name) {
      if (const auto set = sets_.find(name); set != sets_.end()) return set->second;
      if (lower_case(name) == "all") return nodes_.all(list);
      if (auto members = network_.members_of(name, list)) return std::move(*members);
      list.fail(fmt::format("no NodeName or NodeSet line defines {}", quote(name)));
    });
  }

 private:
  const Network& network_;
  Nodes& nodes_;
  std::map<std::string_view, Members> sets_;
};

void mark_down(const ConfigLine& line, NodeSets& sets) {
  const auto given = line.setting({"State"});
  const bool is_down = !given || is_down_state(*given);
  for (ConfiguredNode* node : sets.members_of(line.head())) node->is_down |= is_down;
}

}  // namespace

// A line may name sets that are defined further down, hence the passes.
Partitions read_partitions(const ConfigLines& lines, const SiteOptions& options,
                           const Network& network, Nodes& nodes) {
  NodeSets sets(network, nodes);
  for (const ConfigLine& line : lines)
    if (line.head().is("NodeSet")) sets.define(line);

  Partitions partitions;
  Settings defaults;
  std::vector<SlurmPolicy> default_policies;
  std::set<std::string_view> names;
  std::optional<std::size_t> last_default;
  for (const ConfigLine& line : lines) {
    if (line.head().is("DownNodes")) mark_down(line, sets);
    if (!line.head().is("PartitionName")) continue;
    line.head().require_name();
    const Settings given = line.settings(partition_keys, defaults);
    if (line.sets_defaults()) {
      defaults = given;
      line.append_policies(default_policies);
    }
    // Slurm keeps the first line for a name.
    if (line.sets_defaults() || !names.insert(line.head().value).second) continue;

    const std::size_t index = partitions.all.size();
    if (partitions.all.emplace_back(partition_of(line, given, options)).is_default) {
      if (last_default) partitions.all[*last_default].is_default = false;
      last_default = index;
    }
    line.append_policies(partitions.all.back().policies = default_policies);
    if (given[own_topology]) partitions.topologies.push_back(*given[own_topology]);
    for (ConfiguredNode* node : given[node_list] ? sets.members_of(*given[node_list]) : Members())
      if (node->partitions.empty() || node->partitions.back() != index)
        node->partitions.push_back(index);
  }
  return partitions;
}

}  // namespace canopy::slurm
