// The commands that show the machine.
#pragma once

#include "utils/shell/commands.hpp"

namespace canopy::shell {

void run_graph(Shell& shell, Args args);
void run_tree(Shell& shell, Args args);

}  // namespace canopy::shell
