#include "utils/sim/site/site.hpp"

#include <fmt/core.h>

#include <cmath>

#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/site/readers.hpp"

namespace canopy::sim {
namespace {

void choose_order(const Options& options, Site& site) {
  SiteRules& rules = site.rules;
  PriorityWeights& weights = rules.weights;
  weights.age = options.weight_age.value_or(weights.age);
  weights.fair_share = options.weight_fairshare.value_or(weights.fair_share);
  weights.job_size = options.weight_job_size.value_or(weights.job_size);
  weights.partition = options.weight_partition.value_or(weights.partition);
  weights.qos = options.weight_qos.value_or(weights.qos);
  rules.half_life = options.half_life.value_or(rules.half_life);

  const bool is_chosen = options.queue_order != "fifo" || options.given.contains("queue_order");
  site.queue_order = is_chosen || !weights.any() ? options.queue_order : "multifactor";
  rules.heeds_tiers = site.queue_order == "multifactor" && !options.queue_key;
  if (rules.heeds_tiers) return;
  weights = {};
  for (const auto& [name, partition] : rules.partitions)
    if (!is_chosen && partition.tier != rules.partitions.begin()->second.tier)
      site.not_modelled.insert("PriorityTier without the queue order multifactor");
}

// Only the first few are named.
void note_unlisted(std::string reason, std::size_t jobs, std::vector<Tally>& tallies) {
  constexpr std::size_t most_named = 10;
  if (tallies.size() >= most_named && std::ranges::count(tallies, reason, &Tally::reason) == 0)
    reason = "of further users or QOS";
  const auto known = std::ranges::find(tallies, reason, &Tally::reason);
  (known == tallies.end() ? tallies.emplace_back(Tally{reason}) : *known).count += jobs;
}

// Fair Tree ranks idle users too, so all are known from the start.
void add_owners_of(const JobLog& log, const Options& options, Site& site) {
  std::vector<AssociationRules>& associations = site.rules.associations;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> known;
  for (std::size_t i = 0; i < associations.size(); ++i)
    known[{associations[i].account, associations[i].user, associations[i].partition}] = i;
  const std::size_t listed = associations.size();

  std::vector<std::size_t> jobs(log.owners.size());
  std::vector<double> usage(log.owners.size());
  for (const LoggedJob& job : log.jobs) ++jobs[job.owner];
  if (log.snapshot)
    for (const auto& [owner, cpus, when] : log.snapshot->past_use) {
      const double rate = std::log(2) / double(site.rules.half_life.count());
      const auto left_of = [&](Time time) {
        return std::exp(-rate * double((log.snapshot->now - time).count()));
      };
      usage[owner] +=
          double(cpus) * (std::isinf(rate) ? double(when.length().count())
                                           : (left_of(when.end) - left_of(when.start)) / rate);
    }

  for (std::uint32_t i = 0; i < jobs.size(); ++i) {
    const auto [user, account, partition, qos] = site.owner_of(log, {.owner = i});
    if (!options.qos.empty() && jobs[i] > 0 && !qos.empty() && !site.rules.qos.contains(qos))
      note_unlisted("of the QOS " + quote(qos), jobs[i], site.unlisted);
    if (user.empty() || (jobs[i] == 0 && usage[i] == 0)) continue;
    auto own = known.find({account, user, partition});
    if (own == known.end()) own = known.try_emplace({account, user, ""}, associations.size()).first;
    if (own->second == associations.size()) associations.push_back({account, user});
    associations[own->second].usage += usage[i];
    if (!options.associations.empty() && jobs[i] > 0 && own->second >= listed)
      note_unlisted(fmt::format("of the user {} in the account {}", quote(user), quote(account)),
                    jobs[i], site.unlisted);
  }
}

}  // namespace

Owner Site::owner_of(const JobLog& log, const LoggedJob& job) const {
  Owner owner = log.owners[job.owner];
  owner.partition.resize(cut_at(owner.partition, ',').before.size());
  if (owner.partition.empty()) owner.partition = default_partition;
  return owner;
}

JobSize size_beneath(const Graph& graph, VertexId top) {
  const TypeId type = graph.type(top);
  const auto own = double(graph.kind(top).size);
  JobSize size{.cpus = type == graph.core_type() ? own : 0,
               .memory = graph.type_name(type) == "memory" ? own : 0,
               .nodes = type == graph.node_type() ? 1.0 : 0,
               .gpus = type == graph.gpu_type() ? own : 0};
  for (const VertexId child : graph.children(*graph.find_subsystem(containment), top))
    size += size_beneath(graph, child);
  return size;
}

JobSize size_of(const Demand& demand) {
  return {.cpus = double(demand.total_cpus) / hundredths_in_one,
          .memory = double(demand.memory) * double(demand.instances),
          .nodes = double(demand.instances),
          .gpus = double(demand.total_gpus()) / hundredths_in_one};
}

Site load_site(const Options& options, const JobLog& log, const Machine& machine) {
  Site site;
  if (machine.site) read_slurm_policies(*machine.site, site);
  if (!options.associations.empty()) read_associations(options.input(options.associations), site);
  if (!options.qos.empty()) read_qos(options.input(options.qos), site);
  for (const auto& [name, partition] : site.rules.partitions)
    if (!partition.qos.empty() && !site.rules.qos.contains(partition.qos))
      site.not_modelled.insert("a partition's QOS that --qos does not list");
  choose_order(options, site);
  if (!machine.site && site.rules.weights.job_size > 0)
    site.rules.machine =
        size_beneath(machine.graph, machine.graph.root(*machine.graph.find_subsystem(containment)));

  const bool shares_count = site.rules.weights.fair_share > 0;
  if (shares_count || !options.associations.empty() || !options.qos.empty())
    add_owners_of(log, options, site);
  const auto has_names = [](const Owner& owner) {
    return !owner.user.empty() || !owner.account.empty();
  };
  if (shares_count && std::ranges::none_of(log.owners, has_names))
    site.not_modelled.insert("fair share, since the log names no user or account");
  if (!options.maintenance.empty())
    read_maintenance(options.input(options.maintenance), log, machine, site);
  return site;
}

std::shared_ptr<const JobLog> with_capped_limits(std::shared_ptr<const JobLog> log,
                                                 const Site& site,
                                                 std::optional<Duration> max_time) {
  if (!max_time && site.max_times.empty()) return log;
  std::vector<Duration> caps;  // by owner
  for (std::uint32_t i = 0; i < log->owners.size(); ++i) {
    const auto own = site.max_times.find(site.owner_of(*log, {.owner = i}).partition);
    caps.push_back(std::min(max_time.value_or(Duration::max()),
                            own == site.max_times.end() ? Duration::max() : own->second));
  }
  const auto is_over = [&](const LoggedJob& job) {
    return std::max(job.estimate, job.duration) > caps[job.owner];
  };
  if (std::ranges::none_of(log->jobs, is_over)) return log;

  const auto capped = std::make_shared<JobLog>(*log);
  Tally cut{"cut off at the longest time allowed"}, lowered{"with a lower time limit"};
  for (LoggedJob& job : capped->jobs) {
    // A job that is running keeps what it was granted.
    if (!is_over(job) ||
        (log->snapshot && job.recorded_wait >= 0 && job.estimate < planned_without_limit))
      continue;
    ++(job.duration > caps[job.owner] ? cut : lowered).count;
    job.duration = std::min(job.duration, caps[job.owner]);
    job.estimate = std::min(job.estimate, caps[job.owner]);
  }
  for (const Tally& tally : {cut, lowered})
    if (tally.count > 0) capped->adjusted.push_back(tally);
  return capped;
}

}  // namespace canopy::sim
