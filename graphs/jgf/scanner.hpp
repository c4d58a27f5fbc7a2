// Streams the nodes and edges of a JGF text (Flux RFC 40). It builds no tree of the document, so a
// file of any size costs the memory of one node.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "resource/error.hpp"
#include "resource/graph.hpp"
#include "resource/text/idset.hpp"

namespace canopy {

// A node, with the defaults in place of what the file omits. The views of a node or an edge last
// until the visitor returns.
struct JgfNode {
  struct Path {
    std::string_view subsystem, text;
  };

  std::string_view reference;  // the outer id, by which edges name the node
  std::string_view type, basename, name, unit;
  std::int64_t id, uniq_id, rank;
  Amount size;
  Amount thousandths;  // the part of a divisible pool that a job has, or 0 if `size` says it
  bool exclusive, divisible;
  Status status;
  std::vector<Path> paths;  // at least one
  Properties properties;
};

struct JgfEdge {
  std::string_view source, target, subsystem;
  std::string_view relation;  // such as "contains"; empty if the file gives none
};

// An edge in several subsystems comes once for each. One that leads back to a parent, with the
// relation "in" or "draws_from", does not come at all.
// All nodes come before any edge, whatever their order in the file. A list without a function is
// passed over. An InputError that a function throws gets the file and line of its node or edge.
struct JgfVisitor {
  std::function<void(const JgfNode&)> node;
  std::function<void(const JgfEdge&)> edge;
};

// Where the object with the key `graph` is.
enum class JgfRoot { document, scheduling };

// What stands beside the graph.
struct JgfHeader {
  Idset free_ranks;
};

// Throws InputError.
JgfHeader scan_jgf(Source source, JgfRoot root, const JgfVisitor& visitor);

}  // namespace canopy
