// Lengths of time as people write them (Flux RFC 23).
#pragma once

#include <string_view>

#include "planner/time.hpp"

namespace canopy {

// "90", "30m", "1.5h", "2d" or "500ms", rounded up to whole seconds. "inf" and "infinity" are all
// the time up to the horizon, and more than that is refused. Throws InputError, with the cause
// alone.
Duration parse_duration(std::string_view text);

}  // namespace canopy
