// The commands that book, explain, end and list jobs.
#pragma once

#include "utils/shell/commands.hpp"

namespace canopy::shell {

void run_match(Shell& shell, Args args);
void run_multi_match(Shell& shell, Args args);
void run_explain(Shell& shell, Args args);
void run_cat(Shell& shell, Args args);
void run_update(Shell& shell, Args args);
void run_cancel(Shell& shell, Args args);
void run_partial_cancel(Shell& shell, Args args);
void run_jobs(Shell& shell, Args args);
void run_info(Shell& shell, Args args);
void run_list(Shell& shell, Args args);
void run_stat(Shell& shell, Args args);

}  // namespace canopy::shell
