// A machine in YAML, in the words of a jobspec.
#pragma once

#include "graphs/readers.hpp"

namespace canopy {

Graph read_yaml_machine(Source source, const ReadOptions& options);

}  // namespace canopy
