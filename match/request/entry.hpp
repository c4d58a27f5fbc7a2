// The entries of a jobspec, compiled for one machine: types interned, units converted, and every
// question about the machine's shape answered once for each family of subtree classes.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "match/jobspec.hpp"
#include "resource/aggregate_planners.hpp"

namespace canopy {

// Counts go up to 2^63, so sums and products of them stop at `unlimited`.
inline Amount capped_sum(Amount a, Amount b) {
  Amount sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? unlimited : sum;
}

inline Amount capped_product(Amount a, Amount b) {
  Amount product = 0;
  return __builtin_mul_overflow(a, b, &product) ? unlimited : product;
}

inline Amount divide_up(Amount a, Amount b) { return a / b + (a % b == 0 ? 0 : 1); }

// The largest number from `works` to `ceiling` that passes, by bisection. `works` is known to.
template <class Test>
Amount largest_that(Amount works, Amount ceiling, Test passes) {
  for (Amount next = ceiling; works < ceiling; next = ceiling - (ceiling - works) / 2) {
    if (passes(next))
      works = next;
    else
      ceiling = next - 1;
  }
  return works;
}

// The largest weight that the count allows within the supply.
inline std::optional<Amount> weight_within(const Count& count, Amount per_count, Amount supply) {
  const auto allowed = count.largest_within(supply / per_count);
  return allowed ? std::optional(*allowed * per_count) : std::nullopt;
}

// What a vertex is to an entry.
enum class Role : std::uint8_t {
  none,
  ancestor,  // the search passes through it, to wanted vertices beneath
  wanted,    // it has the entry's type or, if the entry is a slot, can host it
};

// The most that the columns of a vertex's timeline may hold.
using ColumnLimits = boost::container::small_vector<Timeline::Limit, 4>;

// What an entry makes of the vertices of one family, or of one subtree class.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
struct EntryFit {
  struct Need {
    std::size_t total;  // in SubtreeClass::totals
    Amount amount;

    Timeline::Limit limit_in(const SubtreeClass& subtree) const {
      return {AggregatePlanners::column_of_total(total), subtree.totals[total].amount - amount};
    }
    friend bool operator==(const Need&, const Need&) = default;
  };

  Role role = Role::none;
  bool has_the_types = false;   // it has a role, and every type that a candidate needs
  bool needs_node = false;      // no candidate is here without a node that passes the constraint
  bool must_be_vacant = false;  // no other job may share the vertex
  Amount factor = 1;            // the weight of one of SubtreeClass::amount
  // The least that one candidate takes beneath.
  boost::container::small_vector<Need, 3> needs;
};

struct Entry;

struct EntryList {
  std::vector<Entry> entries;
  bool is_plain = true;   // distinct types, no slot and no deep entry
  bool competes = false;  // one entry could get a vertex at or beneath one that another could get
};

// One shape of an or-slot.
struct Alternative {
  struct Requirement {
    std::size_t entry;  // in the slot's list, which has one entry a type
    Count count;
    Amount per_count;

    std::optional<Amount> amount_within(Amount supply) const {
      return weight_within(count, per_count, supply);
    }
  };
  std::vector<Requirement> requirements;
};

// Sizes and counts are compared as weights, in a unit that divides both.
struct Entry {
  std::uint32_t index = 0;  // unique within its Variant
  TypeId type = no_type;    // no_type for a slot, and for a type that the machine lacks
  Count count{1};
  Amount per_count = 1;               // the weight of a count of one
  Amount least = 1, target = 1;       // the count's ends, as weights
  Amount lightest = 1, heaviest = 1;  // of the vertices of its type
  Amount most_at_a_host = unlimited;  // for an entry in a slot: no host supplies more weight
  bool is_slot = false;
  bool is_exclusive = false;
  bool is_whole = false;          // it holds all that lies in its vertices too
  bool is_wide = false;           // a slot that is hosted above the parents of its entries
  bool descends = false;          // wanted vertices can lie deeper than the children
  bool draws_parts = false;       // its type has divisible pools
  bool gathers = false;           // even a count that one pool could hold may come from several
  bool takes_leaves = false;      // it has no list, and all vertices of its type are plain leaves
  bool cuts_worst_first = false;  // a slot, as Policy::cuts_worst_first says
  std::string label;
  EntryList with;
  std::vector<Alternative> alternatives;  // only for an or-slot
  Amount most_per_host = unlimited;       // slots

  // By family, unless the sizes of vertices decide which of them host the slot.
  std::vector<EntryFit> fits;
  bool fits_are_by_class = false;
  std::vector<Amount> idle_slots;  // of a task, by class: what an idle node gives, up to the target
  std::vector<Total> needs;        // the least that meeting the count takes, by type
  // Equal for entries that have the same candidates, whatever their own counts.
  std::string signature;

  // What each of the fits stands for.
  std::span<const SubtreeClass> fitted_classes(const Tree& tree) const {
    return fits_are_by_class ? tree.classes() : tree.families();
  }
  std::size_t fit_index(const SubtreeClass& subtree) const {
    return fits_are_by_class ? index_of(subtree.id) : subtree.family;
  }
  const EntryFit& fit(const SubtreeClass& subtree) const { return fits[fit_index(subtree)]; }
  Role role_at(const Tree& tree, TreePosition position) const {
    return fit(tree.class_of(position)).role;
  }

  // By its totals, for one candidate.
  bool is_large_enough(const SubtreeClass& subtree) const {
    const EntryFit& own = fit(subtree);
    if (!own.has_the_types) return false;
    bool is_enough = true;
    for (const auto [total, amount] : own.needs)
      is_enough &= subtree.totals[total].amount >= amount;
    return is_enough;
  }
  // What a vertex of the entry's type adds to its count.
  Amount weight(const SubtreeClass& subtree) const {
    return capped_product(subtree.amount, fit(subtree).factor);
  }
  // What jobs may have of a vertex, and beneath it, if a candidate is to be there. It must be large
  // enough.
  Amount own_limit(const SubtreeClass& subtree) const {
    if (subtree.divisible) return std::max<Amount>(subtree.amount - 1, 0);
    return fit(subtree).must_be_vacant ? 0 : Timeline::max_amount;
  }
  ColumnLimits limits(const SubtreeClass& subtree) const {
    ColumnLimits limits;
    if (const Amount own = own_limit(subtree); own < Timeline::max_amount)
      limits.push_back({AggregatePlanners::own_column, own});
    for (const EntryFit::Need need : fit(subtree).needs) limits.push_back(need.limit_in(subtree));
    return limits;
  }
  Amount idle_slots_of(SubtreeClassId node) const {
    return idle_slots.empty() ? 0 : idle_slots[index_of(node)];
  }

  bool would_choose(const Tree& tree, TreePosition position) const {
    return !is_slot && role_at(tree, position) == Role::wanted;
  }
  bool is_uniform() const { return lightest == heaviest && lightest > 0 && !draws_parts; }
  Amount largest_factor() const {
    return std::ranges::max_element(fits, {}, &EntryFit::factor)->factor;
  }
  bool is_or_slot() const { return !alternatives.empty(); }
  // A slot's hosts start at the enclosing vertex, where other entries start beneath it.
  bool is_hosted_by(const Tree& tree, TreePosition scope) const {
    return is_slot && scope != nowhere && role_at(tree, scope) == Role::wanted;
  }

  std::optional<Amount> amount_within(Amount supply) const {
    if (supply < least) return std::nullopt;
    if (supply >= target) return target;
    return weight_within(count, per_count, supply);
  }
  // The fewest vertices, or slots, that can meet the count.
  Amount fewest() const { return divide_up(least, std::max<Amount>(heaviest, 1)); }
  // The most vertices that meeting it once can take.
  Amount most_vertices() const {
    const bool may_take_small_parts = draws_parts && (gathers || target > lightest);
    return lightest == 0 || may_take_small_parts ? unlimited : divide_up(target, lightest);
  }
  // The least weight that meeting the count once uses up.
  Amount least_bundle() const { return is_uniform() ? capped_product(fewest(), heaviest) : least; }
};

// Calls visit(entry) for the entries of the list and all nested in them, outermost first.
template <class Visit>
void for_each_entry(const EntryList& list, Visit&& visit) {
  for (const Entry& entry : list.entries) {
    visit(entry);
    for_each_entry(entry.with, visit);
  }
}

// One way of choosing among a jobspec's xor-slots. Most jobspecs have just one.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
struct Variant {
  EntryList top;
  // What the vertices of the one top entry give together, each up to its target. Usually empty.
  EntryList totals;
  std::uint32_t entry_count = 0;
  bool may_fit = false;      // it holds something, and the machine's totals are large enough
  ColumnLimits root_limits;  // for the whole request
  bool is_task = false;      // its one top entry is shared out among nodes by the policy
  bool is_uneven = false;    // its totals may lie in any way on the top entry's vertices
  bool has_competition = false;
  // Whether the capped try can succeed where the greedy one fails, on a machine with no promises.
  bool may_need_capped_try = false;
};

// A request's variants in the order in which they are tried.
struct CompiledResources {
  std::vector<Variant> variants;
  // For when all of those fail. They give up what is only a preference: that a slot lies in one
  // socket, that a top entry stays out of another's type, that totals are spread evenly.
  std::vector<Variant> last_resorts;
  std::optional<std::size_t> loosest_first;  // the last resort that loosens the first variant most
  std::vector<Total> footprint;              // as a Footprint
  bool groups_nodes = false;                 // a slot holds several nodes
  std::size_t bytes = 0;                     // of the entries' fits, which can outweigh all else

  template <class Visit>
  void for_each_that_may_fit(Visit visit) const {
    for (const auto* list : {&variants, &last_resorts})
      for (const Variant& variant : *list)
        if (variant.may_fit) visit(variant);
  }
};

}  // namespace canopy
