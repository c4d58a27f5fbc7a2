#include "graphs/slurm/topology.hpp"

#include <utility>

namespace canopy::slurm {
namespace {

// How the two files spell each kind of topology.
struct Spelling {
  std::string_view group_type, conf_key, yaml_key, yaml_list;
};
constexpr Spelling spellings[] = {{"switch", "SwitchName", "tree", "switches"},
                                  {"block", "BlockName", "block", "blocks"},
                                  {"ring", "RingName", "ring", "rings"}};

const Spelling* spelling_of(const ConfigLine& line) {
  for (const Spelling& each : spellings)
    if (line.head().is(each.conf_key)) return &each;
  return nullptr;
}

Setting as_setting(const Value& value, std::string_view file) {
  return {value.key(), value.is_null() ? "" : value.text(), file, value.line()};
}

GroupDefinition read_group(const Value& group, std::string_view type, std::string_view file) {
  group.allow_only({type, "nodes", "children"});
  GroupDefinition read{as_setting(group.required(type), file)};
  if (const Value* nodes = group.find("nodes")) read.nodes = as_setting(*nodes, file);
  if (const Value* children = group.find("children")) read.switches = as_setting(*children, file);
  return read;
}

NetworkLayout read_topology(const Value& entry, std::string_view file) {
  NetworkLayout topology{entry.required("topology").text()};
  for (const Spelling& spelling : spellings) {
    const Value* body = entry.find(spelling.yaml_key);
    if (!body) continue;
    topology.group_type = spelling.group_type;
    for (const Value& group : body->required(spelling.yaml_list).items())
      topology.groups.push_back(read_group(group, spelling.group_type, file));
    return topology;
  }
  if (!entry.find("flat")) topology.unsupported = as_setting(entry.required("topology"), file);
  return topology;
}

}  // namespace

bool defines_group(const ConfigLine& line) { return spelling_of(line) != nullptr; }

NetworkLayout read_topology_conf(const ConfigLines& lines) {
  constexpr std::string_view heads[] = {"SwitchName", "BlockName", "RingName"};
  constexpr Key keys[] = {{"Nodes"}, {"Switches"}};
  NetworkLayout topology;
  for (const ConfigLine& line : lines) {
    refuse_slip(line.head(), heads);
    const Spelling* spelling = spelling_of(line);
    if (!spelling) continue;
    if (!topology.groups.empty() && topology.group_type != spelling->group_type)
      line.head().fail("a topology has only one of switches, blocks and rings");
    topology.group_type = spelling->group_type;
    const auto given = line.settings(keys);
    topology.groups.push_back({line.head(), given[0], given[1]});
  }
  return topology;
}

std::vector<NetworkLayout> read_topology_yaml(const Value& root, std::string_view file) {
  std::vector<NetworkLayout> topologies;
  bool has_default = false;
  if (!root.is_null())
    for (const Value& entry : root.items()) {
      topologies.push_back(read_topology(entry, file));
      const Value* is_default = entry.find("cluster_default");
      if (is_default && is_default->boolean() && !std::exchange(has_default, true))
        std::swap(topologies.front(), topologies.back());
    }
  if (topologies.empty()) topologies.emplace_back();
  return topologies;
}

}  // namespace canopy::slurm
