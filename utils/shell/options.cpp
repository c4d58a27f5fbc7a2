#include "utils/shell/options.hpp"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <sstream>

#include "graphs/dump.hpp"
#include "graphs/readers.hpp"
#include "graphs/writers.hpp"
#include "match/policies/policy.hpp"
#include "resource/text/help.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "utils/engine/state/options.hpp"
#include "utils/engine/subsystems.hpp"
#include "utils/shell/arguments.hpp"

namespace canopy::shell {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;

struct Parsed : Options {
  std::string filters;  // of every -p so far
};

using Value = const std::string&;

struct Option {
  std::string_view name, letter, value_name, summary;
  void (*apply)(Parsed& options, Value value);
};

void add_filters(Parsed& options, Value list) {
  if (list.find_first_not_of(" \t") == std::string::npos) return;
  options.filters += options.filters.empty() ? list : ',' + list;
  options.engine.prune_filters = options.filters;
}

void set_size_hint(Parsed& options, Value hint) {
  options.size_hint = integer_in(hint, "-r", std::numeric_limits<std::int64_t>::min());
}

constexpr Option option_table[] = {
    {"load-file", "L", "FILE", "The machine (conf/default)",
     [](Parsed& o, Value v) { o.machine_file = v; }},
    {"load-format", "f", "FORMAT", "Its format (by its extension)",
     [](Parsed& o, Value v) { o.engine.load_format = v; }},
    {"load-allowlist", "W", "KIND,...", "The kinds of hwloc object to keep (all)",
     [](Parsed& o, Value v) { o.engine.load_allowlist = v; }},
    {"restore", "", "FILE", "Go on from a file that `save` wrote, in place of -L",
     [](Parsed& o, Value v) { o.state_file = v; }},
    {"match-subsystems", "S", "NAME", "The subsystems to match in (CA)",
     [](Parsed& o, Value v) { o.engine.subsystems = v; }},
    {"match-policy", "P", "POLICY", "Which resources a job prefers (first)",
     [](Parsed& o, Value v) { o.engine.policy = v; }},
    {"rng", "", "N", "The start value of the random policy (0)",
     [](Parsed& o, Value v) { o.engine.rng = integer_in(v, "--rng", 0); }},
    {"traverser-policy", "T", "NAME", "simple, or flexible for alternative slots (simple)",
     [](Parsed& o, Value v) { o.engine.traverser = v; }},
    {"match-format", "F", "FORMAT", "How sets are printed (simple)",
     [](Parsed& o, Value v) { o.engine.match_format = v; }},
    {"prune-filters", "p", "HIGH:LOW,...",
     "The totals that `first` and `find` go by; may be repeated (ALL:core,ALL:node)", add_filters},
    {"command", "c", "COMMAND", "Run this in place of standard input; may be repeated",
     [](Parsed& o, Value v) { o.commands.push_back(v); }},
    {"test-output", "t", "FILE", "Write the results to this file (standard output)",
     [](Parsed& o, Value v) { o.results_file = v; }},
    {"graph-output", "o", "BASE", "On exit, write the machine to BASE.FORMAT",
     [](Parsed& o, Value v) { o.dump_base = v; }},
    {"graph-format", "g", "FORMAT", "The format of that file (dot)",
     [](Parsed& o, Value v) { o.dump_format = v; }},
    {"reserve-vtx-vec", "r", "N", "Accepted for old scripts; it has no effect", set_size_hint},
    {"elapse-time", "e", "", "Print timings", [](Parsed& o, Value) { o.shows_timings = true; }},
    {"disable-prompt", "d", "", "No prompt and no line editing",
     [](Parsed& o, Value) { o.hides_prompt = true; }},
    {"verify", "", "", "Check every answer by exhaustive search and every total by a recount",
     [](Parsed& o, Value) { o.engine.verify = true; }},
    {"version", "", "", "Print the version", [](Parsed& o, Value) { o.wants_version = true; }},
    {"help", "h", "", "Print this text", [](Parsed& o, Value) { o.wants_help = true; }},
};

po::options_description describe_options() {
  po::options_description description("Options, with their defaults", help_width);
  for (const Option& option : option_table) {
    const std::string names =
        fmt::format("{}{}{}", option.name, option.letter.empty() ? "" : ",", option.letter);
    if (option.value_name.empty())
      description.add_options()(names.c_str(), option.summary.data());
    else
      description.add_options()(names.c_str(),
                                po::value<std::string>()->value_name(option.value_name.data()),
                                option.summary.data());
  }
  return description;
}

// Boost refuses "--name=", which scripts write when a variable is empty.
std::vector<std::string> with_empty_values_apart(const std::vector<std::string>& arguments) {
  std::vector<std::string> result;
  for (const std::string& argument : arguments) {
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1)
      result.insert(result.end(), {argument.substr(0, argument.size() - 1), ""});
    else
      result.push_back(argument);
  }
  return result;
}

std::string flag_of(std::string_view name) {
  const Option& option = row_named(option_table, name, "option");
  return option.letter.empty() ? fmt::format("--{}", name) : fmt::format("-{}", option.letter);
}

void refuse_second_machine(const Options& options) {
  for (const std::string_view name : {"load-file", "load-format", "load-allowlist"})
    if (options.state_file && options.given.contains(name))
      throw InputError(
          fmt::format("{} cannot go with --restore, whose file holds the machine", flag_of(name)));
}

// -S takes its names in any case.
EngineOptions in_one_spelling(EngineOptions options) {
  options.subsystems = subsystem_choice_named(options.subsystems).name;
  return options;
}

}  // namespace

// The options are applied in turn, not stored in a variables_map, which would refuse a repeat.
Options parse_options(const std::vector<std::string>& arguments) {
  const po::options_description description = describe_options();
  const po::parsed_options parsed =
      po::command_line_parser(with_empty_values_apart(arguments)).options(description).run();
  Parsed options;
  for (const po::option& given : parsed.options) {
    const std::string value = given.value.empty() ? "" : given.value.front();
    if (given.string_key.empty())
      throw InputError("unexpected argument " + quote(value) + "; name the machine with -L");
    const Option& option = row_named(option_table, given.string_key, "option");
    option.apply(options, value);
    options.given.insert(option.name);
  }
  refuse_second_machine(options);
  return options;
}

void require_agreement(const Options& options, const EngineOptions& saved) {
  const auto wanted = state::saved_options(in_one_spelling(options.engine));
  const auto kept = state::saved_options(in_one_spelling(saved));
  for (std::size_t i = 0; i < kept.size(); ++i)
    if (options.given.contains(kept[i].name) && wanted[i].value != kept[i].value)
      throw InputError(
          *options.state_file,
          fmt::format("it was saved with {0} {1}, which cannot change to {2}; leave "
                      "out {0}",
                      flag_of(kept[i].name), quote(kept[i].value), quote(wanted[i].value)));
}

std::string options_help() {
  std::ostringstream help;
  help << "Usage: resource-query -L FILE [OPTION]...\n"
          "       resource-query --restore FILE [OPTION]...\n"
          "Loads a machine, then runs commands from standard input. `help` lists them.\n\n"
       << describe_options() << describe_rows("Machine formats (-f)", readers())
       << describe_rows("Policies (-P)", describe_policies())
       << describe_rows("Match formats (-F)", writers())
       << describe_rows("Graph formats (-g)", dumpers())
       << describe_rows("Subsystems (-S)", subsystem_choices(), &SubsystemChoice::subsystems);
  return help.str();
}

}  // namespace canopy::shell
