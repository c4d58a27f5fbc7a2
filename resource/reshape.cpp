// Ledger::reshape: moves the jobs to a grown or shrunk machine. Those that the change touches are
// booked again. The others are only renumbered, and their totals are carried over.
#include <algorithm>

#include "resource/aggregate_planners.hpp"
#include "resource/excerpt.hpp"
#include "resource/ledger.hpp"

namespace canopy {
namespace {

// How the positions and claims of one tree carry over to the next.
class Renumbering {
 public:
  Renumbering(const Tree& from, const Tree& to, std::span<const VertexId> new_ids)
      : from_(from), to_(to), new_positions_(from.size(), nowhere), has_new_columns_(from.size()) {
    const auto has_aliases = [](const Tree& tree) {
      return tree.class_of(root_position).multi_parent;
    };
    const bool is_ambiguous = has_aliases(from) || has_aliases(to);
    from.for_each_in(root_position, [&](TreePosition old) {
      const VertexId vertex =
          new_ids.empty() ? from.vertex(old) : new_ids[index_of(from.vertex(old))];
      if (vertex != no_vertex)
        new_positions_[index_of(old)] =
            is_ambiguous ? on_same_route(old, vertex) : to.position_of(vertex);
      if (moved(old) == nowhere) lost_.push_back(old);
    });
    touches_all_ =
        is_ambiguous || std::ranges::any_of(from.classes(), [&](const SubtreeClass& each) {
          return from.scale(each.type) != to.scale(each.type);
        });
    for (std::uint32_t block = 1; block < from.block_count(); ++block)
      if (const TreePosition parent = from.parent(BlockId{block});
          parent != nowhere && moved(parent) != nowhere)
        has_new_columns_[index_of(parent)] = !have_same(parent, &Total::type);
  }

  std::span<const TreePosition> new_positions() const { return new_positions_; }
  std::vector<TreePosition> take_positions() && { return std::move(new_positions_); }
  TreePosition moved(TreePosition position) const { return new_positions_[index_of(position)]; }

  // Whether the claims, or what they add to the planners, change in more than their numbers.
  bool touches(std::span<const Claim> claims) const {
    const auto changes = [&](const Claim& claim) {
      return moved(claim.place) == nowhere || has_new_columns_[index_of(claim.place)] ||
             (claim.hold == Hold::whole &&
              (must_split(claim.place) || !have_same(claim.place, &Total::amount)));
    };
    return touches_all_ || std::ranges::any_of(claims, changes) || !idle_shares(claims).empty();
  }

  // A job loses what has left, and does not gain what has joined.
  std::vector<Claim> what_remains(std::span<const Claim> old_claims) const {
    auto claims =
        split_wholes(from_, old_claims, [&](TreePosition top) { return must_split(top); });
    for (Claim& claim : claims) claim.place = moved(claim.place);
    std::erase_if(claims, [](const Claim& claim) { return claim.place == nowhere; });
    drop_idle_sharing(to_, claims);
    return claims;
  }

 private:
  TreePosition on_same_route(TreePosition old, VertexId vertex) const {
    const TreePosition parent = old == root_position ? nowhere : moved(from_.parent(old));
    TreePosition found = nowhere;
    to_.for_each_position(vertex, [&](TreePosition position) {
      if (to_.parent(position) == parent) found = position;
    });
    return found;
  }

  template <class Field>
  bool have_same(TreePosition top, Field field) const {
    return std::ranges::equal(from_.class_of(top).totals, to_.class_of(moved(top)).totals, {},
                              field, field);
  }

  bool must_split(TreePosition top) const {
    if (moved(top) == nowhere) return false;
    const SubtreeClass& subtree = to_.class_of(moved(top));
    if (subtree.multi_parent || subtree.positions != from_.class_of(top).positions) return true;
    // As many vertices may have joined as have left.
    const auto next_lost = std::ranges::upper_bound(lost_, top);
    return next_lost != lost_.end() && *next_lost < from_.end(top);
  }

  const Tree &from_, &to_;
  std::vector<TreePosition> new_positions_;
  std::vector<TreePosition> lost_;     // rising
  std::vector<bool> has_new_columns_;  // other types lie beneath the position than before
  bool touches_all_;
};

}  // namespace

std::vector<TreePosition> Ledger::reshape(Graph graph, std::span<const VertexId> new_ids) {
  Tree tree(graph, graph.find_subsystem(graph_.subsystem_name(tree_.subsystem())).value(),
            Spare::beside_all_nodes);
  Renumbering renumbering(tree_, tree, new_ids);
  AggregatePlanners planners(graph, tree);

  // No InputError can come after this.
  close_all_gaps();
  job_index_.reset();
  has_idle_shares_ = false;
  std::vector<JobId> touched;
  for (auto& [job, booking] : bookings_) {
    std::vector<Claim>& claims = booking.plan.claims;
    // Promises go by the ids of vertices, which change too.
    if (booking.is_promise() || renumbering.touches(claims)) {
      strike(job, booking);
      claims = renumbering.what_remains(claims);
      touched.push_back(job);
    } else {
      for (Claim& claim : claims) claim.place = renumbering.moved(claim.place);
    }
  }
  planners.take_over(tree, std::move(*planners_), tree_, renumbering.new_positions());
  *planners_ = std::move(planners);
  graph_ = std::move(graph);
  tree_ = std::move(tree);
  for (const JobId job : touched) enter(job, bookings_.at(job));
  return std::move(renumbering).take_positions();
}

}  // namespace canopy
