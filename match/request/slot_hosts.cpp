#include "match/request/slot_hosts.hpp"

namespace canopy {

void SlotHosts::choose() {
  host_at_parents();
  const bool gives_one = could_give(1);
  if (gives_one && (slot_.least == 1 || could_give(slot_.least))) return;

  const Classes able = able_to_host_wide();
  if (!gives_one) {
    host_wide(without_those_above_others(able));
    if (could_give(slot_.least)) return;
  }
  host_wide(able);
  if (could_give(slot_.least)) return;
  // Nothing will do, so the slot is unsatisfiable wherever it is hosted.
  host_at_parents();
}

// A node hosts the slot in place of its sockets, or the enclosing vertex does if that lies in a
// node. Hosts above nodes stay, but look beyond their direct children.
std::optional<SlotHosts::Classes> SlotHosts::last_resort() const {
  const bool is_inside_node = parent_ && analysis_.lies_in_nodes(parent_->type);
  const std::span entries(slot_.with.entries);
  // A slot of one vertex finds it just as well under any host.
  const bool is_one_vertex =
      entries.size() == 1 && !entries[0].gathers && entries[0].target <= entries[0].lightest;
  Classes hosts;
  bool finds_more = false;
  for (const SubtreeClass& subtree : slot_.fitted_classes(context_.ledger.tree())) {
    const auto is_beneath = [&](const Entry& each) { return subtree.total(each.type) > 0; };
    const auto is_deeper = [&](const Entry& each) {
      return analysis_.has_deeper(subtree, each.type);
    };
    const bool was_host = slot_.fit(subtree).role == Role::wanted;
    const bool has_the_type = is_inside_node ? subtree.type == parent_->type : subtree.is_node;
    const bool is_new_host = !was_host && has_the_type && std::ranges::all_of(entries, is_beneath);
    hosts.push_back(was_host || is_new_host);
    finds_more |= (is_new_host && !is_one_vertex) ||
                  (was_host && !slot_.is_wide && std::ranges::any_of(entries, is_deeper));
  }
  return finds_more ? std::optional(std::move(hosts)) : std::nullopt;
}

void SlotHosts::host_at_parents() {
  for (Entry& entry : slot_.with.entries) analysis_.among_children(entry);
  slot_.is_wide = slot_.fits_are_by_class = false;
  slot_.with.competes = analysis_.competes(slot_.with);
  analysis_.among_topmost(slot_, [&](const SubtreeClass& subtree) {
    return std::ranges::all_of(slot_.with.entries, [&](const Entry& entry) {
      return analysis_.has_child(subtree, entry.type);
    });
  });
}

void SlotHosts::host_wide(const Classes& hosts) {
  for (Entry& entry : slot_.with.entries) analysis_.among_topmost_outside_nodes(entry);
  slot_.is_wide = true;
  slot_.with.competes = analysis_.competes(slot_.with);
  analysis_.among_topmost(
      slot_, [&](const SubtreeClass& subtree) { return hosts[slot_.fit_index(subtree)]; });
}

bool SlotHosts::could_give(Amount slots) const {
  // The slot's needs are those of its least count, and the totals can refuse that without a search.
  const auto has_totals = [&](const SubtreeClass& subtree) {
    return slots < slot_.least || std::ranges::all_of(slot_.needs, [&](Total need) {
             return subtree.total(need.type) >= need.amount;
           });
  };
  if (!parent_)
    return has_totals(context_.ledger.tree().class_of(root_position)) &&
           context_.could_give(slot_, nowhere, slots);
  return std::ranges::any_of(classes_, [&](const SubtreeClass& subtree) {
    return subtree.type == parent_->type && has_totals(subtree) &&
           context_.could_give(slot_, subtree.example, slots);
  });
}

SlotHosts::Classes SlotHosts::able_to_host_wide() {
  slot_.fits_are_by_class = true;
  Classes able;
  for (const SubtreeClass& subtree : classes_) able.push_back(!subtree.is_leaf());
  host_wide(able);
  for (std::size_t i = 0; i < able.size(); ++i)
    able[i] = able[i] && context_.could_give(slot_, classes_[i].example, 1);
  return able;
}

SlotHosts::Classes SlotHosts::without_those_above_others(const Classes& hosts) const {
  Classes is_above(hosts.size()), lowest(hosts.size());
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    for (const SubtreeClass::Part part : classes_[i].parts)
      if (hosts[index_of(part.subtree)] || is_above[index_of(part.subtree)]) is_above[i] = true;
    lowest[i] = hosts[i] && !is_above[i];
  }
  return lowest;
}

}  // namespace canopy
