#include "match/explain/probe.hpp"

#include "match/rules/slots.hpp"
#include "match/walk/depth_first.hpp"

namespace canopy {

Probe::Probe(const SearchContext& context, SearchCaches& caches, const Variant& variant,
             MatchWindow window)
    : search_(caches.start_search(context)),
      walk_(search_, caches, window),
      eligibility_(search_, walk_.availability()),
      tree_(context.ledger.tree()),
      variant_(variant) {}

bool Probe::fits(const Entry& entry, TreePosition position) {
  const CandidateQuery query{&entry, {1}};
  for (const Try which : {Try::greedy, Try::capped, Try::assignment}) {
    if (which == Try::assignment && !variant_.has_competition) break;
    Attempt attempt(search_, walk_.availability(), walk_, which, variant_.entry_count);
    if (!DepthFirstVisitor(attempt, walk_.pruner(), {&query, 1}).has_room(entry, position)) break;
    if (which != Try::greedy && entry.is_slot) {
      if (find_capped_slots(attempt, query, position, 1)) return true;
    } else {
      attempt.found(entry).clear();
      examine(attempt, query, position);
      if (!attempt.found(entry).empty()) return true;
    }
  }
  return false;
}

Shortage Probe::shortage(const Entry& entry, TreePosition position) const {
  if (!entry.is_or_slot())
    if (const auto in_total = short_in_total(entry.with, 1, position)) return *in_total;
  if (Chain chain; falls_short_alone(entry.with, position, chain)) return {chain.back()};

  // Each could be met alone, and the last to be served goes without.
  const Entry* last = &entry;
  while (!last->with.entries.empty()) last = &last->with.entries.back();
  return {last};
}

std::optional<Shortage> Probe::short_in_total(const EntryList& list, Amount times,
                                              TreePosition position) const {
  for (const Entry& entry : list.entries) {
    if (entry.is_or_slot()) continue;
    if (!entry.is_slot) {
      const Shortage shortage{&entry, capped_product(times, entry.least_bundle()),
                              free_beneath(entry, position)};
      if (shortage.free < shortage.needed) return shortage;
    }
    if (auto inner = short_in_total(entry.with, capped_product(times, entry.fewest()), position))
      return inner;
  }
  return std::nullopt;
}

// Wherever it lies, and whatever the entry asks of its inside.
Amount Probe::free_beneath(const Entry& entry, TreePosition scope) const {
  const bool counts_in_bulk =
      entry.takes_leaves && !search_.context.ledger.graph().is_node_type(entry.type);
  const BlockRange blocks = tree_.blocks(scope);
  Amount free = 0;
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    const BlockId block{i};
    for (auto [subtree, members] : tree_.groups(block)) {
      const bool has_the_type = tree_.class_of(subtree).type == entry.type;
      if (!has_the_type && !tree_.class_of(subtree).total_index(entry.type)) continue;
      members &=
          walk_.availability().unheld_and_up(block) & ~search_.context.node_mask.closed_gpus(block);
      if (has_the_type && counts_in_bulk) {
        free = capped_sum(
            free, capped_product(entry.weight(tree_.class_of(subtree)), std::popcount(members)));
        continue;
      }
      while (members != 0) {
        const TreePosition child = tree_.member(block, pop_lowest(members));
        if (has_the_type && is_available(entry, child))
          free = capped_sum(free, eligibility_.free_weight(entry, child));
        if (is_open(child)) free = capped_sum(free, free_beneath(entry, child));
      }
    }
  }
  return free;
}

// Leaves in `chain` the entries down to the first innermost entry that could not be met even if the
// request asked for nothing beside it.
bool Probe::falls_short_alone(const EntryList& list, TreePosition position, Chain& chain) const {
  for (const Entry& entry : list.entries) {
    chain.push_back(&entry);
    if (entry.with.entries.empty() ? supply_along(chain, position) < chain.front()->least
                                   : falls_short_alone(entry.with, position, chain))
      return true;
    chain.pop_back();
  }
  return false;
}

Amount Probe::supply_along(std::span<const Entry* const> chain, TreePosition scope) const {
  const Entry& entry = *chain.front();
  if (chain.size() == 1) return supply_in(walk_.availability(), entry, scope, unlimited);
  const auto supply_of = [&](TreePosition position) -> Amount {
    const Amount inner = supply_along(chain.subspan(1), position);
    if (entry.is_slot) return inner / chain[1]->least_bundle();
    return inner >= chain[1]->least ? eligibility_.free_weight(entry, position) : 0;
  };
  if (entry.is_hosted_by(tree_, scope)) return supply_of(scope);

  Amount supply = 0;
  tree_.for_each_child(scope, [&](TreePosition child) {
    const Role role = entry.role_at(tree_, child);
    if (role == Role::none || !is_available(entry, child)) return;
    supply =
        capped_sum(supply, role == Role::ancestor ? supply_along(chain, child) : supply_of(child));
  });
  return supply;
}

}  // namespace canopy
