// R as a live Flux instance means it. The execution part says which ranks, cores and GPUs there are
// and how they are numbered, and a graph adds only how they lie.
#pragma once

#include <map>

#include "resource/placement.hpp"
#include "resource/text/document.hpp"

namespace canopy {

// By their rank in the execution part.
using NodesByRank = std::map<std::int64_t, VertexId>;

// The graph with the ranks and ids of the execution part, and without the nodes, cores and GPUs
// that it lacks. Flux leaves a graph as it is when it excludes a node or starts a nested instance.
Graph fitted_to_instance(const Graph& graph, const NodesByRank& nodes, const Value& execution);

// The cores and GPUs of a job's execution part, as far as the machine still has them. All those of
// a node stand for the whole node.
std::vector<Claim> claims_of_execution(const Graph& graph, const Tree& tree,
                                       const Value& execution);

}  // namespace canopy
