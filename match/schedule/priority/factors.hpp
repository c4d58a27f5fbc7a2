// The factors of priority that stay as they are while a job waits, and what a job is billed.
#pragma once

#include "match/schedule/priority/site_rules.hpp"

namespace canopy {

class Factors {
 public:
  explicit Factors(const SiteRules& rules);

  // Those that no rule names have the defaults.
  const PartitionRules& partition(const std::string& name) const;
  const QosRules& qos(const std::string& name) const;

  // The weighted factors of the partition, the QOS and the association, and the lead of the tier.
  double of_owner(const PartitionRules& partition, const QosRules& qos, double association) const;
  // Those of the size and of the resources.
  double of_job(const PartitionRules& partition, const JobSize& size, Duration estimate) const;
  double billing(const PartitionRules& partition, const JobSize& size) const;

 private:
  const SiteRules& rules_;
  const PartitionRules plain_partition_{.size = rules_.machine};
  const QosRules plain_qos_{};
  // What one unit of each adds.
  double per_job_factor_, per_qos_priority_, per_association_priority_;
  std::map<double, double> leads_;  // by tier
};

}  // namespace canopy
