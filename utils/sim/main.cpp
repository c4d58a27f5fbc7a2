// resource-sim: flags in, results out.
#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "match/policies/policy.hpp"
#include "match/schedule/backfill/queue.hpp"
#include "resource/text/help.hpp"
#include "resource/text/input_files.hpp"
#include "resource/text/number.hpp"
#include "utils/program/command_line.hpp"
#include "utils/program/report.hpp"
#include "utils/sim/results/progress_bar.hpp"
#include "utils/sim/results/results.hpp"
#include "utils/sim/simulate.hpp"
#include "utils/sim/victims.hpp"

namespace canopy::sim {
namespace {

namespace fs = std::filesystem;

struct Invocation {
  std::string options_file, csv_file, report_file;
  Settings flags;
  std::vector<Axis> axes;
  std::vector<JobColumn> csv_columns;
  unsigned threads = std::thread::hardware_concurrency();
  bool wants_json = false;
};

using Text = const std::string&;

void set_threads(Invocation& invocation, Text value) {
  constexpr std::int64_t most = 1024;
  const std::int64_t threads = parse_integer(value).value_or(0);
  if (threads < 1 || threads > most)
    throw InputError(
        fmt::format("threads must be a whole number from 1 to {}, got {}", most, quote(value)));
  invocation.threads = threads;
}

// What is asked of the program, as against the choices of a run.
struct Flag {
  std::string_view name, value_name, summary;
  void (*apply)(Invocation& invocation, Text value);
};

constexpr Flag program_flags[] = {
    {"sweep", "KEY=A,B,...", "Run with each of these values; may be repeated",
     [](Invocation& i, Text v) { i.axes.push_back(parse_axis(v)); }},
    {"threads", "N", "The runs of a sweep that go at once (one for each core)", set_threads},
    {"json", "", "Print the totals as JSON, one line a run",
     [](Invocation& i, Text) { i.wants_json = true; }},
    {"out", "FILE", "Write each job's start, end and nodes as CSV",
     [](Invocation& i, Text v) { i.csv_file = v; }},
    {"out_columns", "NAME,...",
     "Add all, or submit, wait, recorded_wait, user, account, partition, cpus, gpus",
     [](Invocation& i, Text v) { i.csv_columns = job_columns_named(v); }},
    {"report", "FILE", "Write a report with plots as one page of HTML",
     [](Invocation& i, Text v) { i.report_file = v; }},
};

Invocation invocation_of(const CommandLine::Arguments& arguments) {
  if (arguments.others.size() > 1)
    throw InputError("unexpected argument " + quote(arguments.others[1]) +
                     "; there is one options file");
  Invocation invocation{arguments.others.empty() ? "" : arguments.others.front()};
  for (const auto& [name, value] : arguments.options) {
    const auto* const flag = std::ranges::find(program_flags, name, &Flag::name);
    if (flag != std::end(program_flags))
      flag->apply(invocation, value);
    else
      invocation.flags.emplace_back(name, value);
  }
  return invocation;
}

std::string help(const CommandLine& command_line) {
  return "Usage: resource-sim [OPTIONS_FILE] [OPTION]...\n"
         "Replays a job log on a machine. The options up to --verify are also keys of a JSON or\n"
         "YAML file, with _ for -; a flag wins.\n\n" +
         command_line.describe() + describe_rows("Queue orders", queue_orders) +
         describe_rows("Backfill", backfills()) +
         describe_rows("Match policies", describe_policies()) +
         describe_rows("Victim orders", victim_orders);
}

// A run can be long, so a slip in the name of an output is refused before it.
void check_output(Text file) {
  if (file.empty()) return;
  std::error_code absent;
  if (!fs::is_directory(fs::absolute(file).parent_path(), absent))
    throw InputError(file, "there is no such folder to write into");
  refuse_overwriting(file);
}

void check_outputs(Text csv, Text report) {
  check_output(csv);
  check_output(report);
  if (!csv.empty() && !report.empty() &&
      fs::weakly_canonical(fs::absolute(csv)) == fs::weakly_canonical(fs::absolute(report)))
    throw InputError(report, "this output would overwrite the file of --out");
}

std::string replay(const Invocation& invocation) {
  if (!invocation.csv_columns.empty() && invocation.csv_file.empty())
    throw InputError("--out-columns needs --out");
  const InputProtection protection;
  Settings settings;
  if (!invocation.options_file.empty()) settings = read_settings(invocation.options_file);
  settings.insert(settings.end(), invocation.flags.begin(), invocation.flags.end());
  const Sweep sweep(settings, invocation.axes, [&](Options& options) {
    options.keeps_history = !invocation.report_file.empty();
  });
  check_outputs(invocation.csv_file, invocation.report_file);

  std::vector<Outcome> runs;
  {
    ProgressBar progress(sweep.job_count());
    runs = sweep.run(invocation.threads, {.job_done = [&] { progress.advance(); }});
  }
  if (!invocation.csv_file.empty())
    write_job_csv(invocation.csv_file, runs, invocation.csv_columns);
  if (!invocation.report_file.empty()) write_report(invocation.report_file, runs);
  return invocation.wants_json ? summary_json(runs) : summary_table(runs);
}

std::string run_program(const std::vector<std::string>& arguments) {
  const CommandLine command_line(option_table(), program_flags);
  const CommandLine::Arguments given = command_line.parse(arguments);
  if (given.wants_help) return help(command_line);
  if (given.wants_version) return "resource-sim (Canopy) " CANOPY_VERSION "\n";
  return replay(invocation_of(given));
}

}  // namespace
}  // namespace canopy::sim

int main(int argc, char** argv) {
  // A closed pipe or a file size limit is then a failed write, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return canopy::run_and_report([&] { return canopy::sim::run_program({argv + 1, argv + argc}); });
}
