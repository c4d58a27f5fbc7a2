#include "utils/shell/job_commands.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "match/explain/explanation.hpp"
#include "match/shape.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "resource/text/number.hpp"
#include "utils/shell/arguments.hpp"
#include "utils/shell/blocks.hpp"
#include "utils/shell/job_table.hpp"
#include "utils/shell/job_words.hpp"

namespace canopy::shell {
namespace {

JobId job_id(std::string_view word) { return JobId{integer_in(word, "a job id", 0)}; }

bool wants_stats(Args rest) {
  for (const std::string_view word : rest) one_of(word, "word", {"stats"});
  return !rest.empty();
}

std::size_t claim_count(const Engine& engine, JobId job) {
  const Booking* booking = engine.ledger().find(job);
  return booking ? booking->plan.claims.size() : 0;
}

// A pipe can be read only once, so a file is read before it is parsed.
struct OpenJob {
  const JobWords& words;
  std::shared_ptr<const std::string> text;  // unless it is a shape

  Source source() const { return {words.name, *text}; }
  Jobspec jobspec() const {
    return with_options(text ? read_jobspec(source()) : read_shape(words.name), words.options);
  }
};

std::optional<OpenJob> open_job(Shell& shell, const JobWords& words) try {
  return OpenJob{words, words.is_shape ? nullptr : shell.jobspec_files().text_of(words.name)};
} catch (const InputError& error) {
  const bool looks_like_shape = words.name.find('=') != std::string_view::npos;
  shell.report(
      fmt::format("{}{}", error.what(), looks_like_shape ? "; a shape needs --shape" : ""));
  return std::nullopt;
}

std::optional<Answer> answer_to(Shell& shell, Operation operation, const OpenJob& job) try {
  std::string* const set = &shell.console().results();
  if (job.words.is_plain_file()) return shell.engine().match(operation, job.source(), set);
  return shell.engine().match(operation, job.jobspec(), set);
} catch (const InputError& error) {
  report_on(shell, job.words, error);
  return std::nullopt;
}

// Returns whether later jobs are still to be matched.
bool match_one(Shell& shell, Operation operation, const JobWords& words) {
  const std::optional<OpenJob> job = open_job(shell, words);
  if (!job) return true;
  const std::optional<Answer> valid = answer_to(shell, operation, *job);
  // An invalid jobspec is an error, and is also answered as one that does not fit.
  const Answer answer = valid ? *valid : Answer{Verdict::no_match, shell.engine().next_job()};
  if (operation == Operation::satisfiability)
    print_satisfiability(shell, answer);
  else
    print_answer(shell, answer);
  if (valid && !answer.fits() && shell.console().is_at_terminal())
    shell.console().err() += headline(shell.engine().explain(job->jobspec()));
  return answer.fits();
}

Operation operation_named(std::string_view name) {
  return row_named(operations, name, "operation").operation;
}

Answer answer_to_update(Shell& shell, JobId job, const SetReader& reader, Source given,
                        Window window) try {
  return shell.engine().update(job, reader, given, window, &shell.console().results());
} catch (const JobIdInUse&) {
  throw;
} catch (const InputError& error) {
  shell.report(error.what());
  return {Verdict::no_match, job};
}

// A jobspec may be in a file whose name is a number.
bool names_a_job(const JobWords& words) {
  std::error_code absent;
  return !words.is_shape && parse_digits(words.name) &&
         !std::filesystem::is_regular_file(words.name, absent);
}

void explain_job(Shell& shell, JobId job, bool wants_json) {
  const Explanation explanation = shell.engine().explain_job(job);
  const JobRecord& record = shell.engine().job(job);
  std::string& results = shell.console().results();
  if (!wants_json && record.state == JobState::reserved)
    results +=
        fmt::format("Job {} is reserved for {}.\n", number_of(job), seconds_of(record.start));
  results += wants_json ? as_json(explanation) : as_text(explanation);
}

void print_record(Shell& shell, const JobRecord& record) {
  shell.console().out() += fmt::format(
      "INFO: {}, {}, {}, {}, {:g}\n", number_of(record.id), name_of(record.state),
      seconds_of(record.start), shell.engine().jobs().source_name(record), record.match_seconds);
}

}  // namespace

void run_match(Shell& shell, Args args) {
  const Operation operation = operation_named(args[0]);
  match_one(shell, operation, only_job(args.subspan(1), "match"));
}

void run_multi_match(Shell& shell, Args args) {
  const Operation operation = operation_named(args[0]);
  for (const JobWords& job : split_jobs(args.subspan(1)))
    if (!match_one(shell, operation, job)) return;
}

void run_explain(Shell& shell, Args args) {
  std::vector<std::string_view> rest(args.begin(), args.end());
  const bool wants_json = std::erase(rest, "--json") > 0;
  const JobWords words = only_job(rest, "explain");
  if (names_a_job(words)) {
    if (!words.options.empty()) throw InputError("the id of a job takes no options");
    return explain_job(shell, job_id(words.name), wants_json);
  }
  const std::optional<OpenJob> job = open_job(shell, words);
  if (!job) return;
  try {
    const Explanation explanation = shell.engine().explain(job->jobspec());
    shell.console().results() += wants_json ? as_json(explanation) : as_text(explanation);
  } catch (const InputError& error) {
    report_on(shell, words, error);
  }
}

void run_cat(Shell& shell, Args args) {
  const JobWords words = only_job(args, "cat");
  const std::optional<OpenJob> job = open_job(shell, words);
  if (!job) return;
  try {
    const std::string text =
        words.is_plain_file() ? std::string(without_bom(*job->text)) : jobspec_text(job->jobspec());
    shell.console().out() +=
        fmt::format("{}{}INFO: Jobspec in {}\n", text,
                    text.empty() || text.ends_with('\n') ? "" : "\n", words.name);
  } catch (const InputError& error) {
    report_on(shell, words, error);
  }
}

void run_update(Shell& shell, Args args) {
  one_of(args[0], "operation", {"allocate", "reserve"});
  const SetReader& reader = set_reader_named(args[1]);
  const JobId job = job_id(args[3]);
  const Time start = time_at(integer_in(args[4], "the start", 0, seconds_of(horizon) - 1));
  const Duration duration{integer_in(args[5], "the duration", 1)};
  const Window window{start, start + std::min(duration, horizon - start)};
  const NamedFile given(args[2], limits::machine_bytes);
  print_answer(shell, answer_to_update(shell, job, reader, given.source(), window));
  shell.engine().count_on_from(job);
}

void run_cancel(Shell& shell, Args args) {
  const JobId job = job_id(args[0]);
  if (!wants_stats(args.subspan(1))) return shell.engine().cancel(job);
  const std::size_t claims = claim_count(shell.engine(), job);
  shell.engine().cancel(job);
  print_cancel_stats(shell, "CANCEL", claims, 0);
}

void run_partial_cancel(Shell& shell, Args args) {
  const JobId job = job_id(args[0]);
  const SetReader& reader = set_reader_named(args[1]);
  const bool shows_stats = wants_stats(args.subspan(3));
  // Reading the job's claims costs far more than freeing a few of them.
  const std::size_t claims = shows_stats ? claim_count(shell.engine(), job) : 0;
  shell.engine().cancel_part(job, reader, NamedFile(args[2], limits::machine_bytes).source());
  if (shows_stats)
    print_cancel_stats(shell, "PARTIAL CANCEL", claims, claim_count(shell.engine(), job));
}

void run_jobs(Shell& shell, Args args) {
  for (const std::string_view word : args) one_of(word, "word", {"all"});
  shell.console().out() += job_table(shell.engine(), /*with_past=*/!args.empty());
}

void run_info(Shell& shell, Args args) { print_record(shell, shell.engine().job(job_id(args[0]))); }

void run_list(Shell& shell, Args /*args*/) {
  for (const JobRecord& record : shell.engine().jobs().all()) print_record(shell, record);
}

void run_stat(Shell& shell, Args /*args*/) {
  const JobRecords& jobs = shell.engine().jobs();
  const MatchTimes times = jobs.match_times();
  shell.console().out() += fmt::format(
      "INFO: Num. of Jobs Matched: {}\n"
      "INFO: Min. Match Time: {:g}\n"
      "INFO: Max. Match Time: {:g}\n"
      "INFO: Avg. Match Time: {:g}\n",
      jobs.all().size(), times.least, times.most, times.mean);
}

}  // namespace canopy::shell
