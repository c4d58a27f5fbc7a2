// Why a job does not fit, found by asking for less until it does. A tally of the nodes that turn it
// away would mislead: a node that is full lacks everything, whatever it was that filled it.
#pragma once

#include <string>

#include "utils/sim/requests.hpp"

namespace canopy::sim {

// Both are empty if the job fits at this instant.
// "too little free memory"
std::string obstacle_to(const Cluster& cluster, const JobKind& kind);
// Before any job is booked: "that the machine cannot hold, with too little memory".
std::string refusal_of(const Cluster& cluster, const JobKind& kind);

}  // namespace canopy::sim
