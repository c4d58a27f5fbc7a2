#include "graphs/rv1/instance.hpp"

#include <algorithm>

#include "graphs/rv1/document.hpp"
#include "resource/graph_builder.hpp"
#include "resource/tree_index.hpp"

namespace canopy {
namespace {

const Idset& ids_of(const RankGroup& group, std::string_view type) {
  static const Idset none;
  const auto children = std::ranges::find(group.children, type, &RankGroup::Children::type);
  return children == group.children.end() ? none : children->ids;
}

class InstanceFitter {
 public:
  explicit InstanceFitter(const Graph& graph)
      : graph_(graph), builder_(graph), is_listed_(graph.id_limit()) {}

  void fit(VertexId node, std::int64_t rank, const RankGroup& group) {
    beneath_.clear();
    collect(node);
    for (const VertexId vertex : beneath_) builder_.set_rank(vertex, rank);
    is_listed_[index_of(node)] = true;
    for (const std::string_view type : {"core", "gpu"})
      fit_ids(graph_.type_or_none(type), ids_of(group, type));
  }

  Graph finish() && {
    std::vector<VertexId> unlisted;
    graph_.for_each_vertex([&](VertexId vertex) {
      if (is_listed_[index_of(vertex)]) return;
      const TypeId type = graph_.type(vertex);
      if (type == graph_.node_type() || type == graph_.core_type() || type == graph_.gpu_type())
        unlisted.push_back(vertex);
      else if (graph_.is_node_type(type))
        builder_.set_rank(vertex, -1);
    });
    Graph fitted = std::move(builder_).build();
    return unlisted.empty() ? fitted : without_subtrees(fitted, SubsystemId{}, unlisted).graph;
  }

 private:
  void collect(VertexId top) {
    beneath_.push_back(top);
    for (const VertexId child : graph_.children(SubsystemId{}, top)) collect(child);
  }

  // A nested instance numbers its cores from 0, in their old order. If the execution part has more
  // or fewer than the graph, the ids themselves say which are meant.
  void fit_ids(TypeId type, const Idset& ids) {
    std::set<std::pair<std::int64_t, VertexId>> by_id;
    for (const VertexId vertex : beneath_)
      if (graph_.type(vertex) == type) by_id.emplace(graph_.id(vertex), vertex);
    const bool is_renumbered = by_id.size() == ids.size();
    for (const auto& [id, vertex] : by_id)
      is_listed_[index_of(vertex)] = is_renumbered || ids.contains(id);
    if (!is_renumbered) return;
    auto next = by_id.begin();
    ids.for_each([&](std::int64_t id) { builder_.set_id(next++->second, id); });
  }

  const Graph& graph_;
  GraphBuilder builder_;
  std::vector<bool> is_listed_;
  std::vector<VertexId> beneath_;
};

void claim_on_node(const Graph& graph, const Tree& tree, TreePosition node, const RankGroup& group,
                   std::vector<Claim>& claims) {
  const Idset &cores = ids_of(group, "core"), &gpus = ids_of(group, "gpu");
  const std::size_t before = claims.size();
  bool has_all = true;
  tree.for_each_in(node, [&](TreePosition position) {
    const TypeId type = tree.type(position);
    if (type != graph.core_type() && type != graph.gpu_type()) return;
    if ((type == graph.core_type() ? cores : gpus).contains(graph.id(tree.vertex(position))))
      claims.push_back({position, Hold::held});
    else
      has_all = false;
  });
  if (!has_all) return;
  claims.resize(before);
  claims.push_back({node, Hold::whole});
}

}  // namespace

Graph fitted_to_instance(const Graph& graph, const NodesByRank& nodes, const Value& execution) {
  InstanceFitter fitter(graph);
  for (const RankGroup& group : rank_groups_in(execution))
    for (const RankGroup::Host& host : group.hosts)
      fitter.fit(nodes.at(host.rank), host.rank, group);
  return std::move(fitter).finish();
}

std::vector<Claim> claims_of_execution(const Graph& graph, const Tree& tree,
                                       const Value& execution) {
  std::vector<Claim> claims;
  for (const RankGroup& group : rank_groups_in(execution))
    for (const TreePosition node :
         tree.index().nodes_of_ranks(graph, tree, idset_in(group.element->required("rank"))))
      claim_on_node(graph, tree, node, group, claims);
  return split_wholes(tree, arrange_claims(tree, std::move(claims)));
}

}  // namespace canopy
