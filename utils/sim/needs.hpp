// What the choices of a run need of its log and its machine.
#pragma once

#include "utils/sim/machine.hpp"

namespace canopy::sim {

// Throws InputError for an option that the user gave and that would have no effect, because a
// column is missing.
void require_columns(const Options& options, const JobLog& log, const Machine& machine);

// Whether jobs name GPU models and the machine names none, so that heeding them would run none of
// those jobs. Like memory without a figure, models then do not count.
bool lacks_gpu_models(const Machine& machine, const JobLog& log);

}  // namespace canopy::sim
