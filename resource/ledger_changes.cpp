// The changes of a machine that a ledger makes in place, and the tests of whether it can. Each must
// give what Ledger::reshape would, which takes all the others.
#include "resource/aggregate_planners.hpp"
#include "resource/job_index.hpp"
#include "resource/ledger.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

constexpr SubsystemId only_subsystem{0};

// Calls visit(old parent, stand-in) for each old vertex that gets children.
template <class Visit>
void for_each_joint(const Graft& graft, Visit visit) {
  const auto is_new = [&](VertexId vertex) { return graft.is_new(vertex); };
  graft.graph.for_each_vertex([&](VertexId vertex) {
    if (!is_new(vertex) &&
        std::ranges::any_of(graft.graph.children(only_subsystem, vertex), is_new))
      visit(graft.stands_for[index_of(vertex)], vertex);
  });
}

// Counts what joins beneath one parent, and whether the planners there can take it as they are.
struct Newcomers {
  void add_beneath(VertexId vertex, unsigned depth) {
    for (const VertexId child : graft.graph.children(only_subsystem, vertex)) {
      if (!graft.is_new(child)) continue;
      const Kind& kind = graft.graph.kind(child);
      fit &= depth < tree.height() && tree.class_of(parent).total_index(kind.type) &&
             (!kind.divisible || tree.scale(kind.type) > 1) && kind.size <= largest_size &&
             tree.class_of(root_position).total(kind.type) <= unlimited / 2;
      children += graft.is_new(vertex) ? 0 : 1;
      ++positions;
      add_beneath(child, depth + 1);
    }
  }

  const Tree& tree;
  const Graft& graft;
  TreePosition parent;
  // All the graft's sizes add up within 63 bits, beside a total that is within 62.
  const Amount largest_size = unlimited / 2 / parts_per_unit / Amount(graft.graph.vertex_count());
  std::size_t children = 0, positions = 0;
  bool fit = true;
};

}  // namespace

// A job that holds an ancestor, or shares one idly, would have to be booked anew.
bool Ledger::may_change_in_place(TreePosition parent) const {
  if (graph_.subsystem_count() > 1 || tree_.class_of(root_position).multi_parent ||
      has_idle_shares_ || !tree_.class_of(parent).has_nodes)
    return false;
  for (; parent != nowhere; parent = tree_.parent(parent))
    if (!has_room({parent, Hold::shared}, {Time::min(), Time::max()})) return false;
  return true;
}

bool Ledger::can_graft(const Graft& graft) const {
  const std::size_t vertices = graft.graph.vertex_count();
  bool can = graft.is_plain && graph_.id_limit() + vertices <= limits::vertices &&
             tree_.block_count() + 2 * vertices <= limits::inner_vertices &&
             graft.graph.type_count() == graph_.type_count();
  for_each_joint(graft, [&](VertexId old, VertexId stand_in) {
    if (!(can = can && may_change_in_place(tree_.position_of(old)))) return;
    Newcomers newcomers{tree_, graft, tree_.position_of(old)};
    newcomers.add_beneath(stand_in, tree_.depth(newcomers.parent) + 1);
    can =
        newcomers.fit && tree_.has_room(newcomers.parent, newcomers.children, newcomers.positions);
  });
  return can;
}

std::vector<TreePosition> Ledger::graft(const Graft& graft) {
  const std::vector<VertexId> ids = graph_.graft(graft);
  std::vector<std::pair<TreePosition, VertexId>> children;
  for_each_joint(graft, [&](VertexId old, VertexId stand_in) {
    for (const VertexId child : graft.graph.children(only_subsystem, stand_in))
      if (graft.is_new(child)) children.emplace_back(tree_.position_of(old), ids[index_of(child)]);
  });
  if (children.empty()) return {};
  tree_.graft(graph_, children);
  planners_->grow(tree_);

  std::vector<TreePosition> tops;
  for (const auto& [parent, child] : children) {
    tops.push_back(tree_.position_of(child));
    // To the journal, it is as if the subtree had come up.
    planners_->set_status(tree_, tops.back(), Status::up);
    tree_.for_each_in(tops.back(), [&](TreePosition position) {
      if (graph_.status(tree_.vertex(position)) == Status::down)
        planners_->set_status(tree_, position, Status::down);
    });
  }
  return tops;
}

bool Ledger::can_cut(std::span<const TreePosition> tops) const {
  std::map<std::pair<TreePosition, TypeId>, Amount> lost;
  std::size_t left = graph_.vertex_count();
  for (const TreePosition top : tops) {
    if (!may_change_in_place(tree_.parent(top))) return false;
    const SubtreeClass& subtree = tree_.class_of(top);
    left -= subtree.positions;
    for (TreePosition above = tree_.parent(top); above != nowhere; above = tree_.parent(above)) {
      lost[{above, subtree.type}] += subtree.amount;
      for (const auto [type, amount] : subtree.totals) lost[{above, type}] += amount;
    }
  }
  const auto leaves_some = [&](const auto& loss) {
    return loss.second < tree_.class_of(loss.first.first).total(loss.first.second);
  };
  // A rebuild gives back the memory of all that has left, once that is most of it.
  constexpr std::size_t few_vertices = 256;
  return graph_.id_limit() <= 2 * left + few_vertices && std::ranges::all_of(lost, leaves_some);
}

std::set<JobId> Ledger::cut(std::span<const TreePosition> tops) {
  std::set<JobId> losers;
  for (const TreePosition& top : tops) {
    for (const JobId job : job_index().jobs_around(tree_, top)) {
      drop_subtrees(job, {&top, 1});
      losers.insert(job);
    }
    // The next vertex in its place must find no mark, and caches must hear of the change.
    tree_.for_each_in(top, [&](TreePosition position) {
      if (position == top || graph_.status(tree_.vertex(position)) == Status::down)
        planners_->set_status(tree_, position, Status::up);
    });
    graph_.cut(tree_.vertex(tree_.parent(top)), tree_.vertex(top));
  }
  // The claims that jobs have given up name positions that are about to go.
  close_all_gaps();
  tree_.cut(graph_, tops);
  return losers;
}

}  // namespace canopy
