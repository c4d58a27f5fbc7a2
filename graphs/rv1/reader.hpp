// R version 1 (Flux RFC 20) as a machine.
#pragma once

#include "graphs/readers.hpp"

namespace canopy {

// The graph under `scheduling` if there is one, and else the nodes of the execution part.
Graph read_r(Source source, const ReadOptions& options);
// The same as a live instance has it, in which the execution part has the last word.
Graph read_r_of_instance(Source source);
// The execution part alone.
Graph read_r_execution(Source source, const ReadOptions& options);
// Both kinds of file are called .json, and Flux keeps its JGF inside R.
Graph read_jgf_or_r(Source source, const ReadOptions& options);

}  // namespace canopy
