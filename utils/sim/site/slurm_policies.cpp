// The keys of slurm.conf that say who goes first, and how long and wide a job may be.
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/logs/numbers.hpp"
#include "utils/sim/logs/sacct_values.hpp"
#include "utils/sim/site/readers.hpp"
#include "utils/sim/slurm/replay_site.hpp"

namespace canopy::sim {
namespace {

// The policies of the site or of one partition. Those that nobody asks for are not modelled.
class Policies {
 public:
  Policies(std::span<const SlurmPolicy> all, Site& site) : site_(site) {
    for (const SlurmPolicy& each : all) left_[lower_case(each.key)] = &each;
  }

  const SlurmPolicy* take(std::string_view key) {
    const auto found = left_.extract(lower_case(key));
    return found ? found.mapped() : nullptr;
  }

  // These leave the result as it is if there is no such key, or if it says that there is no limit.
  void take_number(std::string_view key, double& result) {
    const SlurmPolicy* const policy = take(key);
    if (!policy || sacct::is_unlimited(policy->value)) return;
    const auto number = sacct::parse_weight(policy->value);
    if (!number) fail(*policy, "a number that is not negative");
    result = *number;
  }
  void take_time(std::string_view key, Duration& result) {
    const SlurmPolicy* const policy = take(key);
    if (!policy || sacct::is_unlimited(policy->value)) return;
    const auto time = sacct::parse_configured_time(policy->value);
    if (!time) fail(*policy, "minutes, or a time such as 7-0 or 1-12:00:00");
    result = *time;
  }

  // As in "CPU=1.0,Mem=0.25G,GRES/gpu=2". A letter says how much of the resource has that weight.
  std::optional<JobSize> take_weights(std::string_view key) {
    const SlurmPolicy* const policy = take(key);
    if (!policy || policy->value.empty()) return std::nullopt;
    JobSize weights;
    for_each_piece(policy->value, ',', [&](std::string_view item) {
      const auto [name, value] = cut_at(item, '=');
      std::string number = lower_case(value.value_or(""));
      const std::size_t power =
          number.empty() ? number.npos : std::string_view("kmgtp").find(number.back());
      if (power != number.npos) number.pop_back();
      const auto weight = sacct::parse_weight(number);
      if (!weight) fail(*policy, "weights such as CPU=1.0,Mem=0.25G");
      const std::string resource = lower_case(name);
      const int shift = power == number.npos ? 0 : 10 * (int(power) + (resource == "mem" ? -1 : 1));
      double* const field = resource == "cpu"        ? &weights.cpus
                            : resource == "mem"      ? &weights.memory
                            : resource == "node"     ? &weights.nodes
                            : resource == "gres/gpu" ? &weights.gpus
                                                     : nullptr;
      if (field)
        *field = std::ldexp(*weight, -shift);
      else if (*weight > 0)
        site_.not_modelled.insert(policy->key + " for " + std::string(name));
    });
    return weights;
  }

  // Of those that are left, the ones that have these keys and do not turn their feature off.
  void name_the_rest(std::initializer_list<std::string_view> keys) {
    constexpr std::string_view off[] = {"",          "0",       "none", "off", "preempt/none",
                                        "unlimited", "infinite"};
    for (const std::string_view key : keys)
      if (const SlurmPolicy* policy = take(key);
          policy && std::ranges::count(off, lower_case(policy->value)) == 0)
        site_.not_modelled.emplace(key);
  }

 private:
  [[noreturn]] static void fail(const SlurmPolicy& policy, std::string_view wanted) {
    throw InputError(
        policy.file, policy.line,
        fmt::format("{}: must be {}, got {}", printable(policy.key), wanted, quote(policy.value)));
  }

  Site& site_;
  std::map<std::string, const SlurmPolicy*> left_;
};

void apply_priority_flag(std::string_view written, Site& site) {
  SiteRules& rules = site.rules;
  const std::string flag = lower_case(written);
  const auto is = [&](std::string_view name) { return flag == name || flag == "no_normal_all"; };
  if (is("no_normal_part")) rules.normalises.partition = false;
  if (is("no_normal_qos")) rules.normalises.qos = false;
  if (is("no_normal_assoc")) rules.normalises.association = false;
  if (is("no_normal_tres")) rules.normalises.resources = false;
  if (flag == "no_fair_tree")
    rules.is_fair_tree = false;
  else if (flag == "max_tres")
    rules.bills_the_largest = true;
  else if (flag == "small_relative_to_time")
    rules.is_size_relative_to_time = true;
  else if (flag == "accrue_always")
    site.ages_from_submission = true;
  else if (!flag.empty() && flag != "fair_tree" && !flag.starts_with("no_normal_"))
    site.not_modelled.insert("PriorityFlags=" + std::string(written));
}

void read_site_policies(Policies policies, Site& site) {
  SiteRules& rules = site.rules;
  policies.take_number("PriorityWeightAge", rules.weights.age);
  policies.take_number("PriorityWeightFairshare", rules.weights.fair_share);
  policies.take_number("PriorityWeightJobSize", rules.weights.job_size);
  policies.take_number("PriorityWeightPartition", rules.weights.partition);
  policies.take_number("PriorityWeightQOS", rules.weights.qos);
  policies.take_number("PriorityWeightAssoc", rules.weights.association);
  rules.weights.resources = policies.take_weights("PriorityWeightTRES").value_or(JobSize{});
  policies.take_time("PriorityMaxAge", rules.max_age);
  policies.take_time("PriorityDecayHalfLife", rules.half_life);
  policies.take_time("PriorityCalcPeriod", rules.period);
  if (const SlurmPolicy* type = policies.take("PriorityType");
      type && lower_case(type->value).ends_with("basic"))
    rules.weights = {};
  if (const SlurmPolicy* small = policies.take("PriorityFavorSmall"))
    rules.favours_small =
        std::set<std::string>{"yes", "true", "up", "1"}.contains(lower_case(small->value));
  if (const SlurmPolicy* flags = policies.take("PriorityFlags"))
    for_each_piece(flags->value, ',',
                   [&](std::string_view flag) { apply_priority_flag(flag, site); });
  if (const SlurmPolicy* parameters = policies.take("SchedulerParameters"))
    for_each_piece(parameters->value, ',', [&](std::string_view item) {
      const std::string name = lower_case(cut_at(item, '=').before);
      for (const std::string_view start :
           {"bf_", "sched_", "default_queue_depth", "partition_job_depth", "defer",
            "batch_sched_delay", "assoc_limit_stop", "max_switch_wait"})
        if (name.starts_with(start)) site.not_modelled.insert(name);
    });
  policies.name_the_rest(
      {"PreemptType", "PriorityUsageResetPeriod", "PrioritySiteFactorPlugin", "OverTimeLimit"});
}

// Priority= sets both the tier and the factor.
void read_partition_policies(Policies policies, const std::string& name, Site& site) {
  PartitionRules& rules = site.rules.partitions[name];
  policies.take_number("Priority", rules.tier);
  rules.job_factor = rules.tier;
  policies.take_number("PriorityTier", rules.tier);
  policies.take_number("PriorityJobFactor", rules.job_factor);
  rules.billing = policies.take_weights("TRESBillingWeights");
  if (const SlurmPolicy* qos = policies.take("QOS"); qos && qos->value != "N/A")
    rules.qos = qos->value;
  double most_nodes = -1;
  policies.take_number("MaxNodes", most_nodes);
  if (most_nodes >= 0) rules.per_job[Measure::nodes] = most_nodes;
  Duration max_time{0};
  policies.take_time("MaxTime", max_time);
  if (max_time > Duration{0}) site.max_times[name] = max_time;
  policies.name_the_rest({"MaxCPUsPerNode", "MaxCPUsPerSocket", "OverTimeLimit"});
}

}  // namespace

void read_slurm_policies(const SlurmSite& slurm, Site& site) {
  std::unordered_map<VertexId, JobSize> sizes;
  const Amount unit = slurm::cpus_per_unit(slurm);
  for (const SlurmNode& node : slurm.nodes) {
    JobSize& size = sizes[node.vertex] = size_beneath(slurm.graph, node.vertex);
    size.cpus *= double(unit);
    site.rules.machine += size;
  }
  read_site_policies({slurm.policies, site}, site);
  for (const SlurmPartition& partition : slurm.partitions) {
    read_partition_policies({partition.policies, site}, partition.name, site);
    JobSize& size = site.rules.partitions[partition.name].size;
    for (const VertexId node : partition.nodes) size += sizes[node];
    if (partition.is_default) site.default_partition = partition.name;
  }
}

}  // namespace canopy::sim
