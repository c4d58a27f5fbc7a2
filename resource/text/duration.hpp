// Lengths of time as people write them (Flux RFC 23), and as Slurm does.
#pragma once

#include <optional>
#include <string_view>

#include "planner/time.hpp"

namespace canopy {

// "90", "30m", "1.5h", "2d" or "500ms", rounded up to whole seconds, or one of Slurm's forms that
// has a colon or a dash. "inf" and "UNLIMITED" are all the time up to the horizon, and more than
// that is refused. Throws InputError, with the cause alone.
Duration parse_duration(std::string_view text);

// "MINUTES", "MM:SS", "HH:MM:SS", "DD-HH", "DD-HH:MM" or "DD-HH:MM:SS", in seconds, or else
// nothing.
std::optional<double> parse_slurm_time(std::string_view text);

}  // namespace canopy
