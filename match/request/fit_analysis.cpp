#include "match/request/fit_analysis.hpp"

#include <fmt/core.h>

#include "resource/aggregate_planners.hpp"
#include "resource/text/number.hpp"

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
  if (!list.entries.empty()) needs.reserve(4);
  for (const Entry& entry : list.entries)
    for (const auto [type, amount] : entry.needs) add_need(needs, type, amount);
  return needs;
}

std::string signature_of(const Entry& entry) {
  std::string text;
  text.reserve(entry.with.entries.empty() ? 0 : 128);
  const auto add = [&](std::int64_t number, char mark) {
    append_integer(number, text);
    text += mark;
  };
  add(std::int64_t(entry.type), ',');
  add(entry.per_count, ',');
  add(int{entry.is_exclusive} + 2 * int{entry.is_or_slot()} + 4 * int{entry.fits_are_by_class},
      ':');
  const std::size_t roles = text.size();
  text.resize(roles + entry.fits.size());
  std::ranges::transform(entry.fits, text.data() + roles,
                         [](const EntryFit& fit) { return char('0' + int(fit.role)); });
  for (std::size_t i = 0; i < entry.fits.size(); ++i)
    if (entry.fits[i].factor != 1) text += fmt::format("*{},{};", i, entry.fits[i].factor);
  for (const Entry& inner : entry.with.entries) {
    text += '(';
    add(inner.least, '-');
    add(inner.target, ' ');
    text.append(inner.signature) += ')';
  }
  return text;
}

}  // namespace

FitAnalysis::FitAnalysis(const Ledger& ledger, bool takes_whole_nodes)
    : tree_(ledger.tree()), whole_type_(takes_whole_nodes ? ledger.graph().node_type() : no_type) {}

void FitAnalysis::among_children(Entry& entry) const {
  for (std::size_t i = 0; i < entry.fits.size(); ++i)
    entry.fits[i].role = tree_.families()[i].type == entry.type ? Role::wanted : Role::none;
  entry.descends = false;
  finish(entry);
}

void FitAnalysis::among_topmost(Entry& entry, const ClassTest& is_wanted,
                                const ClassTest& is_barrier) const {
  const auto leads_to_wanted = [&](SubtreeClass::Part part) {
    return entry.fit(tree_.class_of(part.subtree)).role != Role::none;
  };
  entry.fits.resize(entry.fitted_classes(tree_).size());
  for (const SubtreeClass& subtree : entry.fitted_classes(tree_)) {
    Role& role = entry.fits[entry.fit_index(subtree)].role;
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
  among_topmost_of_type(entry, &SubtreeClass::is_node);
}

bool FitAnalysis::has_child(const SubtreeClass& subtree, TypeId type) const {
  return std::ranges::any_of(subtree.parts, [&](SubtreeClass::Part part) {
    return tree_.class_of(part.subtree).type == type;
  });
}

bool FitAnalysis::is_ever_child(TypeId child, TypeId parent) const {
  return std::ranges::any_of(tree_.families(), [&](const SubtreeClass& subtree) {
    return subtree.type == parent && has_child(subtree, child);
  });
}

bool FitAnalysis::has_deeper(const SubtreeClass& subtree, TypeId type) const {
  return std::ranges::any_of(subtree.parts, [&](SubtreeClass::Part part) {
    const SubtreeClass& child = tree_.class_of(part.subtree);
    return child.type != type && !child.is_node && child.total_index(type);
  });
}

bool FitAnalysis::lies_in_nodes(TypeId type) const {
  return std::ranges::any_of(tree_.families(), [&](const SubtreeClass& subtree) {
    return subtree.is_node && subtree.total_index(type);
  });
}

bool FitAnalysis::has_pools_to_gather(TypeId type, bool spans_nodes) const {
  std::vector<Amount> pools;  // up to 2, by family; the parts of one come before it
  for (const SubtreeClass& family : tree_.families()) {
    Amount own = family.type == type && !family.unit.empty() ? 1 : 0;
    for (const auto [subtree, count] : family.parts)
      own = std::min<Amount>(own + pools[tree_.class_of(subtree).family] * count, 2);
    if (own > 1 && (spans_nodes || !family.has_nodes)) return true;
    pools.push_back(own);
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
           std::ranges::any_of(tree_.families(), [&](const SubtreeClass& subtree) {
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
  for (const auto [type, amount] : needs) {
    if (root.total(type) < amount) return false;
    if (const auto total = root.total_index(type))
      variant.root_limits.push_back(EntryFit::Need{*total, amount}.limit_in(root));
  }
  return true;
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
    for (const SubtreeClass& subtree : tree_.families())
      if (subtree.type == entry.type) smallest = std::min(smallest, subtree.least_amount);
    add_need(with_itself, entry.type, smallest);
  }
  for (const SubtreeClass& subtree : entry.fitted_classes(tree_)) {
    EntryFit& fit = entry.fits[entry.fit_index(subtree)];
    fit.needs.clear();
    fit.has_the_types = fit.role != Role::none;
    if (fit.role == Role::none) continue;
    const std::vector<Total>& needs = fit.role == Role::wanted ? inside : with_itself;
    for (const auto [type, amount] : needs) {
      if (const auto total = subtree.total_index(type))
        fit.needs.push_back({*total, amount});
      else
        fit.has_the_types &= amount == 0;
    }
    const bool is_chosen = fit.role == Role::wanted && !entry.is_slot;
    fit.must_be_vacant = (is_chosen && entry.is_exclusive) || subtree.type == whole_type_;
    fit.needs_node = needs_node(entry, subtree);
  }
  entry.takes_leaves = entry.with.entries.empty() && !entry.draws_parts &&
                       std::ranges::all_of(tree_.families(), [&](const SubtreeClass& subtree) {
                         return subtree.type != entry.type || subtree.is_leaf();
                       });
  entry.signature = signature_of(entry);
}

void FitAnalysis::set_needs(Entry& entry, const std::vector<Total>& inside) const {
  entry.needs.clear();
  entry.needs.reserve(inside.size() + 1);
  for (const auto [type, amount] : inside)
    add_need(entry.needs, type, capped_product(amount, entry.fewest()));
  if (entry.is_slot) return;
  add_need(entry.needs, entry.type, divide_up(entry.least_bundle(), entry.largest_factor()));
}

void FitAnalysis::measure_hosts(Entry& slot) const {
  for (Entry& entry : slot.with.entries) {
    Amount most = 0;
    for (const SubtreeClass& host : slot.fitted_classes(tree_))
      if (slot.fit(host).role == Role::wanted) most = std::max(most, host.total(entry.type));
    entry.most_at_a_host = capped_product(most, entry.largest_factor());
  }
}

bool FitAnalysis::needs_node(const Entry& entry, const SubtreeClass& subtree) const {
  if (subtree.is_node) return true;
  if (!subtree.has_nodes) return false;
  if (entry.fit(subtree).role == Role::ancestor) return needs_node_beneath(entry, subtree);
  return !entry.is_or_slot() && std::ranges::any_of(entry.with.entries, [&](const Entry& inner) {
    // What holds for one class of a family says nothing of the others.
    if (inner.fits_are_by_class && !entry.fits_are_by_class) return false;
    const bool hosts_itself = inner.is_slot && inner.fit(subtree).role == Role::wanted;
    return hosts_itself ? inner.fit(subtree).needs_node : needs_node_beneath(inner, subtree);
  });
}

bool FitAnalysis::needs_node_beneath(const Entry& entry, const SubtreeClass& subtree) const {
  return std::ranges::all_of(subtree.parts, [&](SubtreeClass::Part part) {
    const EntryFit& fit = entry.fit(tree_.class_of(part.subtree));
    return fit.role == Role::none || fit.needs_node;
  });
}

}  // namespace canopy
