#include "match/schedule/priority/factors.hpp"

#include <algorithm>

namespace canopy {
namespace {

double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

constexpr double JobSize::*sized_resources[] = {&JobSize::cpus, &JobSize::memory, &JobSize::nodes,
                                                &JobSize::gpus};

}  // namespace

Factors::Factors(const SiteRules& rules) : rules_(rules), leads_{{plain_partition_.tier, 0}} {
  double partition = 0, qos = 0, association = 0;
  for (const auto& [name, each] : rules.partitions) {
    partition = std::max(partition, each.job_factor);
    leads_[each.tier] = 0;
  }
  for (const auto& [name, each] : rules.qos) qos = std::max(qos, each.priority);
  for (const AssociationRules& each : rules.associations)
    association = std::max(association, each.priority.value_or(0));
  const PriorityWeights& weights = rules.weights;
  per_job_factor_ = ratio_or_zero(weights.partition, rules.normalises.partition ? partition : 1);
  per_qos_priority_ = ratio_or_zero(weights.qos, rules.normalises.qos ? qos : 1);
  per_association_priority_ =
      ratio_or_zero(weights.association, rules.normalises.association ? association : 1);

  // A tier leads the next by just more than all factors, so that keys keep their precision.
  double span = 2 + weights.age + weights.fair_share + weights.job_size +
                per_job_factor_ * partition + per_qos_priority_ * qos +
                per_association_priority_ * association;
  for (const auto resource : sized_resources)
    span +=
        weights.resources.*resource * (rules.normalises.resources ? 1 : rules.machine.*resource);
  double lead = 0;
  if (rules.heeds_tiers)
    for (auto& [tier, own] : leads_) own = lead += span;
}

const PartitionRules& Factors::partition(const std::string& name) const {
  const auto known = rules_.partitions.find(name);
  return known == rules_.partitions.end() ? plain_partition_ : known->second;
}

const QosRules& Factors::qos(const std::string& name) const {
  const auto known = rules_.qos.find(name);
  return known == rules_.qos.end() ? plain_qos_ : known->second;
}

double Factors::of_owner(const PartitionRules& partition, const QosRules& qos,
                         double association) const {
  return leads_.at(partition.tier) + per_job_factor_ * partition.job_factor +
         per_qos_priority_ * qos.priority + per_association_priority_ * association;
}

double Factors::of_job(const PartitionRules& partition, const JobSize& size,
                       Duration estimate) const {
  const double of_cpus = ratio_or_zero(size.cpus, rules_.machine.cpus);
  const double minutes = std::max(double(estimate.count()) / 60, 1.0);
  const double largeness =
      std::min(1.0, rules_.is_size_relative_to_time
                        ? of_cpus / minutes
                        : (of_cpus + ratio_or_zero(size.nodes, rules_.machine.nodes)) / 2);
  double sum = rules_.weights.job_size * (rules_.favours_small ? 1 - largeness : largeness);
  for (const auto resource : sized_resources)
    if (const double weight = rules_.weights.resources.*resource; weight != 0)
      sum += weight * ratio_or_zero(size.*resource,
                                    rules_.normalises.resources ? partition.size.*resource : 1);
  return sum;
}

double Factors::billing(const PartitionRules& partition, const JobSize& size) const {
  if (!partition.billing) return size.cpus;
  double bill = 0;
  for (const auto resource : sized_resources) {
    const double term = *partition.billing.*resource * size.*resource;
    bill = rules_.bills_the_largest ? std::max(bill, term) : bill + term;
  }
  return bill;
}

}  // namespace canopy
