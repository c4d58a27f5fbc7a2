// The cost of one planner call against the number of spans that stand, and of one call on the
// short timelines that a ledger keeps.
#include <benchmark/benchmark.h>

#include <map>
#include <random>
#include <vector>

#include "planner/multi_planner.hpp"

namespace canopy {
namespace {

using Amounts = MultiPlanner::Amounts;

constexpr std::int64_t longest_span = 3600;
constexpr std::int64_t seconds_per_span = 100;

// Windows of up to an hour, spread so that about 18 overlap however many there are.
std::vector<Window> random_windows(std::size_t count, std::int64_t spans, unsigned seed) {
  std::mt19937_64 engine(seed);
  std::uniform_int_distribution<std::int64_t> start(0, spans * seconds_per_span);
  std::uniform_int_distribution<std::int64_t> length(1, longest_span);
  std::vector<Window> windows(count);
  for (Window& window : windows) {
    window.start = time_at(start(engine));
    window.end = window.start + Duration{length(engine)};
  }
  return windows;
}

// The nodes that a few windows touch stay cached, which leaves the cost of the tree's depth. Many
// windows add the cache misses, and are more than the branch predictor can learn.
constexpr std::int64_t few_windows = 1 << 6;
constexpr std::int64_t many_windows = 1 << 16;

template <class Call>
void for_random_windows(benchmark::State& state, Call call) {
  const std::vector<Window> windows = random_windows(state.range(1), state.range(0), 2);
  std::size_t next = 0;
  for ([[maybe_unused]] auto iteration : state) {
    call(windows[next]);
    if (++next == windows.size()) next = 0;
  }
}

// 100 nodes with 64 cores and 4 GPUs each, and jobs of one node.
const Amounts one_node{1, 64, 4};
// Free about two thirds of the time, so the summaries near the root cannot answer for it.
const Amounts eighty_nodes{80, 5120, 320};

MultiPlanner& planner_with(std::int64_t spans) {
  static std::map<std::int64_t, MultiPlanner> planners;
  const auto [entry, is_new] = planners.try_emplace(spans, Amounts{100, 6400, 400});
  if (is_new)
    for (const Window window : random_windows(spans, spans, 1))
      entry->second.book(window, one_node);
  return entry->second;
}

void book_and_release(benchmark::State& state) {
  MultiPlanner& planner = planner_with(state.range(0));
  for_random_windows(state,
                     [&](Window window) { planner.release(planner.book(window, one_node)); });
}

void free_at(benchmark::State& state) {
  const MultiPlanner& planner = planner_with(state.range(0));
  for_random_windows(
      state, [&](Window window) { benchmark::DoNotOptimize(planner.free_at(window.start, 1)); });
}

void free_during(benchmark::State& state) {
  const MultiPlanner& planner = planner_with(state.range(0));
  for_random_windows(
      state, [&](Window window) { benchmark::DoNotOptimize(planner.free_during(window, 1)); });
}

void free_until_the_horizon(benchmark::State& state) {
  const MultiPlanner& planner = planner_with(state.range(0));
  for_random_windows(state, [&](Window window) {
    benchmark::DoNotOptimize(planner.free_during({window.start, horizon}, 1));
  });
}

void fits(benchmark::State& state) {
  const MultiPlanner& planner = planner_with(state.range(0));
  for_random_windows(
      state, [&](Window window) { benchmark::DoNotOptimize(planner.fits(window, eighty_nodes)); });
}

void earliest_fit(benchmark::State& state) {
  const MultiPlanner& planner = planner_with(state.range(0));
  for_random_windows(state, [&](Window window) {
    benchmark::DoNotOptimize(planner.earliest_fit(window.start, window.length(), eighty_nodes));
  });
}

void large(benchmark::internal::Benchmark* run) {
  run->ArgNames({"spans", "windows"});
  run->ArgsProduct({{1'000, 10'000, 100'000, 1'000'000}, {few_windows, many_windows}});
}

BENCHMARK(book_and_release)->Apply(large);
BENCHMARK(free_at)->Apply(large);
BENCHMARK(free_during)->Apply(large);
BENCHMARK(free_until_the_horizon)->Apply(large);
BENCHMARK(fits)->Apply(large);
BENCHMARK(earliest_fit)->Apply(large);

const Amounts five_columns{1, 2, 64, 4, 256};

Timeline timeline_with(std::int64_t spans) {
  Timeline timeline(five_columns.size());
  for (const Window window : random_windows(spans, spans, 1)) timeline.add(window, five_columns);
  return timeline;
}

void timeline_add_and_subtract(benchmark::State& state) {
  Timeline timeline = timeline_with(state.range(0));
  for_random_windows(state, [&](Window window) {
    timeline.add(window, five_columns);
    timeline.subtract(window, five_columns);
  });
}

void timeline_used_at(benchmark::State& state) {
  const Timeline timeline = timeline_with(state.range(0));
  for_random_windows(
      state, [&](Window window) { benchmark::DoNotOptimize(timeline.used_at(window.start, 2)); });
}

void timeline_peak(benchmark::State& state) {
  const Timeline timeline = timeline_with(state.range(0));
  for_random_windows(state,
                     [&](Window window) { benchmark::DoNotOptimize(timeline.peak(window, 2)); });
}

// The limits are never passed, so no column ends the check early. An unlimited one would be
// skipped.
void timeline_stays_within(benchmark::State& state) {
  const Timeline timeline = timeline_with(state.range(0));
  const Amounts limits(five_columns.size(), Timeline::max_amount - 1);
  for_random_windows(state, [&](Window window) {
    benchmark::DoNotOptimize(timeline.stays_within(window, limits));
  });
}

void small(benchmark::internal::Benchmark* run) {
  run->ArgNames({"spans", "windows"});
  run->ArgsProduct({{1, 5, 20}, {many_windows}});
}

BENCHMARK(timeline_add_and_subtract)->Apply(small);
BENCHMARK(timeline_used_at)->Apply(small);
BENCHMARK(timeline_peak)->Apply(small);
BENCHMARK(timeline_stays_within)->Apply(small);

}  // namespace
}  // namespace canopy
