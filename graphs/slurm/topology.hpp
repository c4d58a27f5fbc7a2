// What topology.conf or topology.yaml defines, before the names in it are looked up.
#pragma once

#include "graphs/slurm/line.hpp"
#include "resource/text/document.hpp"

namespace canopy::slurm {

struct GroupDefinition {
  Setting name;
  std::optional<Setting> nodes, switches;
};

struct NetworkLayout {
  std::string_view name = "default";       // Slurm's name for that of topology.conf
  std::string_view group_type = "switch";  // or "block" or "ring"
  std::vector<GroupDefinition> groups;
  // Set for a kind of network that a tree cannot stand for.
  std::optional<Setting> unsupported;
};

bool defines_group(const ConfigLine& line);

// Both throw InputError.
NetworkLayout read_topology_conf(const ConfigLines& lines);
// The cluster's default comes first. There is at least one.
std::vector<NetworkLayout> read_topology_yaml(const Value& root, std::string_view file);

}  // namespace canopy::slurm
