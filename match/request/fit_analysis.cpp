#include "match/request/fit_analysis.hpp"

#include <fmt/core.h>

#include "resource/aggregate_planners.hpp"

namespace canopy {
namespace {

void add_need(std::vector<Total>& needs, TypeId type, Amount amount) {
  const auto need = std::ranges::find(needs, type, &Total::type);
  if (need == needs.end())
    needs.push_back({type, amount});
  else
    need->amount = capped_sum(need->amount, amount);
}

// No vertex is chosen twice, so the needs of siblings add up.
std::vector<Total> needs_of(const EntryList& list) {
  std::vector<Total> needs;
  for (const Entry& entry : list.entries)
    for (const auto [type, amount] : entry.needs) add_need(needs, type, amount);
  return needs;
}

std::size_t columns_of(const SubtreeClass& subtree) {
  return AggregatePlanners::column_of_total(subtree.totals.size());
}

// Returns whether the subtree class's totals cover the needs.
bool limit_totals(const SubtreeClass& subtree, const std::vector<Total>& needs,
                  std::span<Amount> limits) {
  std::ranges::fill(limits, Timeline::max_amount);
  for (const auto [type, amount] : needs) {
    const auto index = subtree.total_index(type);
    const Amount total = index ? subtree.totals[*index].amount : 0;
    if (total < amount) return false;
    if (index) limits[AggregatePlanners::column_of_total(*index)] = total - amount;
  }
  return true;
}

std::string signature_of(const Entry& entry) {
  std::string text = fmt::format("{},{},{}:", index_of(entry.type), entry.per_count,
                                 int{entry.is_exclusive} + 2 * int{entry.is_or_slot()});
  const std::size_t roles = text.size();
  text.resize(roles + entry.fits.size());
  std::ranges::transform(entry.fits, text.data() + roles,
                         [](const EntryFit& fit) { return char('0' + int(fit.role)); });
  for (std::size_t i = 0; i < entry.fits.size(); ++i)
    if (entry.fits[i].factor != 1) text += fmt::format("*{},{};", i, entry.fits[i].factor);
  for (const Entry& inner : entry.with.entries)
    text += fmt::format("({}-{} {})", inner.least, inner.target, inner.signature);
  return text;
}

}  // namespace

FitAnalysis::FitAnalysis(const Ledger& ledger, bool takes_whole_nodes)
    : graph_(ledger.graph()),
      tree_(ledger.tree()),
      whole_type_(takes_whole_nodes ? graph_.type_or_none("node") : no_type) {
  for (std::uint32_t i = 0; i < graph_.type_count(); ++i)
    node_types_.push_back(graph_.is_node_type(TypeId(i)) ? 1 : 0);
}

void FitAnalysis::among_children(Entry& entry) const {
  for (std::size_t i = 0; i < entry.fits.size(); ++i)
    entry.fits[i].role = tree_.classes()[i].type == entry.type ? Role::wanted : Role::none;
  entry.descends = false;
  finish(entry);
}

void FitAnalysis::among_topmost(Entry& entry, const ClassTest& is_wanted,
                                const ClassTest& is_barrier) const {
  const auto leads_to_wanted = [&](SubtreeClass::Part part) {
    return entry.fit(part.subtree).role != Role::none;
  };
  for (std::size_t i = 0; i < entry.fits.size(); ++i) {
    const SubtreeClass& subtree = tree_.classes()[i];
    Role& role = entry.fits[i].role;
    if (is_wanted(subtree))
      role = Role::wanted;
    else
      role = !(is_barrier && is_barrier(subtree)) &&
                     std::ranges::any_of(subtree.parts, leads_to_wanted)
                 ? Role::ancestor
                 : Role::none;
  }
  entry.descends = true;
  finish(entry);
}

void FitAnalysis::among_topmost_of_type(Entry& entry, const ClassTest& is_barrier) const {
  among_topmost(
      entry, [&](const SubtreeClass& subtree) { return subtree.type == entry.type; }, is_barrier);
}

void FitAnalysis::among_topmost_outside_nodes(Entry& entry) const {
  among_topmost_of_type(entry, [&](const SubtreeClass& subtree) { return is_node(subtree); });
}

bool FitAnalysis::has_child(const SubtreeClass& subtree, TypeId type) const {
  return std::ranges::any_of(subtree.parts, [&](SubtreeClass::Part part) {
    return tree_.class_of(part.subtree).type == type;
  });
}

bool FitAnalysis::is_ever_child(TypeId child, TypeId parent) const {
  return std::ranges::any_of(tree_.classes(), [&](const SubtreeClass& subtree) {
    return subtree.type == parent && has_child(subtree, child);
  });
}

bool FitAnalysis::has_deeper(const SubtreeClass& subtree, TypeId type) const {
  return std::ranges::any_of(subtree.parts, [&](SubtreeClass::Part part) {
    const SubtreeClass& child = tree_.class_of(part.subtree);
    return child.type != type && !is_node(child) && child.total_index(type);
  });
}

bool FitAnalysis::lies_in_nodes(TypeId type) const {
  return std::ranges::any_of(tree_.classes(), [&](const SubtreeClass& subtree) {
    return is_node(subtree) && subtree.total_index(type);
  });
}

bool FitAnalysis::has_pools_to_gather(TypeId type, bool spans_nodes) const {
  const auto classes = tree_.classes();
  // Up to 2, by subtree class. The parts of a subtree class come before it.
  std::vector<Amount> pools(classes.size());
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (classes[i].type == type) pools[i] = classes[i].unit.empty() ? 0 : 1;
    for (const auto [subtree, count] : classes[i].parts)
      pools[i] = std::min<Amount>(pools[i] + pools[index_of(subtree)] * count, 2);
    if (pools[i] > 1 && (spans_nodes || !classes[i].has_nodes)) return true;
  }
  return false;
}

bool FitAnalysis::competes(const EntryList& list) const {
  struct Taker {
    const Entry *sibling, *entry;
  };
  std::vector<Taker> takers;
  for (const Entry& sibling : list.entries) {
    if (!sibling.is_slot) takers.push_back({&sibling, &sibling});
    if (sibling.is_slot)
      for (const Entry& inner : sibling.with.entries) takers.push_back({&sibling, &inner});
  }
  const auto can_lie_within = [&](const Taker& lower, TypeId upper) {
    if (lower.entry->type == upper) return upper != no_type;
    return lower.sibling->descends &&
           std::ranges::any_of(tree_.classes(), [&](const SubtreeClass& subtree) {
             return subtree.type == upper && subtree.total_index(lower.entry->type);
           });
  };
  for (const Taker& lower : takers)
    for (const Taker& upper : takers)
      if (lower.sibling != upper.sibling && can_lie_within(lower, upper.entry->type)) return true;
  return false;
}

bool FitAnalysis::set_root_limits(Variant& variant) const {
  const SubtreeClass& root = tree_.class_of(root_position);
  std::vector<Total> needs = needs_of(variant.top);
  for (const Entry& total : variant.totals.entries) {
    const auto known = std::ranges::find(needs, total.type, &Total::type);
    const Amount missing = divide_up(total.target, total.largest_factor()) -
                           (known == needs.end() ? 0 : known->amount);
    if (missing > 0) add_need(needs, total.type, missing);
  }
  // The root can serve an entry itself.
  for (Total& need : needs)
    if (need.type == root.type) need.amount = std::max<Amount>(need.amount - root.amount, 0);
  variant.root_limits.resize(columns_of(root));
  return limit_totals(root, needs, variant.root_limits);
}

void FitAnalysis::finish(Entry& entry) const {
  // Any one shape of an or-slot will do, so none of their needs is certain.
  const std::vector<Total> inside =
      entry.is_or_slot() ? std::vector<Total>{} : needs_of(entry.with);
  set_needs(entry, inside);
  if (entry.is_slot) measure_hosts(entry);

  std::vector<Total> with_itself = inside;
  if (!entry.is_slot) {
    Amount smallest = entry.draws_parts ? 1 : unlimited;
    for (const SubtreeClass& subtree : tree_.classes())
      if (subtree.type == entry.type) smallest = std::min(smallest, subtree.amount);
    add_need(with_itself, entry.type, smallest);
  }
  std::size_t columns = 0;
  for (std::size_t i = 0; i < entry.fits.size(); ++i)
    columns += entry.fits[i].role == Role::none ? 0 : columns_of(tree_.classes()[i]);
  const auto all_limits = std::make_shared_for_overwrite<Amount[]>(columns);
  entry.all_limits = all_limits;
  std::span<Amount> unused(all_limits.get(), columns);
  for (std::uint32_t i = 0; i < entry.fits.size(); ++i) {
    const SubtreeClass& subtree = tree_.classes()[i];
    EntryFit& fit = entry.fits[i];
    fit.is_large_enough = false;
    fit.limits = {};
    if (fit.role == Role::none) continue;
    set_limits(entry, subtree, fit.role == Role::wanted ? inside : with_itself,
               unused.first(columns_of(subtree)), fit);
    unused = unused.subspan(columns_of(subtree));
    fit.needs_node = needs_node(entry, SubtreeClassId(i));
  }
  entry.takes_leaves = entry.with.entries.empty() && !entry.draws_parts &&
                       std::ranges::all_of(tree_.classes(), [&](const SubtreeClass& subtree) {
                         return subtree.type != entry.type || subtree.is_leaf();
                       });
  entry.signature = signature_of(entry);
}

void FitAnalysis::set_needs(Entry& entry, const std::vector<Total>& inside) const {
  entry.needs.clear();
  for (const auto [type, amount] : inside)
    add_need(entry.needs, type, capped_product(amount, entry.fewest()));
  if (entry.is_slot) return;
  add_need(entry.needs, entry.type, divide_up(entry.least_bundle(), entry.largest_factor()));
}

void FitAnalysis::measure_hosts(Entry& slot) const {
  for (Entry& entry : slot.with.entries) {
    Amount most = 0;
    for (std::size_t i = 0; i < slot.fits.size(); ++i)
      if (slot.fits[i].role == Role::wanted)
        most = std::max(most, tree_.classes()[i].total(entry.type));
    entry.most_at_a_host = capped_product(most, entry.largest_factor());
  }
}

void FitAnalysis::set_limits(const Entry& entry, const SubtreeClass& subtree,
                             const std::vector<Total>& needs, std::span<Amount> limits,
                             EntryFit& fit) const {
  fit.limits = limits;
  fit.is_large_enough = limit_totals(subtree, needs, limits);
  const bool is_chosen = fit.role == Role::wanted && !entry.is_slot;
  if (subtree.divisible)
    limits[AggregatePlanners::own_column] = std::max<Amount>(subtree.amount - 1, 0);
  else if ((is_chosen && entry.is_exclusive) || subtree.type == whole_type_)
    limits[AggregatePlanners::own_column] = 0;
}

bool FitAnalysis::needs_node(const Entry& entry, SubtreeClassId id) const {
  const SubtreeClass& subtree = tree_.class_of(id);
  if (is_node(subtree)) return true;
  if (!subtree.has_nodes) return false;
  if (entry.fit(id).role == Role::ancestor) return needs_node_beneath(entry, subtree);
  return !entry.is_or_slot() && std::ranges::any_of(entry.with.entries, [&](const Entry& inner) {
    const bool hosts_itself = inner.is_slot && inner.fit(id).role == Role::wanted;
    return hosts_itself ? inner.fit(id).needs_node : needs_node_beneath(inner, subtree);
  });
}

bool FitAnalysis::needs_node_beneath(const Entry& entry, const SubtreeClass& subtree) const {
  return std::ranges::all_of(subtree.parts, [&](SubtreeClass::Part part) {
    const EntryFit& fit = entry.fit(part.subtree);
    return fit.role == Role::none || fit.needs_node;
  });
}

}  // namespace canopy
