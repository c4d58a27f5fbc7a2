// How a site is run: its priorities, limits and maintenance, from its own files and the options.
#pragma once

#include "match/schedule/scheduler.hpp"
#include "utils/sim/machine.hpp"

namespace canopy::sim {

struct Site {
  SiteRules rules;
  std::map<std::string, Duration> max_times;  // by partition
  std::string default_partition;
  bool ages_from_submission = false;  // and not from when a job may start
  std::string queue_order;            // the one in force
  std::vector<MaintenanceWindow> maintenance;
  std::set<std::string> not_modelled;
  std::vector<Tally> unlisted;  // the jobs of users and QOS that the files lack

  // The log's, in the one partition that counts.
  Owner owner_of(const JobLog& log, const LoggedJob& job) const;
};

// Throws InputError.
Site load_site(const Options& options, const JobLog& log, const Machine& machine);

// The same log if no time limit passes max_time or that of its partition.
std::shared_ptr<const JobLog> with_capped_limits(std::shared_ptr<const JobLog> log,
                                                 const Site& site,
                                                 std::optional<Duration> max_time);

JobSize size_of(const Demand& demand);

}  // namespace canopy::sim
