// The table that `jobs` prints.
#pragma once

#include <string>

#include "utils/engine.hpp"

namespace canopy::shell {

// A header, and one line for each live job by rising id.
std::string job_table(const Engine& engine, bool with_past);

}  // namespace canopy::shell
