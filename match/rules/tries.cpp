#include "match/rules/tries.hpp"

#include <fmt/core.h>

#include "match/rules/settle.hpp"
#include "match/rules/slots.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

// Whether enough candidates for each top entry make a placement, whichever they are. Under a policy
// of whole nodes, some choices may hold nothing. An or-slot can need more candidates than it takes,
// so it depends on the choice whether it keeps to one island.
bool fits_by_count(const Search& search, const Variant& variant) {
  return !variant.top.competes && std::ranges::none_of(variant.top.entries, &Entry::is_or_slot) &&
         search.whole_type == no_type && !search.tree.class_of(root_position).multi_parent;
}

std::optional<Picks> settle_variant(Attempt& attempt, const Variant& variant) {
  if (variant.is_task && attempt.search.context.spanning.level == no_type)
    return settle_task(attempt, variant.top.entries.front());
  if (!variant.totals.entries.empty()) return settle_totals(attempt, variant);
  return settle_list(attempt, variant.top, nowhere, false);
}

}  // namespace

std::optional<Placement> run_tries(Search& search, const Availability& availability,
                                   CandidateFinder& finder, const CompiledResources& resources) {
  const auto try_all = [&](std::span<const Variant> variants) -> std::optional<Placement> {
    for (const Try which : {Try::greedy, Try::capped, Try::assignment})
      for (const Variant& variant : variants) {
        if (which == Try::assignment && !variant.has_competition) continue;
        if (!finder.is_worth_trying(variant, which)) continue;
        Attempt attempt(search, availability, finder, which, variant.entry_count);
        attempt.takes_any = search.wants_any && fits_by_count(search, variant);
        const std::optional<Picks> picks = settle_variant(attempt, variant);
        if (!picks) continue;
        if (auto placement = make_placement(attempt, *picks)) return placement;
      }
    return std::nullopt;
  };
  if (auto placement = try_all(resources.variants)) return placement;
  if (!search.context.spanning.allows_last_resorts) return std::nullopt;
  return try_all(resources.last_resorts);
}

void throw_if_unsure(const Search& search) {
  if (search.gave_up)
    throw SearchTooLong(fmt::format(
        "sibling entries compete for the same resources, and the search for a way to share them "
        "out passes the limit of {} steps",
        limits::assignment_steps));
}

bool can_give_slots(Search& search, const Availability& availability, CandidateFinder& finder,
                    const Entry& slot, TreePosition scope, Amount slots) {
  std::uint32_t last_index = slot.index;
  bool has_competition = slot.with.competes;
  for_each_entry(slot.with, [&](const Entry& entry) {
    last_index = std::max(last_index, entry.index);
    has_competition |= entry.with.competes;
  });
  const CandidateQuery query{
      .entry = &slot, .quota = {slots}, .only_counts = true, .takes_any = true};
  const auto gives_on = [&](Try which) {
    Attempt attempt(search, availability, finder, which, last_index + 1);
    return find_capped_slots(attempt, query, scope, slots);
  };
  return gives_on(Try::capped) || (has_competition && gives_on(Try::assignment));
}

}  // namespace canopy
