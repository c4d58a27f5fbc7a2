// Reads a machine in the JSON Graph Format (Flux RFC 40), shorthand included.
#pragma once

#include "graphs/jgf/scanner.hpp"

namespace canopy {

Graph read_jgf(Source source, JgfRoot root);

}  // namespace canopy
