#include "graphs/picture/state_map.hpp"

#include <algorithm>
#include <unordered_set>

#include "resource/aggregate_planners.hpp"

namespace canopy::picture {

StateMap::StateMap(const Ledger& ledger, TreePosition scope)
    : ledger_(ledger),
      graph_(ledger.graph()),
      tree_(ledger.tree()),
      scope_(scope),
      states_(index_of(tree_.end(scope)) - index_of(scope)) {
  gather_uses();
  State from_above = State::free;
  const auto raise = [&](TreePosition position, State state) {
    if (position == scope || tree_.is_beneath(scope, position)) {
      from_above = std::max(from_above, state);
    } else if (tree_.is_beneath(position, scope)) {
      State& own = states_[index_of(position) - index_of(scope)];
      own = std::max(own, state);
    }
  };
  for (const Use& use : uses_)
    if (use.part == 0) raise(use.position, use.has_begun ? State::held : State::reserved);
  ledger.planners().for_each_down_around(
      tree_, scope, [&](TreePosition position) { raise(position, State::down); });
  settle(scope, from_above);
}

void StateMap::gather_uses() {
  ledger_.for_each_hold_around(scope_, [&](JobId job, const Booking& booking, const Claim& claim) {
    const bool has_begun = booking.has_begun(ledger_.now());
    tree_.for_each_position(tree_.vertex(claim.place), [&](TreePosition position) {
      uses_.push_back({position, job, claim.hold == Hold::part ? claim.part : 0, has_begun});
    });
  });
  std::ranges::sort(uses_);
}

// What is said of a position holds for all beneath it, and what its children have in common holds
// for the position.
State StateMap::settle(TreePosition position, State from_above) {
  State& state = states_[index_of(position) - index_of(scope_)];
  const State own = std::max(state, from_above);
  const SubtreeClass& subtree = tree_.class_of(position);
  State least = State::down, most = State::free;
  tree_.for_each_child(position, [&](TreePosition child) {
    const State below = settle(child, own);
    least = std::min(least, below);
    if (below != State::down) most = std::max(most, below);
  });

  State from_below = State::free;
  if (!subtree.is_leaf()) {
    from_below = least >= State::held ? std::max(most, least) : std::min(most, State::shared);
  } else if (subtree.divisible && !uses_of(position).empty()) {
    const Amount used = part_in_use(position);
    from_below = used == 0 ? State::reserved : used < subtree.amount ? State::shared : State::held;
  }
  return state = std::max(own, from_below);
}

bool StateMap::are_alike(TreePosition one, TreePosition other) const {
  if (tree_.class_id(one) != tree_.class_id(other) || state(one) != state(other)) return false;
  const auto seen_from = [&](TreePosition top) {
    return [this, first = tree_.ordinal(top)](Use use) {
      use.position = TreePosition(tree_.ordinal(use.position) - first);
      return use;
    };
  };
  if (!std::ranges::equal(uses_within(one), uses_within(other), {}, seen_from(one),
                          seen_from(other)))
    return false;
  for (const TreePosition end = tree_.end(one); one < end;
       one = tree_.next(one), other = tree_.next(other))
    if (state(one) != state(other) ||
        graph_.properties(tree_.vertex(one)) != graph_.properties(tree_.vertex(other)))
      return false;
  return true;
}

TotalsByType StateMap::totals(std::span<const TreePosition> tops) const {
  TotalsByType totals_by_type;
  std::unordered_set<VertexId> seen;
  for (const TreePosition top : tops)
    tree_.for_each_in(top, [&](TreePosition position) {
      const SubtreeClass& subtree = tree_.class_of(position);
      if (subtree.multi_parent && !seen.insert(tree_.vertex(position)).second) return;
      const State own = state(position);
      if (subtree.divisible && (own == State::shared || own == State::reserved))
        add_pool(position, totals_by_type[subtree.type]);
      else
        totals_by_type[subtree.type][own] += subtree.amount;
    });
  return totals_by_type;
}

// Of a pool, as much is reserved as its busiest moment to come takes beyond what is in use.
void StateMap::add_pool(TreePosition pool, StateTotals& totals) const {
  const Amount size = tree_.class_of(pool).amount, used = part_in_use(pool);
  const Timeline& parts = ledger_.planners().timeline(tree_.branch(pool));
  const Amount peak =
      is_reserved_whole(pool)
          ? size
          : std::max(used, parts.peak({ledger_.now(), horizon}, AggregatePlanners::own_column));
  totals[State::held] += used;
  totals[State::reserved] += peak - used;
  totals[State::free] += size - peak;
}

Amount StateMap::part_in_use(TreePosition pool) const {
  Amount used = 0;
  for (const Use& use : uses_of(pool))
    if (use.has_begun) used += std::min(use.part, tree_.class_of(pool).amount - used);
  return used;
}

bool StateMap::is_reserved_whole(TreePosition position) const {
  for (; position != nowhere; position = tree_.parent(position))
    if (std::ranges::count(uses_of(position), 0, &Use::part) > 0) return true;
  return false;
}

Jobs StateMap::jobs(std::span<const TreePosition> tops) const {
  std::vector<IdRange> running, waiting;
  const auto add = [&](std::span<const Use> uses) {
    for (const Use& use : uses) {
      if (is_maintenance(use.job)) continue;
      const IdRange id{number_of(use.job), number_of(use.job)};
      std::vector<IdRange>& ids = use.has_begun ? running : waiting;
      if (ids.empty() || ids.back() != id) ids.push_back(id);
    }
  };
  TreePosition last_parent = nowhere;
  for (const TreePosition top : tops) {
    add(uses_within(top));
    if (tree_.parent(top) == last_parent) continue;
    last_parent = tree_.parent(top);
    for (TreePosition above = last_parent; above != nowhere; above = tree_.parent(above))
      add(uses_of(above));
  }
  return {Idset(std::move(running)), Idset(std::move(waiting))};
}

std::span<const StateMap::Use> StateMap::uses_between(TreePosition first, TreePosition end) const {
  const auto begin = std::ranges::lower_bound(uses_, first, {}, &Use::position);
  return {begin, std::ranges::lower_bound(begin, uses_.end(), end, {}, &Use::position)};
}

std::span<const StateMap::Use> StateMap::uses_of(TreePosition position) const {
  return uses_between(position, TreePosition(index_of(position) + 1));
}

}  // namespace canopy::picture
