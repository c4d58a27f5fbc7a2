#include "utils/flux/options.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options.hpp>
#include <sstream>

#include "match/policies/policy.hpp"
#include "match/schedule/backfill/queue.hpp"
#include "resource/text/help.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::flux {
namespace {

namespace po = boost::program_options;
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

void set_verify(Options& options, Text value) {
  if (value != "true" && value != "false")
    throw InputError("verify must be true or false, got " + quote(value));
  options.cluster.verify = value == "true";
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
    {"rng", "N", "The start value of the random policy (0)", set_rng},
    {"verify", "BOOL", "Check each match by exhaustive search (false)", set_verify},
};

// Flux spells keys with -, and the simulator's files with _.
void choose(Options& options, Text key, Text value) {
  row_named(choices, boost::replace_all_copy(key, "_", "-"), "option").apply(options, value);
}

po::options_description describe_flags() {
  constexpr unsigned width = 100;
  po::options_description description("Options, with their defaults", width);
  for (const Choice& choice : choices) {
    auto* const value = po::value<std::string>()->value_name(choice.value_name.data());
    if (choice.value_name == "BOOL") value->implicit_value("true");
    description.add_options()(choice.name.data(), value, choice.summary.data());
  }
  description.add_options()("version", "Print the version")("help,h", "Print this text");
  return description;
}

}  // namespace

Options::Options() : order(&live_orders[0]) {}

Invocation parse_arguments(const std::vector<std::string>& arguments) try {
  const po::options_description description = describe_flags();
  const po::parsed_options parsed = po::command_line_parser(arguments).options(description).run();
  Invocation invocation;
  for (const po::option& given : parsed.options) {
    const std::string value = given.value.empty() ? "true" : given.value.front();
    if (given.string_key == "help")
      invocation.wants_help = true;
    else if (given.string_key == "version")
      invocation.wants_version = true;
    else if (!given.string_key.empty())
      invocation.choices.emplace_back(given.string_key, value);
    else if (const auto [key, after] = cut_at(value, '='); after)
      invocation.choices.emplace_back(key, *after);
    else
      throw InputError("unexpected argument " + quote(value));
  }
  Options trial;
  for (const auto& [key, value] : invocation.choices) choose(trial, key, value);
  return invocation;
} catch (const po::error& error) {
  throw InputError(error.what());
}

Options options_from(const Invocation& invocation, const Value& configuration) try {
  Options options;
  if (const Value* table = configuration.find("canopy"))
    for (const Value& member : table->members())
      choose(options, std::string(member.key()), std::string(member.text()));
  for (const auto& [key, value] : invocation.choices) choose(options, key, value);
  return options;
} catch (const InputError& error) {
  throw InputError("[canopy] in the instance's configuration", error.what());
}

std::string help() {
  std::ostringstream text;
  text << "Usage: resource-flux [OPTION]...\n"
          "Schedules the Flux instance that FLUX_URI names. The options up to --verify are also\n"
          "keys of the table [canopy] in its configuration; a flag wins.\n\n"
       << describe_flags() << describe_rows("Queue orders", live_orders)
       << describe_rows("Backfill", backfills())
       << describe_rows("Match policies", describe_policies());
  return text.str();
}

}  // namespace canopy::flux
