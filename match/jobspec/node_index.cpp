#include "match/jobspec/node_index.hpp"

#include <algorithm>
#include <functional>

#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

std::int64_t key_of(std::string_view name) {
  return static_cast<std::int64_t>(std::hash<std::string_view>()(name));
}

}  // namespace

NodeIndex::NodeIndex(const Graph& graph) {
  std::vector<char> is_node_kind(graph.kind_count());
  for (std::uint32_t kind = 0; kind < is_node_kind.size(); ++kind)
    is_node_kind[kind] = graph.is_node_type(graph.kind(KindId{kind}).type);

  for (std::uint32_t index = 0, count = 0; index < graph.id_limit(); index += count) {
    const VertexId vertex{index};
    const bool is_node = is_node_kind[index_of(graph.kind_id(vertex))];
    count = is_node ? 1 : graph.vertices().run_length(vertex);
    if (is_node && !graph.has_left(vertex)) nodes_.push_back(vertex);
  }
}

template <class KeyOf>
std::span<const NodeIndex::KeyedNode> NodeIndex::filled(std::vector<KeyedNode>& table,
                                                        KeyOf key_of_node) const {
  if (table.empty()) {
    for (const VertexId node : nodes_) table.push_back({key_of_node(node), node});
    std::ranges::sort(table, {}, &KeyedNode::key);
  }
  return table;
}

void NodeIndex::append_with_ranks(const Graph& graph, IdRange ranks,
                                  std::vector<VertexId>& out) const {
  append_range(filled(by_rank_, [&](VertexId node) { return graph.rank(node); }), ranks, out);
}

void NodeIndex::append_maybe_named(const Graph& graph, std::string_view name,
                                   std::vector<VertexId>& out) const {
  const std::int64_t key = key_of(name);
  append_range(filled(by_name_, [&](VertexId node) { return key_of(graph.name(node)); }),
               {key, key}, out);
}

void NodeIndex::append_range(std::span<const KeyedNode> entries, IdRange keys,
                             std::vector<VertexId>& out) {
  for (auto entry = std::ranges::lower_bound(entries, keys.first, {}, &KeyedNode::key);
       entry != entries.end() && entry->key <= keys.last; ++entry)
    out.push_back(entry->node);
}

}  // namespace canopy
