// Commands typed at a terminal, with a prompt, line editing, history and completion from libedit.
#pragma once

#include <memory>

#include "utils/engine.hpp"
#include "utils/shell/input.hpp"

namespace canopy::shell {

// Uses the process's own standard streams. The engine supplies the paths to complete.
std::unique_ptr<Input> open_terminal(const Engine& engine, Console& console);

}  // namespace canopy::shell
