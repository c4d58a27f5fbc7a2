// The vertices that a user names by path or by rank.
#pragma once

#include <string_view>
#include <vector>

#include "resource/ledger.hpp"
#include "resource/text/idset.hpp"

namespace canopy {

// Throws InputError if no vertex has the path.
std::vector<VertexId> vertices_at(const Graph& graph, std::string_view path);

// Throws InputError if one of the ranks has no node.
std::vector<VertexId> nodes_of_ranks(const Ledger& ledger, const Idset& ranks);

// The topmost vertices, of any type, of those ranks that the machine has.
std::vector<VertexId> tops_of_ranks(const Ledger& ledger, const Idset& ranks);

}  // namespace canopy
