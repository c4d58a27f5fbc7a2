#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "match/policies/policy.hpp"
#include "match/schedule/backfill/queue.hpp"
#include "resource/limits.hpp"
#include "resource/text/document.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "utils/sim/logs/numbers.hpp"
#include "utils/sim/simulate.hpp"
#include "utils/sim/totals.hpp"
#include "utils/sim/victims.hpp"

namespace canopy::sim {
namespace {

using Name = std::string_view;
using Text = const std::string&;

constexpr Amount longest_time = seconds_of(horizon);

[[noreturn]] void must_be(Name key, std::string_view wanted, Text value) {
  throw InputError(fmt::format("{} must be {}, got {}", key, wanted, quote(value)));
}

Amount whole(Name key, Text value, Amount least, Amount most) {
  const auto number =
      parse_integer(value.ends_with(".0") ? value.substr(0, value.size() - 2) : value);
  if (!number || *number < least || *number > most)
    must_be(key, fmt::format("a whole number from {} to {}", least, most), value);
  return *number;
}

double positive(Name key, Text value, double most) {
  const auto number = parse_number(value);
  if (!number || *number <= 0 || *number > most)
    must_be(key, fmt::format("a number above 0 and at most {}", most), value);
  return *number;
}

bool truth(Name key, Text value) {
  if (value != "true" && value != "false") must_be(key, "true or false", value);
  return value == "true";
}

std::string one_of(Name key, Text value, std::span<const Name> known) {
  if (std::ranges::count(known, value) == 0) throw InputError(unknown_name(key, value, known));
  return value;
}

std::string one_of(Name key, Text value, std::initializer_list<Name> known) {
  return one_of(key, value, std::span(known.begin(), known.size()));
}

template <Amount BlockOptions::*field, Amount least, Amount most>
void set_for_blocks(Options& options, Name key, Text value) {
  if (!options.blocks) options.blocks.emplace();
  (*options.blocks).*field = whole(key, value, least, most);
}

void set_parallelism(Options& options, Name key, Text value) {
  if (!options.blocks) options.blocks.emplace();
  options.blocks->parallelism = positive(key, value, 1);
}

void set_node_order(Options& options, Name key, Text value) {
  one_of(key, value, {"first", "fewest-free-gpus", "most-free-gpus", "least-used"});
  options.match_policy = value == "first" ? "lonode" : value;
}

// A sweep needs a word for the run that does without.
bool is_none(Text value) { return value.empty() || value == "none"; }

Duration length(Name key, Text value) try {
  return parse_duration(value);
} catch (const InputError&) {
  must_be(key, "a time such as 90, 30m, 24h, 7d or 1-12:00:00", value);
}

void set_max_time(Options& options, Name key, Text value) {
  options.max_time = is_none(value) ? std::nullopt : std::optional(length(key, value));
  if (options.max_time == Duration{0}) must_be(key, "at least a second, or none", value);
}

template <std::optional<double> Options::*field>
void set_weight(Options& options, Name key, Text value) {
  options.*field = double(whole(key, value, 0, UINT32_MAX));
}

template <std::string Options::*field>
void set_file(Options& options, Name /*key*/, Text value) {
  options.*field = is_none(value) ? "" : value;
}

struct Preset {
  Name name;
  void (*apply)(Options& options);
};

constexpr Preset presets[] = {
    {"gpu-queue",
     [](Options& o) {
       o.gpu_shares = "pooled";
       o.gpu_type_match = "any";
     }},
    {"blocks",
     [](Options& o) {
       o.queue_order = "priority";
       o.match_policy = "random";
       o.blocks.emplace();
     }},
    {"dvfs",
     [](Options& o) {
       o.queue_order = "critical-first";
       o.match_policy = "dvfs";
       o.scale = true;
     }},
};

void set_preset(Options& options, Name key, Text value) {
  row_named(presets, value, key).apply(options);
  options.backfill = "greedy";
}

void set_machine(Options& options, Name /*key*/, Text value) { options.machine = value; }

using B = BlockOptions;
constexpr OptionRow table[] = {
    {"jobs", "FILE", "The job log, plain or gzip", [](Options& o, Name, Text v) { o.jobs = v; }},
    {"jobs_format", "FORMAT", "Its format (by its name and first lines)",
     [](Options& o, Name k, Text v) { o.log.format = one_of(k, v, job_formats()); }},
    {"columns", "NAME,...", "The columns of sacct output that has no header",
     [](Options& o, Name, Text v) { o.log.columns = v; }},
    {"load", "X", "Divide the gaps between arrivals by X (1)",
     [](Options& o, Name k, Text v) { o.load = positive(k, v, longest_time); }},
    {"machine", "FILE", "A machine of resource-query, or a list of nodes", set_machine},
    {"nodes", "FILE", "The same as machine", set_machine},
    {"processors", "N", "One pool of N processors (from the header of an SWF log)",
     [](Options& o, Name k, Text v) { o.processors = whole(k, v, 1, limits::log_count); }},
    {"policy", "PRESET", "gpu-queue, blocks or dvfs: other defaults for the choices below",
     set_preset},
    {"queue_order", "ORDER", "Which job comes first (multifactor if it has a weight, else fifo)",
     [](Options& o, Name k, Text v) { o.queue_order = row_named(queue_orders, v, k).name; }},
    {"backfill", "RULE", "Which jobs may pass one that waits (easy)",
     [](Options& o, Name k, Text v) { o.backfill = row_named(backfills(), v, k).name; }},
    {"match_policy", "POLICY", "Which resources a job prefers (lonode)",
     [](Options& o, Name, Text v) {
       make_policy(v);
       o.match_policy = v;
     }},
    {"node_order", "ORDER",
     "A match policy: first (lonode), fewest-free-gpus, most-free-gpus or least-used",
     set_node_order},
    {"selector", "NAME", "A match policy: random or newest-block",
     [](Options& o, Name k, Text v) {
       o.match_policy = one_of(k, v, {"random", "newest-block"});
     }},
    {"rng", "N", "The start value of the random policy (0)",
     [](Options& o, Name k, Text v) { o.rng = whole(k, v, 0, unlimited); }},
    {"gpu_type_match", "RULE",
     "Which GPU models bind: exact for all, any for none, or v100 (exact)",
     [](Options& o, Name k, Text v) {
       o.gpu_type_match = one_of(k, v, {"any", "exact", "v100"});
     }},
    {"gpu_shares", "RULE", "A share lies on one device, or a node's GPUs are pooled (device)",
     [](Options& o, Name k, Text v) {
       o.gpu_shares = one_of(k, v, {"device", "pooled"});
     }},
    {"capacity", "FILE", "Changes of the nodes' capacity over time",
     [](Options& o, Name, Text v) { o.capacity = v; }},
    {"victim_order", "ORDER", "Which job an overfull node evicts (none)",
     [](Options& o, Name k, Text v) { o.victim_order = row_named(victim_orders, v, k).name; }},
    {"workers_per_block", "N", "Elastic blocks: the jobs that one runs at once",
     set_for_blocks<&B::workers_per_block, 1, limits::log_count>},
    {"init_blocks", "N", "The blocks requested at the start",
     set_for_blocks<&B::init_blocks, 0, limits::elastic_blocks>},
    {"min_blocks", "N", "The floor for releases",
     set_for_blocks<&B::min_blocks, 0, limits::elastic_blocks>},
    {"max_blocks", "N", "The ceiling for requests",
     set_for_blocks<&B::max_blocks, 1, limits::elastic_blocks>},
    {"parallelism", "P", "The workers wanted for each job, up to 1", set_parallelism},
    {"launch_delay", "SECONDS", "From the request until a block is up",
     set_for_blocks<&B::launch_delay, 1, longest_time>},
    {"strategy_period", "SECONDS", "Between decisions to request or release",
     set_for_blocks<&B::strategy_period, 1, longest_time>},
    {"max_idletime", "SECONDS", "How long a block may idle",
     set_for_blocks<&B::max_idletime, 0, longest_time>},
    {"first_block_id", "N", "The number of the first block (0)",
     set_for_blocks<&B::first_block_id, 0, unlimited / 2>},
    {"scale", "BOOL", "Model frequency and energy, and slow short jobs down (true) or not (false)",
     [](Options& o, Name k, Text v) { o.scale = truth(k, v); }},
    {"weight_age", "N", "The weight of age in multifactor (from slurm.conf, or 0)",
     set_weight<&Options::weight_age>},
    {"weight_fairshare", "N", "The same of fair share", set_weight<&Options::weight_fairshare>},
    {"weight_job_size", "N", "The same of a job's size", set_weight<&Options::weight_job_size>},
    {"weight_partition", "N", "The same of its partition", set_weight<&Options::weight_partition>},
    {"weight_qos", "N", "The same of its QOS", set_weight<&Options::weight_qos>},
    {"half_life", "DURATION",
     "Of the usage behind fair share, or 0 for no decay (from slurm.conf, or 7d)",
     [](Options& o, Name k, Text v) { o.half_life = length(k, v); }},
    {"associations", "FILE", "Shares and limits, from sacctmgr -P show assoc",
     set_file<&Options::associations>},
    {"qos", "FILE", "Priorities and limits, from sacctmgr -P show qos", set_file<&Options::qos>},
    {"max_time", "DURATION", "Cap every time limit (none)", set_max_time},
    {"maintenance", "FILE", "Windows in which nodes take no job: start,end,nodes (none)",
     set_file<&Options::maintenance>},
    {"pass_interval", "DURATION", "Start jobs only at multiples of this (0)",
     [](Options& o, Name k, Text v) { o.pass_interval = length(k, v); }},
    {"backfill_depth", "N",
     "The most jobs that hold a reservation: 1 is easy, and none is conservative",
     [](Options& o, Name k, Text v) {
       o.backfill_depth = is_none(v) ? SIZE_MAX : whole(k, v, 1, limits::log_records);
     }},
    {"by", "GROUP", "Give totals by user, account, partition, qos or size",
     [](Options& o, Name k, Text v) { o.by = one_of(k, v, groupings); }},
    {"forecast", "BOOL",
     "Take sacct output as the site now, and say when its pending jobs should start",
     [](Options& o, Name k, Text v) { o.log.is_snapshot = truth(k, v); }},
    {"verify", "BOOL", "Check each match by exhaustive search and each total by a recount (false)",
     [](Options& o, Name k, Text v) { o.verify = truth(k, v); }},
};

void check_blocks(const Options& options, const BlockOptions& blocks) {
  for (const Name key : {"workers_per_block", "init_blocks", "min_blocks", "max_blocks",
                         "parallelism", "launch_delay", "strategy_period", "max_idletime"})
    if (!options.given.contains(key)) throw InputError(fmt::format("elastic blocks need {}", key));
  if (std::max(blocks.init_blocks, blocks.min_blocks) > blocks.max_blocks)
    throw InputError("init_blocks and min_blocks must not exceed max_blocks");
  if (!options.machine.empty() || options.processors || !options.capacity.empty())
    throw InputError(
        "elastic blocks make their own machine, so they take no machine, processors or capacity");
  if (options.scale) throw InputError("elastic blocks have no frequencies to scale");
  if (!options.maintenance.empty()) throw InputError("elastic blocks have no nodes to maintain");
}

void apply_depth(Options& options, std::size_t depth) {
  if (options.given.contains("backfill") &&
      !row_named(backfills(), options.backfill, "backfill").reserves)
    throw InputError(
        fmt::format("backfill {} reserves nothing, so it has no depth", options.backfill));
  options.backfill = depth == 1 ? "easy" : "conservative";
}

}  // namespace

std::span<const OptionRow> option_table() { return table; }

Options options_from(const Settings& settings) {
  Options options;
  for (const auto& [key, value] : settings)
    if (key == "policy") set_preset(options = {}, key, value);
  for (const auto& [key, value] : settings) {
    if (key != "policy") row_named(table, key, "option").apply(options, key, value);
    options.given.insert(key);
  }

  if (options.jobs.empty()) throw InputError("name a job log with --jobs");
  if (options.processors && !options.machine.empty())
    throw InputError("give a machine or a number of processors, not both");
  if (options.blocks) check_blocks(options, *options.blocks);
  if (options.backfill_depth) apply_depth(options, *options.backfill_depth);
  if (options.log.is_snapshot &&
      (options.load != 1 || options.blocks || options.scale || !options.capacity.empty()))
    throw InputError(
        "a forecast takes the site as it is, so it takes no load, blocks, scale or capacity");
  const bool has_own_gpus = !options.machine.empty() && !is_node_list(options.machine);
  if (has_own_gpus && !options.given.contains("gpu_shares")) options.gpu_shares = "device";
  return options;
}

Settings read_settings(const std::string& path) {
  const std::string text = read_file(path, limits::yaml_bytes);
  const Document document = read_yaml({path, text});
  if (!document.root().is_map())
    throw InputError(path, "an options file holds keys and values; name a job log with --jobs");
  Settings settings;
  for (const Value& member : document.root().members()) {
    const OptionRow row =
        member.locate_errors([&] { return row_named(table, member.key(), "option"); });
    std::string value(member.text());
    if (row.value_name == "BOOL") value = member.boolean() ? "true" : "false";
    if (row.value_name == "FILE" && !is_none(value))
      value = std::filesystem::path(path).parent_path() / value;
    Options trial;
    member.locate_errors([&] { row.apply(trial, row.name, value); });
    settings.emplace_back(row.name, std::move(value));
  }
  return settings;
}

Settings describe(const Options& options) {
  Settings settings{{"jobs", options.jobs}};
  const auto add = [&](bool applies, Name key, const auto& value) {
    if (applies) settings.emplace_back(key, fmt::format("{}", value));
  };
  add(!options.machine.empty(), "machine", options.machine);
  add(options.processors.has_value(), "processors", options.processors.value_or(0));
  add(options.load != 1, "load", options.load);
  add(!options.queue_key, "queue_order", options.queue_order);
  add(true, "backfill", options.backfill);
  add(!options.ranking.key, "match_policy", options.match_policy);
  add(options.match_policy == "random", "rng", options.rng);
  add(options.gpu_type_match != "exact", "gpu_type_match", options.gpu_type_match);
  add(options.gpu_shares != "device", "gpu_shares", options.gpu_shares);
  add(!options.capacity.empty(), "capacity", options.capacity);
  add(!options.capacity.empty(), "victim_order", options.victim_order);
  add(options.scale.has_value(), "scale", options.scale.value_or(false));
  for (const auto& [key, weight] : {std::pair("weight_age", options.weight_age),
                                    std::pair("weight_fairshare", options.weight_fairshare),
                                    std::pair("weight_job_size", options.weight_job_size),
                                    std::pair("weight_partition", options.weight_partition),
                                    std::pair("weight_qos", options.weight_qos)})
    add(weight.has_value(), key, Amount(weight.value_or(0)));
  add(options.half_life.has_value(), "half_life", options.half_life.value_or(Duration{}).count());
  add(!options.associations.empty(), "associations", options.associations);
  add(!options.qos.empty(), "qos", options.qos);
  add(options.max_time.has_value(), "max_time", options.max_time.value_or(Duration{}).count());
  add(!options.maintenance.empty(), "maintenance", options.maintenance);
  add(options.pass_interval > Duration{0}, "pass_interval", options.pass_interval.count());
  add(options.backfill_depth.value_or(SIZE_MAX) != SIZE_MAX, "backfill_depth",
      options.backfill_depth.value_or(0));
  add(options.log.is_snapshot, "forecast", true);
  if (const auto& blocks = options.blocks) {
    add(true, "workers_per_block", blocks->workers_per_block);
    add(true, "init_blocks", blocks->init_blocks);
    add(true, "min_blocks", blocks->min_blocks);
    add(true, "max_blocks", blocks->max_blocks);
    add(true, "parallelism", blocks->parallelism);
    add(true, "launch_delay", blocks->launch_delay);
    add(true, "strategy_period", blocks->strategy_period);
    add(true, "max_idletime", blocks->max_idletime);
    add(blocks->first_block_id != 0, "first_block_id", blocks->first_block_id);
  }
  return settings;
}

}  // namespace canopy::sim
