#include "utils/sim/results/listings.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <numeric>

#include "resource/text/quote.hpp"
#include "utils/sim/results/figures.hpp"

namespace canopy::sim {
namespace {

// NaN if there is none.
double value_in(std::span<const Figure> totals, std::string_view key) {
  const Figure* const figure = total_of(totals, key);
  return figure ? figure->value : std::nan("");
}

std::string wait_text(double seconds) { return std::isnan(seconds) ? "-" : seconds_text(seconds); }

double mean_wait_in(const Group& group) {
  return value_in(group.totals, "finished") > 0 ? value_in(group.totals, "avg_wait") : std::nan("");
}

// A change is marked if it is more than a minute and a twentieth.
Listing::Cell wait_against(double wait, double first) {
  if (!(std::abs(wait - first) > std::max(60.0, first / 20))) return {wait_text(wait)};
  return {seconds_text(wait), wait > first ? Listing::Mood::worse : Listing::Mood::better,
          (wait > first ? '+' : '-') + seconds_text(std::abs(wait - first))};
}

// The runs have the same groups.
Listing groups_listing(std::span<const Outcome* const> runs, std::span<const Outcome> all) {
  constexpr std::size_t most_rows = 40;
  const Outcome& first = *runs.front();
  const bool has_recorded = total_of(first, "recorded_avg_wait") != nullptr;
  Listing listing{"Mean wait by " + first.by,
                  runs.size() > 1 ? "with the change against the first run" : "",
                  {{{first.by}, {"jobs"}}}};
  if (has_recorded) listing.rows[0].push_back({"recorded"});
  for (std::size_t i = 0; i < runs.size(); ++i) listing.rows[0].push_back({"replayed"});
  for (std::size_t axis = 0; axis < first.swept.size(); ++axis) {
    std::vector<Listing::Cell> row(has_recorded ? 3 : 2);
    row[0].text = printable(first.swept[axis].first);
    for (const Outcome* run : runs)
      row.push_back({printable(swept_text(run->swept[axis].second, all))});
    listing.rows.insert(listing.rows.end() - 1, std::move(row));
  }
  listing.headings = listing.rows.size();

  std::vector<std::size_t> order(first.groups.size());
  std::iota(order.begin(), order.end(), 0);
  const auto jobs_of = [&](std::size_t group) {
    return value_in(first.groups[group].totals, "jobs");
  };
  if (first.by != "size") std::ranges::stable_sort(order, std::greater{}, jobs_of);
  if (order.size() > most_rows) {
    listing.note += fmt::format("{}the {} of {} with the most jobs; --json has all",
                                listing.note.empty() ? "" : "; ", most_rows, order.size());
    order.resize(most_rows);
  }
  for (const std::size_t i : order) {
    const Group& group = first.groups[i];
    auto& row = listing.rows.emplace_back();
    row = {{group.name.empty() ? "(none)" : printable(group.name)}, {count_text(jobs_of(i))}};
    if (has_recorded) row.push_back({wait_text(value_in(group.totals, "recorded_avg_wait"))});
    for (const Outcome* run : runs)
      row.push_back(wait_against(mean_wait_in(run->groups[i]), mean_wait_in(group)));
  }
  return listing;
}

Listing forecast_listing(const Outcome& run, std::span<const Outcome> all) {
  const JobLog& log = *run.log;
  Listing listing{"Forecast from " + date_text(log, log.snapshot->now),
                  run_name(run, all),
                  {{{"job"}, {"user"}, {"expected start"}, {"from now"}, {"waits for"}}},
                  1,
                  true};
  for (const auto& [job, reason] : run.forecast) {
    const JobResult& result = run.jobs[job];
    listing.rows.push_back(
        {{printable(log.names[job])},
         {printable(log.owners[log.jobs[job].owner].user)},
         {result.ran() ? date_text(log, result.start) : "-"},
         {result.ran() ? seconds_text(double((result.start - log.snapshot->now).count())) : "-"},
         {printable(reason)}});
  }
  return listing;
}

}  // namespace

std::vector<Listing> listings_of(std::span<const Outcome> runs) {
  std::vector<std::vector<const Outcome*>> alike;
  for (const Outcome& run : runs) {
    if (run.groups.empty()) continue;
    const auto known = std::ranges::find_if(alike, [&](const auto& others) {
      return others.front()->by == run.by &&
             std::ranges::equal(others.front()->groups, run.groups, {}, &Group::name, &Group::name);
    });
    (known == alike.end() ? alike.emplace_back() : *known).push_back(&run);
  }
  std::vector<Listing> listings;
  std::ranges::transform(alike, std::back_inserter(listings),
                         [&](const auto& each) { return groups_listing(each, runs); });
  for (const Outcome& run : runs)
    if (run.log->snapshot) listings.push_back(forecast_listing(run, runs));
  return listings;
}

std::string fidelity_of(std::span<const Outcome> runs) {
  const Outcome& run = runs.front();
  const double recorded = value_in(run.totals, "recorded_avg_wait"),
               replayed = value_in(run.totals, "avg_wait"),
               correlation = value_in(run.totals, "wait_rank_correlation");
  if (std::isnan(recorded) && run.log->format == "sacct" && !run.log->snapshot)
    return "The log has no Start, so nothing shows how well the replay matches the site.";
  if (std::isnan(recorded)) return {};
  constexpr double least_correlation = 0.7;
  const bool has_the_mean = std::abs(replayed - recorded) <= std::max(60.0, recorded / 4);
  const bool has_the_order = correlation >= least_correlation || std::max(recorded, replayed) == 0;
  return fmt::format(
      "{} {} what the log records: a mean wait of {} against {}, and {}.{}",
      run.swept.empty() ? "The replay" : "The first run",
      has_the_mean && has_the_order   ? "matches"
      : has_the_mean || has_the_order ? "only partly matches"
                                      : "does not match",
      seconds_text(replayed), seconds_text(recorded),
      std::isnan(correlation) ? "no order of waits to compare"
                              : fmt::format("a rank correlation of {:.2f}", correlation),
      has_the_mean && has_the_order
          ? ""
          : " If this run is meant to be the site as it was, do not rely on its figures.");
}

std::string date_text(const JobLog& log, Time time) {
  return fmt::format("{:%FT%T}", fmt::gmtime(std::time_t(seconds_of(time) +
                                                         seconds_of(log.origin.value_or(epoch)))));
}

}  // namespace canopy::sim
