// Finds the vertices of a JGF set in the machine, for `update` and `partial-cancel`.
#pragma once

#include "graphs/jgf/scanner.hpp"
#include "graphs/sets.hpp"

namespace canopy {

// `exclusive` is what a vertex so marked gets: Hold::whole for shorthand, and otherwise Hold::held.
GivenSet read_jgf_set(const Graph& graph, const Tree& tree, Source source, JgfRoot root,
                      Hold exclusive);

Release read_jgf_release(const Graph& graph, const Tree& tree, Source source, JgfRoot root);

}  // namespace canopy
