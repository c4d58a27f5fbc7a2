#include "match/walk/exact_kind.hpp"

#include <fmt/core.h>

namespace canopy {

std::string options_kind(const SearchContext& context) {
  const auto& mhz = context.options.mhz;
  return mhz && context.policy.key_traits().weighs_frequency ? fmt::format("@{}", *mhz) : "";
}

std::optional<std::string> exact_kind(const Attempt& attempt, const CandidateQuery& query) {
  const Entry& entry = *query.entry;
  const SearchContext& context = attempt.search.context;
  const MatchWindow& window = attempt.eligibility.availability().window();
  const KeysFollow keys_follow = attempt.ranker.traits().keys_follow;
  const bool keys_last =
      keys_follow == KeysFollow::nothing || (keys_follow == KeysFollow::own_bookings && window);
  if (!keys_last || (window && window->start != context.ledger.now()) ||
      !attempt.is_unencumbered() || query.only_counts || !query.caps.empty() ||
      entry.is_or_slot() || entry.with.competes)
    return std::nullopt;

  // The signature leaves out what only an exact count depends on.
  std::string kind =
      fmt::format("{}{} {} {} {} {}", entry.signature, options_kind(context), int(attempt.which),
                  window.has_value(), entry.is_wide, entry.most_per_host);
  if (entry.is_slot && std::ranges::any_of(entry.with.entries, &Entry::draws_parts))
    kind += fmt::format(" {}", entry.target);
  bool follows_bookings = true;
  for_each_entry(entry.with, [&](const Entry& inner) {
    // The look order moves without a booking, and decides among inner vertices of unlike sizes.
    follows_bookings &= !inner.is_or_slot() && !inner.with.competes &&
                        (inner.is_uniform() || inner.takes_leaves ||
                         (inner.draws_parts && inner.with.entries.empty() && !inner.descends));
    kind += fmt::format("({} {} {} {} {})", inner.count.text(), inner.gathers, inner.is_wide,
                        inner.descends, inner.most_per_host);
  });
  return follows_bookings ? std::optional(std::move(kind)) : std::nullopt;
}

}  // namespace canopy
