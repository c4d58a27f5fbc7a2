// The formats in which the machine is dumped, vertex by vertex, for other programs, in one table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/graph.hpp"

namespace canopy {

using VertexSet = std::vector<bool>;  // by vertex

struct Dumper {
  std::string_view name, summary;  // the name is also the file's extension
  // Appends these vertices, and the edges of every subsystem between them.
  void (*dump_part)(const Graph& graph, const VertexSet& vertices, std::string& out);

  void dump(const Graph& graph, std::string& out) const {
    dump_part(graph, VertexSet(graph.id_limit(), true), out);
  }
};

std::span<const Dumper> dumpers();
// The name may be in any letter case. Throws InputError, with the known names, if there is none.
const Dumper& dumper_named(std::string_view name);

}  // namespace canopy
