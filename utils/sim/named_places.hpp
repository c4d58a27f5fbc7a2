// The nodes of a machine, and the racks and switches above them, by the names that people know.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "resource/graph.hpp"

namespace canopy::sim {

class NamedPlaces {
 public:
  NamedPlaces(const Graph& graph, SubsystemId subsystem);

  // Of a hostlist, or of one path. Throws InputError, with the cause alone, for a name that is
  // unknown or that several have.
  std::vector<std::string> paths_of(std::string_view names) const;

 private:
  bool add(const Graph& graph, SubsystemId subsystem, VertexId vertex);

  std::multimap<std::string, std::string, std::less<>> paths_;  // by name, and by themselves
};

}  // namespace canopy::sim
