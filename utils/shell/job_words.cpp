#include "utils/shell/job_words.hpp"

#include "match/shape.hpp"
#include "resource/text/names.hpp"
#include "resource/text/split.hpp"
#include "utils/shell/shell.hpp"

namespace canopy::shell {
namespace {

// Hands that are used to a Unix shell write --shape='...' and --shape="...".
std::string_view unquoted(std::string_view value) {
  const bool is_quoted = value.size() >= 2 && value.front() == value.back() &&
                         (value.front() == '\'' || value.front() == '"');
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

GivenOption take_option(Args& words) {
  auto [name, value] = cut_at(words.front(), '=');
  words = words.subspan(1);
  static const auto known = [] {
    std::vector<RequestOption> all{shape_option};
    all.insert(all.end(), request_options().begin(), request_options().end());
    return all;
  }();
  row_named(known, name, "option");
  if (!value) {
    if (words.empty() || words.front().starts_with("--"))
      throw InputError(std::string(name) + " needs a value");
    value = words.front();
    words = words.subspan(1);
  }
  return {name, unquoted(*value)};
}

}  // namespace

std::vector<JobWords> split_jobs(Args words) {
  std::vector<JobWords> jobs;
  std::vector<GivenOption> leading;
  while (!words.empty()) {
    if (!words.front().starts_with("--")) {
      jobs.push_back({words.front(), false, std::exchange(leading, {})});
      words = words.subspan(1);
    } else if (const GivenOption option = take_option(words); option.name == shape_option.name) {
      jobs.push_back({option.value, true, std::exchange(leading, {})});
    } else {
      (jobs.empty() ? leading : jobs.back().options).push_back(option);
    }
  }
  if (!leading.empty()) throw InputError("these options need a file or a --shape to go with");
  return jobs;
}

JobWords only_job(Args words, std::string_view command) {
  std::vector<JobWords> jobs = split_jobs(words);
  if (jobs.size() != 1) throw InputError("usage: " + synopsis(command_named(command)));
  return std::move(jobs.front());
}

void report_on(Shell& shell, const JobWords& job, const InputError& error) {
  const auto fault = job.is_shape ? fault_in(job.name, error) : std::nullopt;
  if (!fault) return shell.report(error.what());
  shell.report("--shape: " + fault->cause);
  shell.console().err() += fault->picture;
}

}  // namespace canopy::shell
