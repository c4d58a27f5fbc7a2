// The words that stand for a jobspec: a file or --shape SHAPE, and the options that go with it.
#pragma once

#include <vector>

#include "match/jobspec/shape_options.hpp"
#include "resource/error.hpp"
#include "utils/shell/commands.hpp"

namespace canopy::shell {

inline constexpr RequestOption shape_option{"--shape", "SHAPE",
                                            "In place of a file: node=2/slot=4/[core=8;gpu]"};

// Views into the command line.
struct JobWords {
  std::string_view name;  // of the file, or the shape itself
  bool is_shape = false;
  std::vector<GivenOption> options;

  bool is_plain_file() const { return !is_shape && options.empty(); }
};

// An option goes with the jobspec before it, or else with the first. Both throw InputError; the
// second with the usage of the command, unless there is exactly one jobspec.
std::vector<JobWords> split_jobs(Args words);
JobWords only_job(Args words, std::string_view command);

// Reports an error about the job, with a mark under the fault if that lies in its shape.
void report_on(Shell& shell, const JobWords& job, const InputError& error);

}  // namespace canopy::shell
