#include "match/walk/indexed_entry.hpp"

namespace canopy {
namespace {

void add_node_entries(const EntryList& list, Amount times, const Graph& graph,
                      FewOf<IndexedEntry>& chosen) {
  for (const Entry& entry : list.entries) {
    if (entry.type != no_type && graph.is_node_type(entry.type))
      chosen.push_back({&entry, capped_product(times, entry.least)});
    else if (!entry.is_or_slot())
      add_node_entries(entry.with, capped_product(times, entry.fewest()), graph, chosen);
  }
}

}  // namespace

bool nodes_nest(const Ledger& ledger) {
  return std::ranges::any_of(ledger.tree().families(), [&](const SubtreeClass& subtree) {
    return subtree.has_nodes && subtree.is_node;
  });
}

Amount node_count(const Ledger& ledger) {
  return Amount(ledger.tree().class_of(root_position).nodes);
}

FewOf<IndexedEntry> entries_to_index(const Variant& variant, const Ledger& ledger) {
  FewOf<IndexedEntry> chosen;
  if (!nodes_nest(ledger)) add_node_entries(variant.top, 1, ledger.graph(), chosen);
  if (chosen.empty())
    for (const Entry& entry : variant.top.entries) chosen.push_back({&entry, entry.least});
  // Each costs an index, and the largest few say the most.
  constexpr std::size_t most_indexes = 3;
  if (chosen.size() > most_indexes) {
    std::ranges::stable_sort(chosen, std::greater{}, &IndexedEntry::need);
    chosen.resize(most_indexes);
  }
  return chosen;
}

// Only for slots do the totals say little of what a vertex can give.
Amount vertex_weight(const Ledger& ledger, const Entry& entry, const SubtreeClass& subtree) {
  if (!counts_for(entry, subtree) || !entry.is_large_enough(subtree)) return 0;
  if (entry.fit(subtree).role == Role::wanted && !entry.is_slot &&
      std::ranges::none_of(entry.with.entries, &Entry::is_slot))
    return std::max<Amount>(entry.weight(subtree), 1);
  return supply_at(PlannerAvailability(ledger, std::nullopt), entry, subtree.example, unlimited);
}

}  // namespace canopy
