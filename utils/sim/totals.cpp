#include "utils/sim/totals.hpp"

#include <fmt/core.h>

#include <bit>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cmath>
#include <ranges>

#include "match/request/entry.hpp"

namespace canopy::sim {
namespace {

// By nearest rank.
double percentile_95(std::vector<Duration> values) {
  if (values.empty()) return 0;
  const auto rank = values.begin() + (std::ssize(values) * 95 - 1) / 100;
  std::ranges::nth_element(values, rank);
  return double(rank->count());
}

auto all_jobs_of(const Outcome& outcome) {
  return std::views::iota(std::size_t{0}, outcome.jobs.size());
}

std::vector<Figure> totals_of(const Outcome& outcome, const auto& jobs) {
  constexpr double shortest_run = 10;  // so that a job of a second does not swamp the mean
  std::vector<Duration> waits;
  waits.reserve(jobs.size());
  double waited = 0, ran = 0, slowdown = 0;
  for (const std::size_t i : jobs) {
    const JobResult& job = outcome.jobs[i];
    if (!job.ran()) continue;
    const auto wait = double(waits.emplace_back(job.start - outcome.arrivals[i]).count());
    const auto run = double((job.end - job.start).count());
    waited += wait;
    ran += run;
    slowdown += std::max(1.0, (wait + run) / std::max(run, shortest_run));
  }
  const auto finished = double(waits.size());
  const auto mean = [&](double sum) { return sum / std::max(finished, 1.0); };
  using enum Figure::Unit;
  return {{"jobs", "jobs", count, double(jobs.size())},
          {"finished", "finished", count, finished},
          {"avg_jct", "mean time to completion", seconds, mean(waited + ran)},
          {"avg_wait", "mean wait", seconds, mean(waited)},
          {"p95_wait", "95th-percentile wait", seconds, percentile_95(std::move(waits))},
          {"avg_bounded_slowdown", "mean bounded slowdown", ratio, mean(slowdown)}};
}

// Two numbers of 32 bits, which sort by the first.
using Pair = std::uint64_t;
constexpr Pair pair_of(std::uint64_t first, std::uint64_t second) { return first << 32U | second; }

// Calls visit(pair, rank) for each. A rank is doubled, so that the mean rank of ties is whole.
void for_each_ranked(std::vector<Pair>& pairs, auto visit) {
  boost::sort::spreadsort::integer_sort(pairs.begin(), pairs.end());
  for (std::size_t first = 0, end = 0; first < pairs.size(); first = end) {
    while (end < pairs.size() && pairs[end] >> 32U == pairs[first] >> 32U) ++end;
    for (std::size_t i = first; i < end; ++i) visit(pairs[i], first + end);
  }
}

// Spearman's. It is NaN if the first or the second of all pairs are the same.
double rank_correlation(std::vector<Pair> pairs) {
  for_each_ranked(pairs,
                  [](Pair& pair, std::size_t rank) { pair = pair_of(std::uint32_t(pair), rank); });
  const auto mean = double(pairs.size());
  double together = 0, of_first = 0, of_second = 0;
  for_each_ranked(pairs, [&](Pair pair, std::size_t rank) {
    const double first = double(std::uint32_t(pair)) - mean, second = double(rank) - mean;
    together += first * second;
    of_first += first * first;
    of_second += second * second;
  });
  return together / std::sqrt(of_first * of_second);
}

std::vector<Figure> recorded_of(const Outcome& outcome, const auto& jobs) {
  if (outcome.log->snapshot) return {};
  std::vector<Pair> waits;
  waits.reserve(jobs.size());
  double recorded = 0;
  for (const std::size_t i : jobs)
    if (const std::int32_t wait = outcome.log->jobs[i].recorded_wait;
        wait >= 0 && outcome.jobs[i].ran()) {
      waits.push_back(pair_of(wait, (outcome.jobs[i].start - outcome.arrivals[i]).count()));
      recorded += wait;
    }
  if (waits.empty()) return {};
  recorded /= double(waits.size());
  return {{"recorded_avg_wait", "recorded mean wait", Figure::Unit::seconds, recorded},
          {"wait_rank_correlation", "rank correlation with recorded waits", Figure::Unit::ratio,
           rank_correlation(std::move(waits))}};
}

std::string Owner::*field_for(std::string_view by) {
  return by == "user"      ? &Owner::user
         : by == "account" ? &Owner::account
         : by == "qos"     ? &Owner::qos
                           : &Owner::partition;
}

// Each class reaches twice as far as the one before.
std::pair<Amount, std::string> size_class_of(const Demand& demand) {
  const auto cpus = std::uint64_t(divide_up(demand.total_cpus, hundredths_in_one));
  const std::uint64_t most = cpus == 0 ? 0 : std::bit_ceil(cpus);
  return {most, most > 2 ? fmt::format("{}-{} CPUs", most / 2 + 1, most)
                         : fmt::format("{} CPU{}", most, most == 1 ? "" : "s")};
}

}  // namespace

std::vector<Figure> job_totals(const Outcome& outcome, Time origin) {
  std::vector<Figure> totals = totals_of(outcome, all_jobs_of(outcome));
  Time last_end = origin;
  for (const JobResult& job : outcome.jobs) last_end = std::max(last_end, job.end);
  totals.push_back(
      {"makespan", "makespan", Figure::Unit::seconds, double((last_end - origin).count())});
  return totals;
}

std::vector<Figure> recorded_totals(const Outcome& outcome) {
  return recorded_of(outcome, all_jobs_of(outcome));
}

void require_grouping(const JobLog& log, std::string_view by) {
  if (!by.empty() && by != "size" &&
      std::ranges::all_of(log.owners, &std::string::empty, field_for(by)))
    throw InputError(log.file,
                     fmt::format("the log names no {}, so it cannot be shown by that", by));
}

std::vector<Group> group_totals(const Outcome& outcome, std::string_view by) {
  const JobLog& log = *outcome.log;
  const bool by_size = by == "size";
  std::map<std::pair<Amount, std::string>, std::vector<std::uint32_t>> members;
  std::vector<std::vector<std::uint32_t>*> lists;  // by demand, or by owner
  if (by_size)
    for (const Demand& demand : log.demands) lists.push_back(&members[size_class_of(demand)]);
  else
    for (const Owner& owner : log.owners) lists.push_back(&members[{0, owner.*field_for(by)}]);
  for (std::uint32_t i = 0; i < log.jobs.size(); ++i)
    lists[by_size ? log.jobs[i].demand : log.jobs[i].owner]->push_back(i);

  std::vector<Group> groups;
  for (const auto& [key, jobs] : members) {
    if (jobs.empty()) continue;
    Group& group = groups.emplace_back(Group{key.second, totals_of(outcome, jobs)});
    std::ranges::move(recorded_of(outcome, jobs), std::back_inserter(group.totals));
  }
  return groups;
}

}  // namespace canopy::sim
