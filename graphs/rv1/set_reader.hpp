// Finds what the R_lite of an R document names in the machine, for `update` and `partial-cancel`.
#pragma once

#include "graphs/sets.hpp"

namespace canopy {

// The document's times are not read.
GivenSet read_rv1exec_set(const Graph& graph, const Tree& tree, Source source);

// Only the ranks are read.
Release read_rv1exec_release(const Graph& graph, const Tree& tree, Source source);

}  // namespace canopy
