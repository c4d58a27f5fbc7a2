// The commands that search, change and save the machine, and move its clock.
#pragma once

#include "utils/shell/commands.hpp"

namespace canopy::shell {

void run_attach(Shell& shell, Args args);
void run_remove(Shell& shell, Args args);
void run_find(Shell& shell, Args args);
void run_set_status(Shell& shell, Args args);
void run_get_status(Shell& shell, Args args);
void run_maintenance(Shell& shell, Args args);
void run_set_property(Shell& shell, Args args);
void run_get_property(Shell& shell, Args args);
void run_advance(Shell& shell, Args args);
void run_save(Shell& shell, Args args);

}  // namespace canopy::shell
