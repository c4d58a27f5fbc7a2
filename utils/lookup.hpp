// The vertices that a user names by path, by name or by rank.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "match/schedule/cluster.hpp"
#include "resource/error.hpp"
#include "resource/ledger.hpp"
#include "resource/text/idset.hpp"

namespace canopy {

// Throws InputError if no vertex has the path.
std::vector<VertexId> vertices_at(const Graph& graph, std::string_view path);

struct NoSuchVertex : InputError {
  NoSuchVertex(const std::string& cause, std::string_view word) : InputError(cause), word(word) {}

  std::string word;  // the path, or the first name that is unknown
};

// Those at a path, or one for each name of a hostlist. A name that a node has means that node, even
// if a device has it too. Throws NoSuchVertex, or InputError for a name that is not unique.
std::vector<VertexId> vertices_named(const Ledger& ledger, std::string_view text);

// The topmost of those, in tree order, or without a text the root. Throws InputError for a vertex
// outside the tree too.
std::vector<TreePosition> positions_named(const Ledger& ledger,
                                          std::optional<std::string_view> text);

// Throws InputError unless they are nodes or lie above nodes, and for a window that has ended.
MaintenanceWindow maintenance_of(const Ledger& ledger, std::string_view text, Time start,
                                 Duration duration);

// The change by which those vertices leave, with all beneath them.
TopologyChange removal_of(const Ledger& ledger, std::string_view text);

// The nodes on which a job is booked, in tree order.
std::vector<std::string> node_names_of(const Ledger& ledger, JobId job);

// Throws InputError if one of the ranks has no node.
std::vector<VertexId> nodes_of_ranks(const Ledger& ledger, const Idset& ranks);

// The topmost vertices, of any type, of those ranks that the machine has.
std::vector<VertexId> tops_of_ranks(const Ledger& ledger, const Idset& ranks);

}  // namespace canopy
