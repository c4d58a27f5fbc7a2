// A set as R sees it: nodes, each with the ids of its cores and GPUs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "graphs/writers.hpp"

namespace canopy {

struct Execution {
  struct Node {
    std::int64_t rank;
    TreePosition position;
    std::uint32_t group;  // nodes with the same children are one group
  };

  std::vector<Node> nodes;  // by rising rank
  // From the text of `children`. Groups count from 0, and some may have no node.
  std::map<std::string, std::uint32_t, std::less<>> groups;
};

// Throws InputError for a node without a rank, or a core or GPU without an id.
Execution execution_of(const Listing& listing);

}  // namespace canopy
