// What the Tab key offers, worked out from the command table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "utils/engine.hpp"

namespace canopy::shell {

struct Completion {
  std::string insertion;             // what all the choices add to the last word
  std::vector<std::string> choices;  // sorted
};

// `line` is the text before the cursor. Throws InputError if it cannot be cut into words.
Completion complete(const Engine& engine, std::string_view line);

}  // namespace canopy::shell
