// The options that a state file holds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "utils/engine.hpp"

namespace canopy::state {

struct SavedOption {
  std::string_view name;  // the long name of the shell's option
  std::string value;
};

std::vector<SavedOption> saved_options(const EngineOptions& options);

}  // namespace canopy::state
