#include "graphs/slurm/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {
namespace {

using Unit = SlurmAllocation::Unit;

enum SiteField { select_type, select_parameters, topology_plugin, topology_parameters };
constexpr Key site_keys[] = {
    {"SelectType"}, {"SelectTypeParameters"}, {"TopologyPlugin"}, {"TopologyParam"}};
constexpr std::string_view definitions[] = {"NodeName", "NodeSet", "PartitionName", "DownNodes"};

// The SelectTypeParameters that say what is consumed. The others only steer placement.
constexpr std::string_view consumables[] = {"cr_cpu",         "cr_cpu_memory", "cr_core",
                                            "cr_core_memory", "cr_socket",     "cr_socket_memory",
                                            "cr_memory"};

// Whether one of the setting's words, which commas part, begins like this.
bool has_word(const std::optional<Setting>& setting, std::string_view start) {
  return setting &&
         ("," + lower_case(setting->value)).find("," + std::string(start)) != std::string::npos;
}

// "select/linear" is the plugin "linear". Throws unless it is one of these.
std::string plugin_name(const Setting& setting, std::span<const std::string_view> known) {
  std::string name = lower_case(setting.value.substr(setting.value.rfind('/') + 1));
  if (std::ranges::count(known, name) == 0) setting.fail(unknown_name("plugin", name, known));
  return name;
}

bool allocates_nodes(const Settings& given) {
  constexpr std::string_view known[] = {"cons_tres", "cons_res", "linear",   "cray_aries",
                                        "cray",      "serial",   "bluegene", "alps"};
  if (!given[select_type]) return false;
  const std::string name = plugin_name(*given[select_type], known);
  // Cray's plugin hands the work to select/linear, unless it is told another.
  if (name.starts_with("cray")) return !has_word(given[select_parameters], "other_cons_");
  return !name.starts_with("cons_") && name != "serial";
}

// The last value of each key. Several of them may share a line.
Settings site_settings(const ConfigLines& lines) {
  std::vector<std::string_view> heads(std::begin(definitions), std::end(definitions));
  for (const Key& key : site_keys) heads.push_back(key.name);
  Settings given(std::size(site_keys));
  for (const ConfigLine& line : lines) {
    refuse_slip(line.head(), heads);
    if (std::ranges::any_of(definitions, [&](auto key) { return line.head().is(key); })) continue;
    if (std::ranges::any_of(site_keys, [&](const Key& key) { return line.mentions(key.name); }))
      given = line.settings(site_keys, given);
  }
  return given;
}

}  // namespace

SlurmAllocation with_parameters(SlurmAllocation allocation, const Setting& select_type_parameters) {
  const Setting& setting = select_type_parameters;
  for_each_piece(setting.value, ',', [&](std::string_view written) {
    const std::string word = lower_case(written);
    if (std::ranges::count(consumables, word) == 0) {
      if (const auto nearest = nearest_name(word, consumables); nearest && word != "cr_lln")
        setting.fail(
            fmt::format("unknown value {}; did you mean {}?", quote(written), quote(*nearest)));
      return;
    }
    allocation.is_memory_consumable = word.ends_with("_memory");
    if (allocation.unit != Unit::node)
      allocation.unit = word.starts_with("cr_socket") ? Unit::socket : Unit::core;
  });
  return allocation;
}

SiteOptions read_site_options(const ConfigLines& lines) {
  constexpr std::string_view topologies[] = {"tree",      "block",    "ring",     "flat",
                                             "default",   "none",     "3d_torus", "torus3d",
                                             "node_rank", "hypercube"};
  const Settings given = site_settings(lines);
  SiteOptions options;
  if (allocates_nodes(given)) options.allocation = {Unit::node, false};
  if (given[select_parameters])
    options.allocation = with_parameters(options.allocation, *given[select_parameters]);
  options.lets_partitions_select = options.allocation.unit != Unit::node &&
                                   !has_word(given[select_parameters], "cr_cpu") &&
                                   !has_word(given[select_parameters], "cr_memory");
  options.allocates_sockets =
      std::ranges::any_of(lines, [](const ConfigLine& line) { return line.mentions("CR_Socket"); });
  if (given[topology_plugin])
    options.topology_plugin = plugin_name(*given[topology_plugin], topologies);
  options.is_topology_optional = has_word(given[topology_parameters], "topooptional");
  return options;
}

}  // namespace canopy::slurm
