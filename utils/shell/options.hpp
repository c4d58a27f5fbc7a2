// The command line of resource-query.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "utils/engine.hpp"

namespace canopy::shell {

inline constexpr const char* default_machine_file = "conf/default";

struct Options {
  std::string machine_file = default_machine_file;
  std::optional<std::string> state_file;  // in place of the machine
  EngineOptions engine;
  std::string results_file, dump_base;  // empty for none
  std::string dump_format = "dot";
  std::vector<std::string> commands;
  std::int64_t size_hint = 0;
  bool shows_timings = false;
  bool hides_prompt = false;
  bool wants_help = false;
  bool wants_version = false;
  std::set<std::string_view> given;  // the long names of those on the command line
};

// The arguments come without the program's name. Throws std::exception for a bad one.
Options parse_options(const std::vector<std::string>& arguments);

// Throws InputError if the command line gives one of a state file's options another value.
void require_agreement(const Options& options, const EngineOptions& saved);

std::string options_help();

}  // namespace canopy::shell
