#include "match/walk/estimate.hpp"

namespace canopy {
namespace {

Amount supply_beneath(const PlannerAvailability& availability, const Entry& entry,
                      TreePosition parent, Amount enough);

// Competing entries are estimated apart, so only the totals can tell that they do not fit together.
bool is_too_full(const PlannerAvailability& availability, const Entry& entry,
                 TreePosition position) {
  if (!entry.with.competes || availability.tree().class_of(position).multi_parent) return false;
  return !entry.is_large_enough(availability.tree().class_of(position)) ||
         !availability.has_room(entry, position);
}

Amount slots_at(const PlannerAvailability& availability, const Entry& slot, TreePosition host,
                Amount enough) {
  if (is_too_full(availability, slot, host)) return 0;
  if (slot.is_or_slot()) {
    const auto is_there = [&](const Entry& entry) {
      return supply_beneath(availability, entry, host, 1) > 0;
    };
    return std::ranges::any_of(slot.with.entries, is_there) ? enough : 0;
  }
  Amount slots = enough;
  for (const Entry& entry : slot.with.entries) {
    const Amount bundle = entry.least_bundle(), wanted = capped_product(bundle, slots);
    const Amount supply = supply_beneath(availability, entry, host, wanted);
    if (supply < bundle) return 0;
    if (supply < wanted) slots = supply / bundle;
  }
  return slots;
}

// For a position that is unheld and up.
Amount supply_of(const PlannerAvailability& availability, const Entry& entry, TreePosition position,
                 Amount enough) {
  const SubtreeClass& subtree = availability.tree().class_of(position);
  const EntryFit& fit = entry.fit(subtree);
  // The totals would say no more than the masks beneath do.
  if (!availability.has_own_room(entry, position)) return 0;
  if (fit.role == Role::ancestor) return supply_beneath(availability, entry, position, enough);
  if (entry.is_slot) return slots_at(availability, entry, position, enough);
  if (is_too_full(availability, entry, position)) return 0;
  for (const Entry& inner : entry.with.entries)
    if (supply_in(availability, inner, position, inner.least) < inner.least) return 0;
  const bool is_divisible = entry.draws_parts && subtree.divisible;
  const Amount taken =
      is_divisible ? capped_product(availability.own_peak(position), fit.factor) : 0;
  // A pool of size 0 is a candidate too.
  const Amount weight = entry.weight(subtree);
  return std::max<Amount>(weight == unlimited ? unlimited : weight - taken, 1);
}

Amount supply_beneath(const PlannerAvailability& availability, const Entry& entry,
                      TreePosition parent, Amount enough) {
  const Tree& tree = availability.tree();
  const BlockRange blocks = tree.blocks(parent);
  const bool counts_in_bulk = entry.with.entries.empty() && !entry.draws_parts;
  Amount supply = 0;
  for (std::uint32_t i = blocks.first; i < blocks.end && supply < enough; ++i) {
    const BlockId block{i};
    for (auto [id, members] : tree.groups(block)) {
      const SubtreeClass& subtree = tree.class_of(id);
      if (!entry.is_large_enough(subtree)) continue;
      members &= availability.unheld_and_up(block);
      if (counts_in_bulk && subtree.is_leaf()) {
        const Amount weight = std::max<Amount>(entry.weight(subtree), 1);
        supply = capped_sum(supply, capped_product(weight, std::popcount(members)));
        continue;
      }
      while (members != 0 && supply < enough) {
        const TreePosition child = tree.member(block, pop_lowest(members));
        supply = capped_sum(supply, supply_of(availability, entry, child, enough - supply));
      }
    }
  }
  return supply;
}

using Keys = boost::container::small_vector<Key, 16>;

// Appends the keys of the vertices that the entry wants beneath the parent: of each set of
// siblings, at least the best `most`.
void add_keys(const PlannerAvailability& availability, const RankContext& job, const Policy& policy,
              const Entry& entry, TreePosition parent, Amount most, Keys& keys) {
  const Tree& tree = availability.tree();
  const IdOrder order =
      tree.class_of(parent).ids_rise ? policy.key_traits().id_order : IdOrder::none;
  const auto is_ancestor = [&](SubtreeClassId subtree) {
    return entry.fit(tree.class_of(subtree)).role == Role::ancestor;
  };
  const bool is_in_order =
      order != IdOrder::none &&
      std::ranges::none_of(tree.class_of(parent).parts, is_ancestor, &SubtreeClass::Part::subtree);
  Amount left = is_in_order ? most : unlimited;
  for_each_eligible(
      tree, parent, order == IdOrder::high_first,
      [&](BlockId block) {
        return large_enough(tree, entry, block) & availability.unheld_and_up(block);
      },
      [&](TreePosition child) {
        if (is_ancestor(tree.class_id(child)))
          add_keys(availability, job, policy, entry, child, most, keys);
        else
          keys.push_back(policy.key(job, child));
        return --left > 0;
      });
}

// The lowest sum of keys that a bundle at the host can have.
Key best_bundle_key(const PlannerAvailability& availability, const RankContext& job,
                    const Policy& policy, const Entry& entry, TreePosition host) {
  const Amount fewest = entry.fewest(), most = entry.most_vertices();
  Keys keys;
  add_keys(availability, job, policy, entry, host, most, keys);
  if (std::ssize(keys) < fewest) return worst_key;
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
  Key sum = 0;
  for (Amount i = 0; i < std::min<Amount>(most, std::ssize(keys)); ++i)
    if (i < fewest || keys[i] < 0) sum += keys[i];
  return sum;
}

}  // namespace

Amount supply_at(const PlannerAvailability& availability, const Entry& entry, TreePosition position,
                 Amount enough) {
  const bool is_there = entry.is_large_enough(availability.tree().class_of(position)) &&
                        availability.is_unheld_and_up(position);
  return is_there ? supply_of(availability, entry, position, enough) : 0;
}

Amount supply_in(const PlannerAvailability& availability, const Entry& entry, TreePosition scope,
                 Amount enough) {
  if (entry.is_hosted_by(availability.tree(), scope))
    return slots_at(availability, entry, scope, enough);
  return supply_beneath(availability, entry, scope, enough);
}

Key best_slot_key(const PlannerAvailability& availability, const RankContext& job,
                  const Policy& policy, const Entry& slot, TreePosition host) {
  if (slot.is_or_slot()) return unknown_key;
  Key sum = 0;
  for (const Entry& entry : slot.with.entries) {
    const Key key = best_bundle_key(availability, job, policy, entry, host);
    if (key == worst_key) return key;
    sum += key;
  }
  return sum;
}

}  // namespace canopy
