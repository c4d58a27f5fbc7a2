#include "utils/engine/subsystems.hpp"

#include <fmt/core.h>

#include "resource/text/names.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

constexpr SubsystemChoice table[] = {
    {"CA", "containment"},
    {"IBA", "ibnet"},
    {"IBBA", "ibnetbw"},
    {"PA", "power"},
    {"PFS1BA", "pfs1bw"},
    {"VA", "virtual1"},
    {"C+IBA", "containment,ibnet"},
    {"C+IBBA", "containment,ibnetbw"},
    {"C+PA", "containment,power"},
    {"C+PFS1BA", "containment,pfs1bw"},
    {"C+P+IBA", "containment,power,ibnet"},
    {"IB+IBBA", "ibnet,ibnetbw"},
    {"V+PFS1BA", "virtual1,pfs1bw"},
    {"ALL", "containment,ibnet,ibnetbw,pfs1bw,power"},
};

}  // namespace

std::span<const SubsystemChoice> subsystem_choices() { return table; }

const SubsystemChoice& subsystem_choice_named(std::string_view name) {
  for (const SubsystemChoice& choice : table)
    if (lower_case(choice.name) == lower_case(name)) return choice;
  return row_named(table, name, "set of subsystems");
}

SubsystemId dominant_subsystem(const Graph& graph, const SubsystemChoice& choice) {
  std::optional<SubsystemId> dominant;
  for_each_piece(choice.subsystems, ',', [&](std::string_view name) {
    const auto subsystem = graph.find_subsystem(name);
    if (!subsystem || graph.root(*subsystem) == no_vertex)
      throw InputError(
          fmt::format("the machine has no subsystem '{}', which {} needs", name, choice.name));
    if (!dominant) dominant = subsystem;
  });
  return *dominant;
}

}  // namespace canopy
