// resource-query from its arguments to its exit status.
#pragma once

#include <string>
#include <vector>

#include "utils/shell/console.hpp"

namespace canopy::shell {

enum ExitStatus : int { success = 0, failure = 1, verification_failure = 3 };

// The arguments come without the program's name.
ExitStatus run_program(const std::vector<std::string>& arguments, Descriptors descriptors = {});

}  // namespace canopy::shell
