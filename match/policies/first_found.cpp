#include "match/policies/first_found.hpp"

#include <utility>

#include "resource/aggregate_planners.hpp"
#include "resource/prune_filters.hpp"

namespace canopy {
namespace {

template <class Visit>
void for_each_inner(const Tree& tree, TreePosition top, Visit& visit) {
  const auto is_inner = [&](SubtreeClass::Part part) {
    return !tree.class_of(part.subtree).is_leaf();
  };
  const BlockRange blocks =
      std::ranges::any_of(tree.class_of(top).parts, is_inner) ? tree.blocks(top) : BlockRange{};
  for (std::uint32_t block = blocks.first; block < blocks.end; ++block)
    for (auto [subtree, members] : tree.groups(BlockId(block)))
      while (members != 0 && !tree.class_of(subtree).is_leaf())
        for_each_inner(tree, tree.member(BlockId(block), pop_lowest(members)), visit);
  visit(top);
}

// Whether the position or an ancestor is held whole at some moment of the window.
bool lies_in_whole(const Ledger& ledger, TreePosition position, Window window) {
  for (; position != nowhere; position = ledger.tree().parent(position)) {
    const BlockBit at = ledger.tree().block_bit(position);
    for (const auto& slice : ledger.planners().occupancy(at.block).from(window.start)) {
      if (slice.start >= window.end) break;
      if (slice.whole & at.mask()) return true;
    }
  }
  return false;
}

// In whole units of the type that has this index among the totals of the position.
Amount free_beneath(const Ledger& ledger, TreePosition position, std::size_t total) {
  if (lies_in_whole(ledger, position, instant(ledger.now()))) return 0;
  const Tree& tree = ledger.tree();
  const auto [type, amount] = tree.class_of(position).totals[total];
  const Timeline& timeline = ledger.planners().timeline(tree.branch(position));
  const Amount free =
      amount - timeline.used_at(ledger.now(), AggregatePlanners::column_of_total(total));
  return tree.scale(type) == 1 ? free : free / parts_per_unit;
}

}  // namespace

// Calls visit(position, counted type) for each vertex that the claim lists and that can have a key.
template <class Visit>
void FirstFound::for_each_keyed(const Tree& tree, const Claim& claim, Visit visit) const {
  if (order_.keys().empty()) return;
  const auto visit_inner = [&](TreePosition position) {
    if (const auto type = counted_types_[index_of(tree.type(position))]) visit(position, *type);
  };
  if (claim.hold == Hold::whole)
    for_each_inner(tree, claim.place, visit_inner);
  else if (tree.is_branch(claim.place) && !tree.class_of(claim.place).is_leaf())
    visit_inner(claim.place);
}

void FirstFound::note_machine(const Ledger& ledger, const Filters& filters,
                              std::span<const TreePosition> new_positions) {
  const Tree& tree = ledger.tree();
  counted_types_ = filters.look_order_types(ledger.graph());
  tracked_ = filters.tracked_types(ledger.graph(), tree);
  const LookOrder old = new_positions.empty() ? LookOrder() : std::exchange(order_, {});
  order_.grow(tree);
  for (const auto [key, old_position] : old.keys()) {
    const TreePosition position =
        old_position == nowhere ? nowhere : new_positions[index_of(old_position)];
    if (position != nowhere && tree.is_branch(position)) order_.set_key(tree, position, key);
  }
}

void FirstFound::note_leaving(const Tree& tree, TreePosition top) {
  tree.for_each_in(top, [&](TreePosition position) {
    if (tree.is_branch(position)) order_.forget(tree, position);
  });
}

void FirstFound::note_booked(const Ledger& ledger, const BookedJob& job) {
  const Plan& plan = ledger.find(job.id)->plan;
  const bool has_begun = plan.window.contains(ledger.now());
  for_each_run(ledger.tree(), plan.claims, [&](const ClaimRun& run) {
    if (const Claim& claim = run.claims.front(); claim.hold == Hold::whole && has_begun)
      note_full(ledger.tree(), claim);
    else
      renew(ledger, claim);
  });
}

void FirstFound::note_matched_without_booking(const Ledger& ledger, const Plan& plan) {
  for (const Claim& claim : plan.claims) renew(ledger, claim);
}

void FirstFound::note_adopted(const Ledger& ledger, const Plan& plan) {
  for (const Claim& claim : plan.claims) note_full(ledger.tree(), claim);
}

void FirstFound::renew(const Ledger& ledger, const Claim& claim) {
  const Tree& tree = ledger.tree();
  for_each_keyed(tree, claim, [&](TreePosition position, TypeId counted) {
    if (const auto total = tree.class_of(position).total_index(counted))
      order_.set_key(tree, position, free_beneath(ledger, position, *total));
    else if (order_.keys()[tree.branch(position)].key != 0 &&
             (lists_tracked_beneath(ledger, position) ||
              lies_in_whole(ledger, position, {epoch, horizon})))
      order_.set_key(tree, position, 0);
  });
}

void FirstFound::note_full(const Tree& tree, const Claim& claim) {
  for_each_keyed(tree, claim, [&](TreePosition position, TypeId /*counted*/) {
    order_.set_key(tree, position, 0);
  });
}

PolicyState FirstFound::state(const Tree& tree) const {
  std::vector<LookOrder::Keyed> keys(order_.keys().begin(), order_.keys().end());
  std::ranges::sort(keys, {}, &LookOrder::Keyed::position);
  PolicyFact fact{"look-order"};
  for (const auto [key, position] : keys)
    if (position != nowhere)
      fact.numbers.insert(fact.numbers.end(), {PolicyFact::number_for(position, tree), key});
  return fact.numbers.empty() ? PolicyState{} : PolicyState{std::move(fact)};
}

void FirstFound::restore(const Tree& tree, const PolicyFact& fact) {
  if (fact.kind != "look-order" || order_.keys().empty() || fact.numbers.size() % 2 != 0)
    throw fact.misfit();
  for (std::size_t i = 0; i < fact.numbers.size(); i += 2) {
    const TreePosition position = fact.position(i, tree);
    if (!tree.is_branch(position) || fact.numbers[i + 1] == unlimited) throw fact.misfit();
    order_.set_key(tree, position, fact.numbers[i + 1]);
  }
}

// Every leaf is of a tracked type, so a whole vertex always brings one along.
bool FirstFound::lists_tracked_beneath(const Ledger& ledger, TreePosition position) const {
  const Tree& tree = ledger.tree();
  const AggregatePlanners& planners = ledger.planners();
  const BlockRange blocks = tree.blocks(position);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    const BlockId block{i};
    Mask listed = planners.in_use(block);
    for (const auto& slice : planners.occupancy(block).from(epoch)) {
      if (slice.whole != 0) return true;
      listed |= slice.held;
    }
    while (listed != 0) {
      const TreePosition child = tree.member(block, pop_lowest(listed));
      if (tracked_[index_of(tree.type(child))] || lists_tracked_beneath(ledger, child)) return true;
    }
  }
  return false;
}

}  // namespace canopy
