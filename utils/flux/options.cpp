#include "utils/flux/options.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "match/policies/policy.hpp"
#include "match/schedule/backfill/queue.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/help.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::flux {
namespace {

using Text = const std::string&;

// Those of the simulator's orders that go by what Flux knows of a job. Flux counts priorities the
// other way, and its time limit is all that is known of a run time.
constexpr QueueOrder live_orders[] = {
    {"priority", "by Flux's priority, highest first",
     [](const JobFacts& job) { return -job.priority; }},
    queue_order_named("fifo"),
    {"sjf", "shortest time limit first", queue_order_named("sjf").key},
};

void set_policy(Options& options, Text value) {
  make_policy(value);
  options.cluster.policy = value;
}

void set_rng(Options& options, Text value) {
  const auto number = parse_digits(value);
  if (!number) throw InputError("rng must be a whole number, got " + quote(value));
  options.cluster.rng = *number;
}

struct Choice {
  std::string_view name, value_name, summary;
  void (*apply)(Options& options, Text value);
};

constexpr Choice choices[] = {
    {"match-policy", "POLICY", "Which resources a job prefers (lonode)", set_policy},
    {"backfill", "RULE", "Which jobs may pass one that waits (easy)",
     [](Options& o, Text v) { o.scheduler.backfill = row_named(backfills(), v, "backfill").name; }},
    {"queue-order", "ORDER", "Which job comes first (priority)",
     [](Options& o, Text v) { o.order = &row_named(live_orders, v, "queue order"); }},
    {"fair-share", "HALF_LIFE", "Of equal priorities, the user who has used least goes first (off)",
     [](Options& o, Text v) { o.scheduler.rules = fair_share_among_equals(parse_duration(v)); }},
    {"rng", "N", "The start value of the random policy (0)", set_rng},
    {"verify", "BOOL", "Check each match by exhaustive search (false)",
     [](Options& o, Text v) { o.cluster.verify = parse_truth("verify", v); }},
};

// Flux spells keys with -, and the simulator's files with _.
void choose(Options& options, Text key, Text value) {
  row_named(choices, boost::replace_all_copy(key, "_", "-"), "option").apply(options, value);
}

}  // namespace

Options::Options() : order(&live_orders[0]) {}

Invocation parse_arguments(const std::vector<std::string>& arguments) {
  Invocation invocation = CommandLine(choices).parse(arguments);
  decltype(invocation.options) words;
  for (const std::string& word : invocation.others) {
    const auto [key, value] = cut_at(word, '=');
    if (!value) throw InputError("unexpected argument " + quote(word));
    words.emplace_back(key, *value);
  }
  invocation.options.insert(invocation.options.begin(), words.begin(), words.end());
  Options trial;
  for (const auto& [key, value] : invocation.options) choose(trial, key, value);
  return invocation;
}

Options options_from(const Invocation& invocation, const Value& configuration) try {
  Options options;
  if (const Value* table = configuration.find("canopy"))
    for (const Value& member : table->members())
      choose(options, std::string(member.key()), std::string(member.text()));
  for (const auto& [key, value] : invocation.options) choose(options, key, value);
  return options;
} catch (const InputError& error) {
  throw InputError("[canopy] in the instance's configuration", error.what());
}

std::string help() {
  return "Usage: resource-flux [OPTION]...\n"
         "Schedules the Flux instance that FLUX_URI names. The options up to --verify are also\n"
         "keys of the table [canopy] in its configuration; a flag wins.\n\n" +
         CommandLine(choices).describe() + describe_rows("Queue orders", live_orders) +
         describe_rows("Backfill", backfills()) +
         describe_rows("Match policies", describe_policies());
}

}  // namespace canopy::flux
