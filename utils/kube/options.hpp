// The choices of resource-kube.
#pragma once

#include "match/schedule/scheduler.hpp"
#include "utils/program/command_line.hpp"

namespace canopy::kube {

struct Options {
  std::string kubeconfig, context;
  std::string scheduler_name = "canopy";
  bool is_dry_run = false, elects_leader = true;
  std::string lease_namespace = "kube-system";
  std::string metrics_address;
  ClusterOptions cluster{.policy = "lonode", .lists_slots = true};
  SchedulerOptions scheduler{
      .rejects_unsatisfiable = false, .enforces_estimates = true, .sets_aside_stuck_jobs = true};
};

CommandLine command_line();
// Throws InputError.
Options options_from(const CommandLine::Arguments& arguments);
std::string help();

}  // namespace canopy::kube
