#include "match/explain/explanation.hpp"

#include "match/explain/probe.hpp"
#include "match/explain/suggestions.hpp"
#include "match/matcher.hpp"
#include "match/request/request.hpp"
#include "match/shape.hpp"

namespace canopy {
namespace {

// Plans list the ancestors of what they hold, so two of them meet at a vertex that both list.
std::vector<JobId> jobs_in_the_way(const Ledger& ledger, const Plan& plan, Time from) {
  const Tree& tree = ledger.tree();
  std::vector<bool> is_listed(tree.size()), is_taken(tree.size());
  for (const Claim& claim : plan.claims)
    tree.for_each_position(tree.vertex(claim.place), [&](TreePosition position) {
      is_listed[index_of(position)] = true;
      if (claim.hold != Hold::shared) is_taken[index_of(position)] = true;
    });
  const auto meets = [&](const Claim& claim) {
    return (claim.hold == Hold::shared ? is_taken : is_listed)[index_of(claim.place)];
  };

  std::vector<JobId> jobs;
  for (const auto& [job, booking] : ledger.bookings())
    if (booking.plan.window.overlaps({from, plan.window.start}) &&
        std::ranges::any_of(booking.plan.claims, meets))
      jobs.push_back(job);
  std::ranges::sort(jobs);
  return jobs;
}

void judge(const Ledger& ledger, Matcher& matcher, const Request& request, Explanation& result) {
  std::optional<Placement> placement = matcher.match(ledger, request, When::now_or_later);
  if (placement) {
    result.at = placement->plan.window.start;
  } else if (!matcher.is_satisfiable(ledger, request)) {
    result.holds_nothing = !matcher.makes_nodes_whole() && made_to_hold(request.jobspec.resources);
    return;
  } else {
    placement = matcher.match_in(ledger, request, after_all_jobs);
  }

  const Time first = std::max(ledger.now(), request.jobspec.begin);
  if (!placement) {
    result.verdict = Outlook::down;
  } else if (result.at == ledger.now()) {
    result.verdict = Outlook::now;
  } else {
    result.verdict = Outlook::later;
    result.waits_only_to_begin = result.at == first;
    if (!result.waits_only_to_begin)
      result.blocking_jobs = jobs_in_the_way(ledger, placement->plan, first);
  }
}

}  // namespace

std::string_view name_of(Outlook outlook) {
  constexpr std::string_view names[] = {"now", "later", "down", "never"};
  return names[index_of(outlook)];
}

Explanation explain(const Ledger& ledger, Matcher& matcher, const Request& request, bool suggests) {
  Explanation result;
  judge(ledger, matcher, request, result);
  result.census = take_census(ledger, matcher, request);
  if (suggests && result.verdict != Outlook::now)
    result.suggestions = suggest(ledger, matcher, request, result.census);
  return result;
}

}  // namespace canopy
