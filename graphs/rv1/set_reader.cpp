#include "graphs/rv1/set_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "graphs/rv1/document.hpp"
#include "graphs/rv1/outline.hpp"
#include "graphs/rv1/ranks.hpp"
#include "resource/error.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

std::vector<RankedNode> nodes_in(const Graph& graph, const Tree& tree, const Value& execution) {
  const Idset ranks = ranks_in(execution);
  return execution.required("R_lite").locate_errors(
      [&] { return nodes_of_ranks(graph, tree, ranks); });
}

class SetCollector {
 public:
  SetCollector(const Graph& graph, const Tree& tree, const Value& execution)
      : graph_(graph), tree_(tree), nodes_(nodes_in(graph, tree, execution)) {}

  void add(const RankGroup& group, const RankGroup::Host& host) {
    const TreePosition node = node_of(group, host);
    const std::size_t before = set_.claims.size();
    for (const RankGroup::Children& children : group.children) add_children(group, node, children);

    const std::size_t named = set_.claims.size() - before;
    const bool is_complete = named + 1 == tree_.class_of(node).positions;
    if (is_complete) set_.claims.push_back({node, Hold::held});
    if (named > 0 && !is_complete) partly_held_.push_back({node, Hold::held});
  }

  GivenSet finish() && {
    set_.claims = arrange_claims(tree_, std::move(set_.claims));
    partly_held_.insert(partly_held_.end(), set_.claims.begin(), set_.claims.end());
    set_.printed = arrange_claims(tree_, std::move(partly_held_));
    return std::move(set_);
  }

 private:
  std::string name(TreePosition position) const { return graph_.name(tree_.vertex(position)); }

  TreePosition node_of(const RankGroup& group, const RankGroup::Host& host) const {
    const auto nodes = std::ranges::equal_range(nodes_, host.rank, {}, &RankedNode::rank);
    const auto node = std::ranges::find(
        nodes, host.name, [&](const RankedNode& each) { return name(each.position); });
    if (node == nodes.end())
      group.element->fail(fmt::format("rank {} is {} here, but {} in the machine", host.rank,
                                      quote(host.name), quote(name(nodes.front().position))));
    if (tree_.parent(node->position) != root_position)
      group.element->fail(quote(host.name) +
                          " is not directly under the root, as rv1exec needs; give the set as JGF");
    return node->position;
  }

  void add_children(const RankGroup& group, TreePosition node,
                    const RankGroup::Children& children) {
    const TypeId type = graph_.type_or_none(children.type);
    std::vector<std::int64_t> found;
    tree_.for_each_child(node, [&](TreePosition child) {
      const std::int64_t id = graph_.id(tree_.vertex(child));
      if (tree_.type(child) != type || !children.ids.contains(id)) return;
      set_.claims.push_back({child, Hold::held});
      found.push_back(id);
    });
    std::ranges::sort(found);
    children.ids.for_each([&](std::int64_t id) {
      if (!std::ranges::binary_search(found, id))
        group.element->fail(fmt::format("{} has no {} with id {} directly beneath it",
                                        quote(name(node)), quote(children.type), id));
    });
  }

  const Graph& graph_;
  const Tree& tree_;
  std::vector<RankedNode> nodes_;
  GivenSet set_;
  std::vector<Claim> partly_held_;
};

}  // namespace

GivenSet read_rv1exec_set(const Graph& graph, const Tree& tree, Source source) {
  const Document document = read_outline(source);
  const Value& execution = execution_in(document);
  SetCollector collector(graph, tree, execution);
  for (const RankGroup& group : rank_groups_in(execution))
    for (const RankGroup::Host& host : group.hosts) collector.add(group, host);
  GivenSet set = std::move(collector).finish();
  if (set.claims.empty()) execution.required("R_lite").fail("the set holds nothing");
  return set;
}

Release read_rv1exec_release(const Graph& graph, const Tree& tree, Source source) {
  const Document document = read_outline(source);
  Release release{.with_subtrees = true};
  for (const RankedNode& node : nodes_in(graph, tree, execution_in(document)))
    release.positions.push_back(node.position);
  return release;
}

}  // namespace canopy
