// The loop that reads commands and runs them on an engine.
#pragma once

#include <string_view>
#include <vector>

#include "utils/engine.hpp"
#include "utils/shell/console.hpp"
#include "utils/shell/input.hpp"
#include "utils/shell/jobspec_files.hpp"

namespace canopy::shell {

class Shell {
 public:
  Shell(Engine& engine, Console& console, Input& input, bool shows_timings)
      : engine_(engine), console_(console), input_(input), shows_timings_(shows_timings) {}

  // Runs until `quit` or the end of the input, and returns whether no command failed. Bad input
  // fails one command; StreamError and VerificationError end the run.
  bool run();

  Engine& engine() { return engine_; }
  Console& console() { return console_; }
  JobspecFiles& jobspec_files() { return jobspec_files_; }
  bool shows_timings() const { return shows_timings_; }

  // Both mark the command as failed: the first with a line on standard error, the second with a
  // reply that scripts expect among the results.
  void report(std::string_view cause);
  void refuse(std::string_view reply);
  void quit() { has_quit_ = true; }

 private:
  void execute(std::string_view line);

  Engine& engine_;
  Console& console_;
  Input& input_;
  JobspecFiles jobspec_files_;
  bool shows_timings_;
  bool has_quit_ = false;
  bool has_failed_ = false;
  std::vector<std::string_view> words_;
};

// "ERROR: ", then the text on one line.
std::string error_line(std::string_view text);

}  // namespace canopy::shell
