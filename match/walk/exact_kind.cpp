#include "match/walk/exact_kind.hpp"

#include <fmt/core.h>

namespace canopy {
namespace {

bool offers_choices(const Entry& entry) { return entry.is_or_slot() || entry.with.competes; }

// The signature leaves out what only an exact count depends on.
void append_details(const Entry& entry, std::string& kind) {
  kind += fmt::format("({:d}{:d}{:d} {}", entry.gathers, entry.is_wide, entry.descends,
                      entry.most_per_host);
  for (const Alternative& shape : entry.alternatives) {
    for (const Alternative::Requirement& part : shape.requirements)
      kind += fmt::format(" {}={}*{}", part.entry, part.count.text(), part.per_count);
    kind += '|';
  }
  kind += ')';
}

// A divisible pool is cut into no more slots than the job wants. So the job's count matters, but
// only up to what a host can give.
Amount most_slots_cut(const Entry& slot) {
  Amount most = slot.target;
  for (const Entry& inner : slot.with.entries)
    most = std::min(most, inner.most_at_a_host / inner.least);
  return most;
}

}  // namespace

std::string options_kind(const SearchContext& context) {
  const auto& mhz = context.options.mhz;
  return mhz && context.policy.key_traits().weighs_frequency ? fmt::format("@{}", *mhz) : "";
}

std::optional<std::string> exact_kind(const Attempt& attempt, const CandidateQuery& query) {
  const Entry& entry = *query.entry;
  const SearchContext& context = attempt.search.context;
  const MatchWindow& window = attempt.eligibility.availability().window();
  // Queries that only count, or that have caps, cut ranges short and so find other slots.
  if (attempt.ranker.traits().keys_follow == KeysFollow::anything ||
      (window && window->start != context.ledger.now()) || attempt.heeds_promises ||
      query.only_counts || !query.caps.empty())
    return std::nullopt;

  std::string kind = fmt::format("{}{} {} {}", entry.signature, options_kind(context),
                                 int(attempt.which), window.has_value());
  if (entry.is_slot && !entry.is_or_slot() &&
      std::ranges::any_of(entry.with.entries, &Entry::draws_parts))
    kind += fmt::format(" {}", most_slots_cut(entry));
  append_details(entry, kind);
  bool has_choices = offers_choices(entry), has_unlike_vertices = false;
  for_each_entry(entry.with, [&](const Entry& inner) {
    has_choices |= offers_choices(inner);
    has_unlike_vertices |= !inner.is_uniform() && !inner.takes_leaves &&
                           !(inner.draws_parts && inner.with.entries.empty() && !inner.descends);
    kind += inner.count.text();
    append_details(inner, kind);
  });
  // The look order can move without a booking, and it decides what a candidate gets where there are
  // choices, or vertices of unlike sizes. An assignment that gives up finds less than there is.
  const bool may_vary = (attempt.look_order && (has_choices || has_unlike_vertices)) ||
                        (attempt.which == Try::assignment && has_choices);
  return may_vary ? std::nullopt : std::optional(std::move(kind));
}

}  // namespace canopy
