// Finds nodes by the ranks of their brokers.
#pragma once

#include <cstdint>
#include <vector>

#include "resource/text/idset.hpp"
#include "resource/tree.hpp"

namespace canopy {

struct RankedNode {
  std::int64_t rank;
  TreePosition position;

  friend auto operator<=>(const RankedNode&, const RankedNode&) = default;
};

// By rising rank. Throws InputError, with the cause alone, for a rank that no node has.
std::vector<RankedNode> nodes_of_ranks(const Graph& graph, const Tree& tree, const Idset& ranks);

}  // namespace canopy
