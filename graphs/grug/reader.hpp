// GRUG: a machine generated from a recipe in GraphML.
#pragma once

#include "graphs/readers.hpp"

namespace canopy {

Graph read_grug(Source source, const ReadOptions& options);

}  // namespace canopy
