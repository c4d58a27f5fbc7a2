// The choices of resource-flux, from its arguments and from the instance's configuration. Every
// call throws InputError for a bad one.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "match/schedule/priority/orders.hpp"
#include "match/schedule/scheduler.hpp"
#include "resource/text/document.hpp"
#include "utils/program/command_line.hpp"

namespace canopy::flux {

struct Options {
  Options();

  ClusterOptions cluster{.policy = "lonode", .lists_slots = true};
  SchedulerOptions scheduler{.enforces_estimates = true};
  const QueueOrder* order;
};

using Invocation = CommandLine::Arguments;

// A choice is a flag, or a word KEY=VALUE as Flux's modules take them.
Invocation parse_arguments(const std::vector<std::string>& arguments);
// The arguments win over the table `canopy` of the configuration.
Options options_from(const Invocation& invocation, const Value& configuration);

std::string help();

}  // namespace canopy::flux
