#include "utils/shell/commands.hpp"

#include <fmt/core.h>

#include "resource/text/names.hpp"
#include "resource/text/split.hpp"
#include "utils/shell/job_commands.hpp"
#include "utils/shell/job_words.hpp"
#include "utils/shell/machine_commands.hpp"
#include "utils/shell/picture_commands.hpp"
#include "utils/shell/shell.hpp"

namespace canopy::shell {
namespace {

void describe(const RequestOption& option, std::string& out) {
  out += fmt::format("INFO:   {:30}{}\n", fmt::format("{} {}", option.name, option.value),
                     option.summary);
}

void run_help(Shell& shell, Args args) {
  const auto shown = args.empty() ? commands() : std::span(&command_named(args[0]), 1);
  std::string& out = shell.console().out();
  for (const Command& command : shown) {
    const std::string alias = command.alias.empty() ? "" : fmt::format(" ({})", command.alias);
    out += fmt::format("INFO: {}{} -- {}: {}\n", command.name, alias, command.summary,
                       synopsis(command));
  }
  if (args.empty()) return;
  if (shown.front().usage.text().find("PATH") != std::string_view::npos)
    out += "INFO:   A PATH may also be a unique name, or a hostlist of them: node[0-9]\n";
  if (!shown.front().usage.takes_jobspec()) return;
  if (shown.front().usage.parameter(0) == "OP")
    for (const OperationRules& rules : operations)
      out += fmt::format("INFO:   {:30}{}\n", rules.name, rules.summary);
  describe(shape_option, out);
  for (const RequestOption& option : request_options()) describe(option, out);
}

void run_quit(Shell& shell, Args /*args*/) { shell.quit(); }

constexpr Command table[] = {
    {"match", "m", "OP JOBSPEC", "Find resources for a jobspec", run_match},
    {"multi-match", "M", "OP JOBSPEC JOBSPEC...", "Match jobspecs until one does not fit",
     run_multi_match},
    {"explain", "", "[--json] JOBSPEC|ID", "Say whether a job fits, and what stops it",
     run_explain},
    {"update", "u", "allocate|reserve jgf|jgf_shorthand|rv1exec FILE ID START DURATION",
     "Book a given set", run_update},
    {"cancel", "c", "ID [stats]", "End a job", run_cancel},
    {"partial-cancel", "pc", "ID jgf|rv1exec FILE [stats]", "Free part of an allocation",
     run_partial_cancel},
    {"attach", "j", "FILE", "Grow the machine from JGF", run_attach},
    {"remove", "", "PATH|RANKS true|false", "Shrink it by a path (true) or by ranks (false)",
     run_remove},
    {"find", "f", "EXPRESSION...", "Show the vertices that meet a condition", run_find},
    {"tree", "", "[PATH]", "Show the machine and its jobs, folded", run_tree},
    {"graph", "", "FILE [PATH]", "Draw the same as .svg, .png or .pdf, or dump .dot or .graphml",
     run_graph},
    {"set-status", "t", "PATH up|down", "Open or close a vertex to new jobs", run_set_status},
    {"get-status", "e", "PATH", "Show a vertex's own status", run_get_status},
    {"maintenance", "", "NODES START DURATION",
     "Keep jobs off nodes, a rack or a switch for a time", run_maintenance},
    {"set-property", "p", "PATH KEY=VALUE", "Give a vertex a property", run_set_property},
    {"get-property", "g", "PATH", "Show a vertex's properties", run_get_property},
    {"jobs", "", "[all]", "Show the live jobs, or all, with their times and nodes", run_jobs},
    {"info", "i", "ID", "Show a job's state, start, file and match time", run_info},
    {"list", "l", "", "Show the same for every job", run_list},
    {"stat", "s", "", "Show the count of jobs and their match times", run_stat},
    {"advance", "", "DURATION", "Move the clock forward", run_advance},
    {"save", "", "FILE", "Write the session to a file for --restore", run_save},
    {"cat", "a", "JOBSPEC", "Print a jobspec", run_cat},
    {"help", "h", "[COMMAND]", "Describe the commands", run_help},
    {"quit", "q", "", "Leave the shell", run_quit},
    {"exit", "", "", "Leave the shell, as quit does", run_quit},
};

}  // namespace

std::string_view Synopsis::parameter(std::size_t position) const {
  if (repeats()) position = std::min(position, most_ - 1);
  std::string_view found;
  std::size_t seen = 0;
  for_each_piece(text_, ' ', [&](std::string_view word) {
    if (seen++ == position) found = without_brackets(word.substr(0, word.find("...")));
  });
  return found;
}

std::span<const Command> commands() { return table; }

const Command& command_named(std::string_view name) {
  for (const Command& command : table)
    if (command.name == name || (command.alias == name && !name.empty())) return command;
  return row_named(table, name, "command");
}

std::string synopsis(const Command& command) {
  const std::string_view usage = command.usage.text();
  return fmt::format("{}{}{}", command.name, usage.empty() ? "" : " ", usage);
}

}  // namespace canopy::shell
