// One match with its booking and its cancel, without any input or output, at three machine sizes.
#include <benchmark/benchmark.h>

#include "t/match/cluster.hpp"

namespace canopy {
namespace {

constexpr int nodes_per_rack = 128;

Layout racks_of(const benchmark::State& state) {
  return {int(state.range(0)) / nodes_per_rack, nodes_per_rack, 2, 32, 2, {64, 64, 64, 64}};
}

Entries on_nodes(Amount nodes, Amount cores, Amount gpus) {
  return {some("node", nodes,
               {some("socket", 1, {slot(1, {some("core", cores), some("gpu", gpus)})})})};
}

void run(benchmark::State& state, TestCluster& cluster, const Jobspec& jobspec, When when,
         bool fits) {
  const auto request = cluster.request(jobspec);
  const auto book_and_cancel = [&] {
    const auto placement = cluster.find(request, timing_of(jobspec), when);
    if (placement.has_value() != fits) state.SkipWithError("the answer is not the one meant");
    if (!placement) return;
    const JobId job{++cluster.last_job};
    cluster.book(job, placement->plan);
    cluster.confirm(job, request);
    cluster.release(job);
  };
  // The first searches for a kind of entry learn about the machine, once.
  for (int i = 0; i < 4; ++i) book_and_cancel();
  while (state.KeepRunning()) book_and_cancel();
  state.SetItemsProcessed(state.iterations());
}

void half_full(benchmark::State& state, const char* policy, const Entries& resources) {
  TestCluster cluster(racks_of(state), policy);
  cluster.place(
      job({some("node", state.range(0) / 2, {slot(2, {some("core", 32), some("gpu", 2)})})}));
  run(state, cluster, job(resources), When::now, true);
}

// Half of all cores are free, but no node has more than 32.
void refusal_when_fragmented(benchmark::State& state, const char* policy) {
  TestCluster cluster(racks_of(state), policy);
  cluster.place(job({some("socket", 2 * state.range(0), {slot(1, {some("core", 16)})})}));
  run(state, cluster, job({slot(1, {some("core", 33)})}), When::now, false);
}

// The next reservation, behind this many standing ones, on 1,024 nodes.
void reservation(benchmark::State& state, const char* policy, bool of_whole_nodes) {
  TestCluster cluster({8, nodes_per_rack, 2, 32, 2}, policy);
  std::uint64_t draw = 1;
  const auto next_job = [&] {
    draw = draw * 6364136223846793005 + 1442695040888963407;
    const Amount nodes = 1 << (draw >> 33) % 9, gpus = 1 + (draw >> 50) % 2;
    return job(
        of_whole_nodes ? Entries{slot(nodes, {some("node")})} : on_nodes(nodes, 8 * gpus, gpus),
        Duration{600 * (1 + (draw >> 40) % 72)});
  };
  for (int i = 0; i < state.range(0); ++i) cluster.place(next_job(), When::now_or_later);
  draw = 2;  // the same jobs are timed behind any number
  while (state.KeepRunning()) cluster.place(next_job(), When::now_or_later);
}

// The machine and requests for which RADICAL-Pilot's rates are known.
void continuous(benchmark::State& state, const Entries& resources, bool fits) {
  const auto nodes = int(state.range(0));
  TestCluster cluster({.nodes = nodes, .cores = 64, .gpus = 8}, "continuous");
  cluster.place(job({slot(fits ? nodes / 2 : nodes, {some("core", 64), some("gpu", 8)})}));
  run(state, cluster, job(resources), When::now, fits);
}

void three_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(1'024)->Arg(10'240)->Arg(94'720)->Unit(benchmark::kMicrosecond);
}

void standing(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(100)->Arg(1'000)->Arg(10'000)->Iterations(100)->Unit(benchmark::kMicrosecond);
}

void two_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(1'000)->Arg(10'000)->Unit(benchmark::kMicrosecond);
}

const Entries four_cores{slot(1, {some("core", 4)})};
const Entries gpu_nodes = on_nodes(4, 8, 2);

BENCHMARK_CAPTURE(half_full, four_cores_first, "first", four_cores)->Apply(three_sizes);
BENCHMARK_CAPTURE(half_full, four_cores_low, "low", four_cores)->Apply(three_sizes);
BENCHMARK_CAPTURE(half_full, four_cores_least_used, "least-used", four_cores)->Apply(three_sizes);
BENCHMARK_CAPTURE(half_full, gpu_nodes_lonode, "lonode", gpu_nodes)->Apply(three_sizes);
BENCHMARK_CAPTURE(half_full, gpu_nodes_hinodex, "hinodex", gpu_nodes)->Apply(three_sizes);
BENCHMARK_CAPTURE(half_full, gpu_nodes_locality, "locality", gpu_nodes)->Apply(three_sizes);
BENCHMARK_CAPTURE(refusal_when_fragmented, first, "first")->Apply(three_sizes);
BENCHMARK_CAPTURE(refusal_when_fragmented, high, "high")->Apply(three_sizes);
BENCHMARK_CAPTURE(refusal_when_fragmented, locality, "locality")->Apply(three_sizes);
BENCHMARK_CAPTURE(reservation, whole_nodes, "firstnodex", true)->Apply(standing);
BENCHMARK_CAPTURE(reservation, gpus, "lonode", false)->Apply(standing);
BENCHMARK_CAPTURE(continuous, one_core, {slot(1, {some("core")})}, true)->Apply(two_sizes);
BENCHMARK_CAPTURE(continuous, cores_and_gpu, {slot(1, {some("core", 8), some("gpu")})}, true)
    ->Apply(two_sizes);
BENCHMARK_CAPTURE(continuous, ranks_256, {slot(256, {some("core")})}, true)->Apply(two_sizes);
BENCHMARK_CAPTURE(continuous, refusal, {slot(1, {some("core")})}, false)->Apply(two_sizes);

}  // namespace
}  // namespace canopy
