// The nodes and storage nodes of one graph, by name and by rank. Each of those two tables is made
// when it is first needed.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "resource/graph.hpp"
#include "resource/text/idset.hpp"

namespace canopy {

class NodeIndex {
 public:
  explicit NodeIndex(const Graph& graph);

  // By rising VertexId.
  std::span<const VertexId> nodes() const { return nodes_; }
  void append_with_ranks(const Graph& graph, IdRange ranks, std::vector<VertexId>& out) const;
  // Names are kept as hashes, so now and then this also appends a node of another name.
  void append_maybe_named(const Graph& graph, std::string_view name,
                          std::vector<VertexId>& out) const;

 private:
  struct KeyedNode {
    std::int64_t key;
    VertexId node;
  };

  template <class KeyOf>
  std::span<const KeyedNode> filled(std::vector<KeyedNode>& table, KeyOf key_of_node) const;
  static void append_range(std::span<const KeyedNode> entries, IdRange keys,
                           std::vector<VertexId>& out);

  std::vector<VertexId> nodes_;
  mutable std::vector<KeyedNode> by_rank_, by_name_;  // sorted by key
};

}  // namespace canopy
