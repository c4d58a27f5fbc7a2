// Texts by which what has been compiled from a jobspec is found again. They are quick to make, and
// are not meant to be read.
#pragma once

#include <string>

#include "match/jobspec.hpp"

namespace canopy {

// Equal for jobspecs that ask for the same resources.
std::string resources_key(const Jobspec& jobspec);
// Equal for those that differ in nothing but where they were written.
std::string jobspec_key(const Jobspec& jobspec);

}  // namespace canopy
