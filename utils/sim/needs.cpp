#include "utils/sim/needs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/error.hpp"

namespace canopy::sim {
namespace {

bool names_a_model(const Demand& demand) {
  return !demand.gpu_type.empty() && demand.gpu_type != "CPU";
}

bool may_ask_for_gpus(const Demand& demand) { return demand.gpus > 0 || demand.jobspec; }

// Whether a node or a GPU has a property that passes the test.
template <class Test>
bool has_property(const Graph& graph, Test test) {
  const TypeId node = graph.node_type(), gpu = graph.gpu_type();
  for (std::uint32_t i = 0; i < graph.vertex_count(); ++i) {
    const TypeId type = graph.type(VertexId(i));
    if ((type == node || type == gpu) && std::ranges::any_of(graph.properties(VertexId(i)), test))
      return true;
  }
  return false;
}

[[noreturn]] void refuse(const std::string& file, std::string_view key, std::string_view value,
                         std::string_view need) {
  throw InputError(file, fmt::format("{} {} needs {}", key, value, need));
}

void require_of_log(const Options& options, const JobLog& log) {
  if (options.load != 1 && !log.has_submit_column)
    refuse(log.file, "load", fmt::format("{}", options.load), "the column submit_time");
  if (options.given.contains("queue_order") && options.queue_order == "priority" &&
      !options.queue_key && log.priority.empty())
    refuse(log.file, "queue_order", "priority", "the column priority of a jobs CSV or JSON Lines");
  if (options.insists_on_gpu_models() && !log.has_model_column &&
      std::ranges::none_of(log.demands, names_a_model))
    refuse(log.file, "gpu_type_match", options.gpu_type_match,
           "jobs that name GPU models, as in the column gpu_type");
  if (options.victim_order == "most-gpus" && !log.has_gpu_column &&
      std::ranges::none_of(log.demands, may_ask_for_gpus))
    refuse(log.file, "victim_order", "most-gpus",
           "jobs that ask for GPUs, as in the column num_gpu");
}

void require_of_machine(const Options& options, const JobLog& log, const Machine& machine) {
  if (options.insists_on_gpu_models() && lacks_gpu_models(machine, log))
    refuse(machine.file, "gpu_type_match", options.gpu_type_match,
           "nodes that have GPU models, as in the column gpu_type");
  // Frequency scaling makes a closer check of its own.
  if (options.match_policy == "dvfs" && !options.scale &&
      !has_property(machine.graph, [](const auto& each) { return each.first == "max_mhz"; }))
    refuse(machine.file, "match_policy", "dvfs", "nodes that have max_mhz");
}

}  // namespace

void require_columns(const Options& options, const JobLog& log, const Machine& machine) {
  require_of_log(options, log);
  if (!options.blocks) require_of_machine(options, log, machine);
}

// A model is a property without a value.
bool lacks_gpu_models(const Machine& machine, const JobLog& log) {
  return std::ranges::any_of(log.demands, names_a_model) &&
         !has_property(machine.graph, [](const auto& each) { return each.second.empty(); });
}

}  // namespace canopy::sim
