#include "match/walk/start_floors.hpp"

namespace canopy {

std::optional<StartFloors::Demand> StartFloors::demand_of(const Ledger& ledger,
                                                          const IndexedEntry& indexed,
                                                          Duration duration) {
  const Entry& entry = *indexed.entry;
  if (entry.type != ledger.graph().node_type() || !entry.is_uniform() || entry.heaviest != 1 ||
      nodes_nest(ledger))
    return std::nullopt;
  Demand demand{duration, indexed.need};
  for (const auto [type, amount] : entry.needs)
    if (type != entry.type) demand.of_each.push_back({type, amount / entry.least});
  return demand;
}

void StartFloors::catch_up(const Ledger& ledger) {
  const auto journal = ledger.planners().changes_since(
      std::exchange(changes_seen_, ledger.planners().change_count()));
  if (!known_.empty() && (!journal || std::ranges::any_of(*journal, &Change::freed)))
    known_.clear();
}

Time StartFloors::floor_of(const Demand& demand) const {
  const auto is_wanted_too = [&](Total theirs) {
    return std::ranges::any_of(demand.of_each, [&](Total ours) {
      return ours.type == theirs.type && ours.amount >= theirs.amount;
    });
  };
  Time highest = epoch;
  for (const auto& [floor, smaller] : known_)
    if (floor > highest && smaller.duration <= demand.duration && smaller.nodes <= demand.nodes &&
        std::ranges::all_of(smaller.of_each, is_wanted_too))
      highest = floor;
  return highest;
}

}  // namespace canopy
