// The vertices that the nodes of one JGF file stand for, by the ids that its edges use.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "resource/graph.hpp"

namespace canopy {

class References {
 public:
  // Throws InputError if the id is taken.
  void add(std::string_view id, VertexId vertex);
  // no_vertex if no node has the id.
  VertexId find(std::string_view id) const;

 private:
  // Nearly all files number their nodes, and so need no hashing.
  std::vector<VertexId> by_number_;
  std::unordered_map<std::string, VertexId> others_;
  std::size_t count_ = 0;
};

}  // namespace canopy
