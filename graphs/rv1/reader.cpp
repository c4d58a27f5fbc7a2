#include "graphs/rv1/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "graphs/jgf/reader.hpp"
#include "graphs/rv1/document.hpp"
#include "graphs/rv1/instance.hpp"
#include "graphs/rv1/outline.hpp"
#include "resource/graph_builder.hpp"
#include "resource/limits.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

// It stops counting just past the limit, so that it cannot overflow.
std::size_t count_vertices(std::span<const RankGroup> groups) {
  const auto capped = [](std::uint64_t count) { return std::min(count, limits::vertices + 1); };
  std::size_t count = 1;
  for (const RankGroup& group : groups) {
    std::size_t per_host = 1;
    for (const auto& children : group.children)
      per_host = capped(per_host + capped(children.ids.size()));
    count = capped(count + per_host * group.hosts.size());
  }
  return count;
}

// Makes a machine of the execution part, or adds to the graph under `scheduling` what only that
// part has: properties, and the cores and GPUs of nodes that shorthand left empty.
class RLoader {
 public:
  RLoader() : root_(builder_.add_vertex(kind("cluster", "cluster"), 0)) {
    builder_.set_root(subsystem_, root_);
  }

  explicit RLoader(const Graph& graph) : graph_(&graph), builder_(graph) {
    for (std::uint32_t index = 0; index < graph.vertex_count(); ++index) {
      const auto vertex = VertexId(index);
      next_uniq_id_ = std::max(next_uniq_id_, std::uint64_t(graph.uniq_id(vertex)) + 1);
      if (!graph.is_node_type(graph.type(vertex))) continue;
      graph_nodes_by_name_.emplace(graph.name(vertex), vertex);
      graph_nodes_by_rank_.emplace(graph.rank(vertex), vertex);
    }
  }

  const NodesByRank& nodes() const { return nodes_; }

  // It can be called once.
  Graph load(const Value& execution) {
    const std::vector<RankGroup> groups = rank_groups_in(execution);
    const Value* blamed = &execution.required("R_lite");
    try {
      builder_.reserve(count_vertices(groups));
      for (const RankGroup& group : groups) {
        blamed = group.element;
        add_group(group);
      }
    } catch (const InputError& error) {
      blamed->fail(error.what());
    }
    if (const Value* properties = execution.find("properties");
        properties && !properties->is_null())
      add_properties(*properties);
    return std::move(builder_).build();
  }

 private:
  KindId kind(std::string_view type, std::string_view basename) {
    return builder_.kind({builder_.type(type), std::string(basename)});
  }

  void add_group(const RankGroup& group) {
    std::vector<std::optional<KindId>> kinds(group.children.size());  // once one is made
    for (const RankGroup::Host& host : group.hosts) {
      const VertexId node = graph_ ? find_node(host) : add_node(host);
      nodes_.emplace_hint(nodes_.end(), host.rank, node);
      if (graph_ && !is_empty(node)) continue;
      for (std::size_t i = 0; i < kinds.size(); ++i) {
        const auto& [type, ids] = group.children[i];
        if (ids.empty()) continue;
        if (!kinds[i]) kinds[i] = kind(type, type);
        add_children(node, *kinds[i], ids);
      }
    }
  }

  VertexId add_node(const RankGroup::Host& host) {
    const HostName name = split_host_name(host.name);
    if (!node_kind_ || builder_.vertices().kinds()[index_of(*node_kind_)].basename != name.prefix)
      node_kind_ = kind("node", name.prefix);
    const VertexId node = builder_.add_vertex(*node_kind_, name.number.value_or(-1), host.rank);
    builder_.set_name(node, host.name);
    builder_.add_edge(subsystem_, root_, node);
    return node;
  }

  // The name goes first, since the R of a nested instance has new ranks and its graph the old ones.
  VertexId find_node(const RankGroup::Host& host) const {
    const auto ranked = graph_nodes_by_rank_.find(host.rank);
    const auto named = graph_nodes_by_name_.find(host.name);
    const bool has_name = named != graph_nodes_by_name_.end();
    if (ranked != graph_nodes_by_rank_.end() &&
        (!has_name || graph_->name(ranked->second) == host.name))
      return ranked->second;
    if (has_name) return named->second;
    throw InputError(fmt::format("the graph under 'scheduling' has no node {}, nor one of rank {}",
                                 quote(host.name), host.rank));
  }

  bool is_empty(VertexId node) const {
    const auto subsystem = graph_->find_subsystem(containment);
    return subsystem && graph_->children(*subsystem, node).empty();
  }

  void add_children(VertexId node, KindId child_kind, const Idset& ids) {
    const std::int64_t rank = builder_.vertices().rank(node);
    const auto first = VertexId(builder_.vertices().size());
    for (const IdRange range : ids.ranges())
      builder_.add_vertices({child_kind, range.first, rank}, range.size());
    if (graph_)
      for (std::size_t child = index_of(first); child < builder_.vertices().size(); ++child)
        builder_.set_uniq_id(VertexId(child), std::int64_t(next_uniq_id_++));
    builder_.add_edges(subsystem_, node, first, ids.size());
  }

  void add_properties(const Value& properties) {
    std::map<VertexId, std::vector<std::string_view>> by_node;
    for (const Value& property : properties.members()) {
      const Idset ranks = idset_in(property);
      for (const IdRange range : ranks.ranges())
        for (auto node = nodes_.lower_bound(range.first);
             node != nodes_.end() && node->first <= range.last; ++node)
          by_node[node->second].push_back(property.key());
    }
    for (auto& [node, texts] : by_node) {
      std::ranges::sort(texts);  // a bare key comes before the same key with a value
      Properties own = graph_ ? graph_->properties(node) : Properties();
      for (const std::string_view text : texts) add_property(text, own);
      builder_.set_properties(node, own);
    }
  }

  const Graph* graph_ = nullptr;
  std::map<std::string, VertexId> graph_nodes_by_name_;
  std::map<std::int64_t, VertexId> graph_nodes_by_rank_;
  std::uint64_t next_uniq_id_ = 0;

  GraphBuilder builder_;
  SubsystemId subsystem_ = builder_.subsystem(containment);
  VertexId root_ = no_vertex;
  NodesByRank nodes_;
  std::optional<KindId> node_kind_;  // of the last one
};

Graph read_whole(Source source, const Document& outline) {
  const Value& execution = execution_in(outline);
  if (!has_graph(outline)) return RLoader().load(execution);
  const Graph graph = read_jgf(source, JgfRoot::scheduling);
  return RLoader(graph).load(execution);
}

}  // namespace

Graph read_r(Source source, const ReadOptions& /*options*/) {
  return read_whole(source, read_outline(source));
}

Graph read_r_of_instance(Source source) {
  const Document outline = read_outline(source);
  const Value& execution = execution_in(outline);
  if (!has_graph(outline)) return RLoader().load(execution);
  const Graph graph = read_jgf(source, JgfRoot::scheduling);
  RLoader loader(graph);
  return fitted_to_instance(loader.load(execution), loader.nodes(), execution);
}

Graph read_r_execution(Source source, const ReadOptions& /*options*/) {
  const Document outline = read_outline(source);
  return RLoader().load(execution_in(outline));
}

Graph read_jgf_or_r(Source source, const ReadOptions& /*options*/) {
  // The search for this key spares a large JGF file a second parse.
  if (source.text.find("R_lite\"") != std::string_view::npos) {
    const Document outline = read_outline(source);
    const Value& root = outline.root();
    if (root.is_map() && root.find("execution") && !root.find("graph"))
      return read_whole(source, outline);
  }
  return read_jgf(source, JgfRoot::document);
}

}  // namespace canopy
