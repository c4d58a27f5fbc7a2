#include "utils/sim/requests.hpp"

#include <fmt/core.h>

#include <map>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "utils/sim/entries.hpp"
#include "utils/sim/slurm/translator.hpp"

namespace canopy::sim {
namespace {

using Layout = Demand::Layout;

// Writes demands as jobspecs for one machine.
class Wording {
 public:
  Wording(const Machine& machine, const Ledger& ledger, const JobLog& log)
      : ledger_(ledger),
        graph_(ledger.graph()),
        tree_(ledger.tree()),
        is_pool_(machine.is_pool),
        counts_memory_(
            graph_.find_type("memory") &&
            std::ranges::any_of(log.demands, [](const Demand& each) { return each.memory > 0; })),
        all_need_cores_(
            std::ranges::all_of(log.demands, [](const Demand& each) { return each.cpus > 0; })) {}

  Entries resources_of(const Demand& demand) const {
    if (demand.layout == Layout::processors || (is_pool_ && demand.layout == Layout::nodes))
      return {cores_anywhere(ledger_, demand.total_cpus)};
    if (fills_any_node(demand)) return {exclusive(some("node", demand.instances))};
    if (demand.layout == Layout::instances && demand.instances > 1)
      return {some("slot", demand.instances, instance(demand))};
    // No slot stands between, as that would keep an instance within one socket.
    Entries inside = instance(demand);
    for (JobspecEntry& entry : inside) entry.exclusive = true;
    return {some("node", demand.instances, std::move(inside))};
  }

 private:
  Entries instance(const Demand& demand) const {
    Entries entries;
    if (demand.cpus > 0) entries.push_back(share(ledger_, "core", demand.cpus));
    if (demand.gpus > 0) entries.push_back(share(ledger_, "gpu", demand.gpus));
    if (entries.empty()) entries.push_back(some(std::string(foothold_type), 1));
    if (demand.memory > 0 && counts_memory_)
      entries.emplace_back(some("memory", demand.memory)).unit = "MiB";
    return entries;
  }

  // Then no other job could use what is left, and a whole node is booked in one step.
  bool fills_any_node(const Demand& demand) const {
    const auto takes_all = [&](const SubtreeClass& node, std::string_view name, Amount hundredths) {
      const TypeId type = graph_.type_or_none(name);
      if (type == no_type) return hundredths == 0;
      return node.total(type) * hundredths_in_one == hundredths * tree_.scale(type);
    };
    const TypeId node = graph_.node_type();
    return all_need_cores_ && !counts_memory_ && !is_divisible(ledger_, "core") &&
           std::ranges::all_of(tree_.classes(), [&](const SubtreeClass& subtree) {
             return subtree.type != node || (takes_all(subtree, "core", demand.cpus) &&
                                             takes_all(subtree, "gpu", demand.gpus));
           });
  }

  const Ledger& ledger_;
  const Graph& graph_;
  const Tree& tree_;
  bool is_pool_, counts_memory_, all_need_cores_;
};

// Equal for jobs that are placed alike.
std::string key_of(const slurm::Translation& job) {
  std::string key = job.refusal;
  for (const JobLayout& layout : job.layouts) {
    key += '\n';
    for (const auto& [jobspec, component] : layout)
      key += fmt::format("{} {}", component, jobspec_text(jobspec));
  }
  return key;
}

bool is_gang(const Demand& demand) {
  return demand.layout == Layout::instances && demand.instances > 1;
}

void require_small_gangs(const JobLog& log) {
  for (const LoggedJob& job : log.jobs) {
    const Demand& demand = log.demands[job.demand];
    if (demand.layout == Layout::instances && demand.instances > Amount{limits::gang_instances})
      throw InputError(log.file, job.line,
                       fmt::format("num_inst must be at most {}", limits::gang_instances));
  }
}

}  // namespace

bool has_gangs(const JobLog& log) { return std::ranges::any_of(log.demands, is_gang); }

Requests::Requests(const Machine& machine, const Cluster& cluster, const JobLog& log,
                   const Options& options)
    : approximations_(log.demands.size()) {
  if (options.blocks) {
    kinds_of_demands_.resize(log.demands.size());
    const Jobspec worker{log.file, {some("node", 1, {exclusive(some("core", 1))})}};
    add_kind(cluster, {{{worker}}}, {}, false);
    return;
  }
  require_small_gangs(log);
  const Wording wording(machine, cluster.ledger(), log);
  std::optional<slurm::Translator> translator;
  std::map<std::string, std::size_t> known;
  for (const Demand& demand : log.demands) {
    slurm::Translation job;
    if (demand.jobspec) {
      job.layouts = {{{*demand.jobspec}}};
    } else if (demand.components.empty()) {
      Jobspec jobspec{log.file, wording.resources_of(demand)};
      if (heeds_models(demand.gpu_type, options.gpu_type_match))
        jobspec.constraint = one_of_models(demand.gpu_type);
      job.layouts = {{{std::move(jobspec)}}};
    } else {
      if (!translator) translator.emplace(machine, cluster.ledger(), log, options);
      job = translator->translate(demand.components);
      approximations_[kinds_of_demands_.size()] = std::move(job.approximations);
    }
    const auto [kind, is_new] = known.try_emplace(key_of(job), kinds_.size());
    kinds_of_demands_.push_back(kind->second);
    if (is_new) add_kind(cluster, std::move(job.layouts), std::move(job.refusal), is_gang(demand));
  }
}

void Requests::add_kind(const Cluster& cluster, std::vector<JobLayout> layouts, std::string refusal,
                        bool is_gang) {
  JobKind& kind = kinds_.emplace_back(JobKind{.refusal = std::move(refusal), .is_gang = is_gang});
  if (layouts.empty()) return;
  kind.first_layout = layouts.front();
  const Jobspec& jobspec = kind.first_layout.front().jobspec;
  if (!holds_anything(jobspec) && !cluster.makes_nodes_whole())
    throw InputError(jobspec.file,
                     "the jobspec holds nothing; put its resources in a slot, or mark them "
                     "\"exclusive\": true");
  kind.request = cluster.request(std::move(layouts));
}

}  // namespace canopy::sim
