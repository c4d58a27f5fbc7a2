// The names that -S takes, and the subsystems that each stands for.
#pragma once

#include <span>
#include <string_view>

#include "resource/graph.hpp"

namespace canopy {

struct SubsystemChoice {
  std::string_view name;
  std::string_view subsystems;  // separated by commas; the first is dominant
};

std::span<const SubsystemChoice> subsystem_choices();
// The name may also be in lower case. Throws InputError, with the known names, if there is none.
const SubsystemChoice& subsystem_choice_named(std::string_view name);

// Throws InputError if the machine lacks any subsystem of the choice.
SubsystemId dominant_subsystem(const Graph& graph, const SubsystemChoice& choice);

}  // namespace canopy
