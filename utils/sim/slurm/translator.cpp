#include "utils/sim/slurm/translator.hpp"

#include <fmt/core.h>

#include "resource/limits.hpp"
#include "resource/text/quote.hpp"
#include "utils/sim/entries.hpp"
#include "utils/sim/slurm/replay_site.hpp"

namespace canopy::sim::slurm {
namespace {

using Unit = SlurmAllocation::Unit;

Amount count_of(const NodeSet& nodes) { return Amount(nodes.count()); }

// The part of a total that falls to the nodes from `first` up to `end`, of `nodes` in all.
Amount portion(Amount total, Amount first, Amount end, Amount nodes) {
  const auto up_to = [&](Amount some) {
    return total / nodes * some + std::min(total % nodes, some);
  };
  return up_to(end) - up_to(first);
}

}  // namespace

Translator::Translator(const Machine& machine, const Ledger& ledger, const JobLog& log,
                       const Options& options)
    : machine_(machine),
      ledger_(ledger),
      file_(log.file),
      model_rule_(options.gpu_type_match),
      sets_(machine, ledger),
      cpus_per_unit_(machine.site ? cpus_per_unit(*machine.site) : 1) {}

Translation Translator::translate(std::span<const SlurmComponent> components) {
  job_ = {.layouts = {JobLayout{}}};
  if (machine_.is_pool) return on_a_pool(components);
  for (std::uint32_t number = 0; number < components.size(); ++number) {
    const std::vector<JobLayout> own = layouts_of(components[number]);
    if (own.empty()) return {.refusal = job_.refusal};
    job_.refusal.clear();
    std::vector<JobLayout> longer;
    for (const JobLayout& before : job_.layouts)
      for (const JobLayout& layout : own) {
        if (longer.size() == limits::job_layouts) {
          approximate(fmt::format("for which only the first {} layouts to run were tried",
                                  limits::job_layouts));
          break;
        }
        longer.push_back(before);
        for (const JobPart& part : layout) longer.back().push_back({part.jobspec, number});
      }
    job_.layouts = std::move(longer);
  }
  return std::move(job_);
}

Translation Translator::on_a_pool(std::span<const SlurmComponent> components) {
  Amount cpus = 0;
  for (const SlurmComponent& each : components) {
    cpus += each.cpus;
    if (each.gpus > 0 || each.memory > 0 || each.takes_all_memory || !each.others.empty() ||
        !each.partitions.empty() || !each.features.empty())
      approximate(
          "of which only the CPUs count on a pool, and no partition, feature, GPU or memory");
  }
  job_.layouts = {{part_of(cores_anywhere(ledger_, cpus * hundredths_in_one), sets_.all(), {})}};
  return std::move(job_);
}

std::vector<JobLayout> Translator::layouts_of(const SlurmComponent& component) {
  std::string missing;
  const std::vector<FeatureChoice> choices = feature_choices(component, missing);
  std::vector<JobLayout> layouts;
  for (const Partition& partition : partitions_of(component)) {
    const Need need = need_of(component, partition);
    for (FeatureChoice choice : choices) {
      choice.nodes &= partition.nodes;
      const auto is_met = [&](const NodeQuota& quota) {
        return quota.nodes.intersects(choice.nodes);
      };
      if (choice.nodes.any() && std::ranges::all_of(choice.quotas, is_met))
        add_layouts(need, std::move(choice), layouts);
      else if (!missing.empty())
        refuse(fmt::format("that need the feature {}, which no node has", quote(missing)));
      else
        refuse(fmt::format("with the features {}, for which the partition has no node",
                           quote(component.features)));
    }
  }
  if (!layouts.empty() && !missing.empty())
    approximate(
        fmt::format("that can do without the feature {}, which no node has", quote(missing)));
  return layouts;
}

// A job lies within one of them.
std::vector<NodeSets::Partition> Translator::partitions_of(const SlurmComponent& component) {
  std::vector<Partition> named;
  for_each_piece(component.partitions, ',', [&](std::string_view name) {
    if (name.empty()) return;
    const auto partition = sets_.partition(std::string(name));
    if (partition && partition->is_up && partition->nodes.any()) return named.push_back(*partition);
    const char* const fault = !partition          ? "the machine lacks"
                              : !partition->is_up ? "is not up"
                                                  : "has no node";
    approximate(fmt::format("that ran without the partition {}, which {}", quote(name), fault));
    if (sets_.lists_partitions())
      refuse(fmt::format("in the partition {}, which {}", quote(name), fault));
  });
  // A log that does not show the partition does not mean the default one.
  if (named.empty() && (component.partitions.empty() || !sets_.lists_partitions()))
    named = sets_.open_partitions();

  std::vector<Partition> distinct;
  for (Partition& partition : named) {
    const auto alike = std::ranges::find_if(distinct, [&](const Partition& other) {
      return other.allocation == partition.allocation &&
             (component.nodes == 1 || partition.nodes.is_subset_of(other.nodes));
    });
    if (alike != distinct.end())
      alike->nodes |= partition.nodes;
    else if (partition.nodes.any())
      distinct.push_back(std::move(partition));
  }
  if (distinct.empty()) refuse("that name no partition of the machine");
  return distinct;
}

// Only a Slurm site is known to list all features. `missing` gets the first that it lacks.
std::vector<FeatureChoice> Translator::feature_choices(const SlurmComponent& component,
                                                       std::string& missing) {
  const auto nodes_with = [&](const std::string& feature) {
    const NodeSet& nodes = sets_.with_feature(feature);
    if (nodes.any()) return nodes;
    if (machine_.site && missing.empty()) missing = feature;
    if (machine_.site) return nodes;
    approximate(fmt::format("that ran without the feature {}, which no node has", quote(feature)));
    return sets_.all();
  };
  const auto terms = sacct::parse_features(component.features);
  if (!terms) throw InputError(file_, "these features are malformed: " + quote(component.features));
  return choices_for(*terms, sets_.all(), nodes_with);
}

Constraint Translator::models_of(const SlurmComponent& component) {
  std::string models;
  std::size_t count = 0;
  bool knows_all = true;
  for_each_piece(component.gpu_models, '|', [&](std::string_view model) {
    const std::string spelt = sets_.spelling_of(model);
    knows_all = knows_all && !spelt.empty();
    models.append(count++ == 0 ? "" : "|").append(spelt.empty() ? model : spelt);
  });
  if (models.empty() || !heeds_models(models, model_rule_)) return {};
  if (!knows_all && !component.asked_for_models) {
    approximate(fmt::format("that got any GPU, since the machine has no {}", quote(models)));
    return {};
  }
  if (count > 1) approximate("that name several GPU models, and got any mix of them");
  return one_of_models(models);
}

Translator::Need Translator::need_of(const SlurmComponent& component, const Partition& partition) {
  const Graph& graph = ledger_.graph();
  Need need{.nodes = component.nodes,
            .totals = {{"core", divide_up(component.cpus, cpus_per_unit_)}},
            .takes_nodes = partition.allocation.unit == Unit::node,
            .takes_sockets = partition.allocation.unit == Unit::socket,
            .models = models_of(component)};
  if (component.gpus > 0) need.totals.emplace_back("gpu", component.gpus);
  for (const auto& [name, count] : component.others) {
    const TypeId type = graph.type_or_none(name);
    const bool is_pool =
        type != no_type && ledger_.tree().scale(type) > 1 && name != "core" && name != "memory";
    // A job with a whole GPU has all its shards.
    if (is_part_of_gpu(name) && component.gpus > 0) continue;
    if (is_pool || (is_part_of_gpu(name) && machine_.site))
      need.totals.emplace_back(name, count);
    else
      approximate(
          fmt::format("that ran without {}, which the machine does not count", quote(name)));
  }

  if (!graph.find_type("memory")) {
    if (component.memory > 0) approximate("whose memory does not count, as no node has a figure");
  } else if (!partition.allocation.is_memory_consumable) {
    need.least_memory = component.memory;
  } else if (component.memory > 0) {
    need.totals.emplace_back("memory", component.memory);
  } else if (component.takes_all_memory) {
    need.takes_nodes = true;  // no other job could start beside it
  }
  return need;
}

void Translator::add_layouts(Need need, FeatureChoice choice, std::vector<JobLayout>& layouts) {
  if (layouts.size() > limits::job_layouts) return;
  const Amount cores = need.totals.front().second;
  if (need.nodes > 0) {
    choice.nodes = large_enough(need, std::move(choice.nodes));
    if (choice.nodes.none())
      refuse("that the machine cannot hold, with too little memory");
    else if (choice.quotas.empty())
      add_plain_layouts(need, choice.nodes, layouts);
    else
      add_counted_layouts(need, std::move(choice), layouts);
    return;
  }
  if (need.totals.size() == 1 && choice.quotas.empty() && need.least_memory == 0 &&
      !need.takes_nodes && !need.takes_sockets) {
    layouts.push_back(
        {part_of(cores_anywhere(ledger_, cores * hundredths_in_one), choice.nodes, {})});
    return;
  }
  // GPUs and memory must lie beside cores, so the job needs a number of nodes.
  approximate("with no number of nodes, placed on few");
  Amount counted = 0;
  for (const NodeQuota& quota : choice.quotas) counted += quota.count;
  const Amount largest = std::max<Amount>(sets_.least_and_most(choice.nodes, "core").second, 1);
  const Amount most = std::min(std::max(cores, counted), count_of(choice.nodes));
  for (need.nodes = std::min(std::max(divide_up(cores, largest), counted), most);;
       need.nodes = std::min(need.nodes + divide_up(need.nodes, 2), most)) {
    add_layouts(need, choice, layouts);
    if (need.nodes == most) break;
  }
}

// Where memory is not used up, Slurm still passes over the nodes that are too small for it.
NodeSet Translator::large_enough(const Need& need, NodeSet nodes) const {
  if (need.least_memory == 0) return nodes;
  NodeSet even = sets_.with_at_least(nodes, "memory", divide_up(need.least_memory, need.nodes));
  if (even.none() || count_of(even) >= need.nodes) return even;
  // Then it can only have been asked for each CPU, on nodes of different sizes.
  return sets_.with_at_least(std::move(nodes), "memory",
                             need.least_memory / need.totals.front().second);
}

// Each quota is a part of its own, and so are the nodes that are left.
void Translator::add_counted_layouts(const Need& need, FeatureChoice choice,
                                     std::vector<JobLayout>& layouts) {
  Amount left = need.nodes;
  for (const NodeQuota& quota : choice.quotas) left -= quota.count;
  if (left < 0) return refuse("whose features count more nodes than the job has");
  if (left > 0) choice.quotas.push_back({choice.nodes, left});
  if (choice.quotas.size() > 1)
    approximate("with counts of features, whose totals were divided among them by nodes");
  for (const NodeSet& island : sets_.islands()) {
    JobLayout layout;
    Amount first = 0;
    for (const NodeQuota& quota : choice.quotas) {
      const NodeSet nodes = quota.nodes & choice.nodes & island;
      if (count_of(nodes) < quota.count) break;
      Need own = need;
      own.nodes = quota.count;
      for (auto& [type, total] : own.totals)
        total = portion(total, first, first + quota.count, need.nodes);
      first += quota.count;
      layout.push_back(part_for(own, nodes));
    }
    if (layout.size() == choice.quotas.size())
      layouts.push_back(std::move(layout));
    else
      refuse("that the machine cannot hold, with too few nodes of a counted feature");
  }
}

void Translator::add_plain_layouts(const Need& need, const NodeSet& nodes,
                                   std::vector<JobLayout>& layouts) {
  // The nodes that hold an even share, and whether that share leaves nothing of any node.
  NodeSet roomy = nodes;
  bool is_simple = need.models.admits_all();
  bool fills_nodes = need.totals.size() == (sets_.least_and_most(nodes, "gpu").second > 0 ? 2 : 1);
  for (const auto& [type, total] : need.totals) {
    // Only a Slurm site is known to count its memory in MiB.
    is_simple = is_simple && (type != "memory" || machine_.site);
    roomy = sets_.with_at_least(std::move(roomy), type, divide_up(total, need.nodes));
    fills_nodes = fills_nodes && (type == "core" || type == "gpu") &&
                  sets_.least_and_most(nodes, type).second * need.nodes == total;
  }
  // A whole node is booked in one step, with all that is in it.
  if (is_simple && count_of(roomy) >= need.nodes &&
      (need.takes_nodes || (fills_nodes && !is_divisible(ledger_, "core")))) {
    layouts.push_back({part_of(exclusive(some("node", need.nodes)), roomy, {})});
    if (!need.takes_nodes || need.nodes == 1 || roomy == nodes) return;
  }
  if (need.takes_sockets && !need.takes_nodes) {
    const auto sizes = sets_.by_socket_size(nodes);
    for (const auto& [cores, alike] : sizes) {
      Need by_socket = need;
      by_socket.totals.front() = {"socket", divide_up(need.totals.front().second, cores)};
      layouts.push_back({part_for(by_socket, alike)});
    }
    if (sizes.size() == 1 || need.nodes == 1) return;
    approximate("that may hold parts of sockets where their nodes differ");
  }
  layouts.push_back({part_for(need, nodes)});
}

// No slot stands between a node and its contents, as that would keep them within one socket.
JobPart Translator::part_for(const Need& need, const NodeSet& nodes) {
  JobspecEntry top = some("node", need.nodes);
  top.exclusive = need.takes_nodes;
  top.counts_are_totals = need.nodes > 1;
  for (const auto& [type, total] : need.totals) {
    const Amount count = top.with.empty() ? std::max(total, need.nodes) : total;  // a CPU on each
    if (count == 0) continue;
    top.with.push_back(exclusive(some(type, count)));
    if (type == "memory") top.with.back().unit = "MiB";
  }
  return part_of(std::move(top), nodes, need.models);
}

JobPart Translator::part_of(JobspecEntry entry, const NodeSet& nodes, const Constraint& models) {
  return {Jobspec{.file = file_,
                  .resources = {std::move(entry)},
                  .constraint = Constraint::all_of({sets_.constraint_for(nodes), models})}};
}

void Translator::approximate(const std::string& what) {
  if (std::ranges::count(job_.approximations, what) == 0) job_.approximations.push_back(what);
}

// The first reason stands, and matters only if no layout is found.
void Translator::refuse(std::string why) {
  if (job_.refusal.empty()) job_.refusal = std::move(why);
}

}  // namespace canopy::sim::slurm
