// The inside of one node as an hwloc file gives it, ready to be put beneath any number of vertices.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "resource/error.hpp"
#include "resource/graph_builder.hpp"

namespace canopy {

struct NodeLayout {
  struct Part {
    std::size_t depth;  // 0 directly beneath the node
    KindId kind;
    std::int64_t id;
    Properties properties;
  };

  std::optional<std::string> host;  // none if the file names none, or the allowlist omits `node`
  std::vector<Part> parts;          // in tree order

  void add_beneath(VertexId node, std::int64_t rank, GraphBuilder& builder) const;
};

// The layout's kinds are those of this builder. Throws InputError.
NodeLayout read_node_layout(Source source, std::string_view allowlist, GraphBuilder& builder);

}  // namespace canopy
