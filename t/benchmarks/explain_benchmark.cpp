// `explain` on 10,000 nodes with a job or two on each, beside the time to load that machine.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "match/explain/explanation.hpp"
#include "match/jobspec/shape_options.hpp"
#include "match/shape.hpp"
#include "utils/engine.hpp"

namespace canopy {
namespace {

constexpr const char* machine_file = CANOPY_SOURCE_DIR "/graphs/machines/gpu-10000.yaml";

// Jobs of every size and length leave few neighbours alike, and no node idle.
const Engine& busy_machine() {
  static const Engine engine = [] {
    Engine filling = Engine::from_file(machine_file, {.policy = "low"});
    for (int node = 0; node < 10'000; ++node) {
      const std::string shape =
          fmt::format("node/slot={}/[core={};gpu;memory=16]", 1 + node % 4, 1 + node % 13);
      const std::string host = fmt::format("node{}", node),
                        seconds = std::to_string(600 + node % 977);
      const GivenOption options[] = {{"--hosts", host}, {"--duration", seconds}};
      filling.match(Operation::allocate, with_options(read_shape(shape), options));
    }
    return filling;
  }();
  return engine;
}

void load(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(Engine::from_file(machine_file));
}

// A copy has none of the indexes that an earlier search left, so each round is a first question.
template <class Question>
void ask(benchmark::State& state, const char* shape, Question question) {
  Jobspec jobspec = read_shape(shape);
  jobspec.duration = Duration{3600};
  std::optional<Engine> engine;
  while (state.KeepRunning()) {
    state.PauseTiming();
    engine.emplace(busy_machine());
    state.ResumeTiming();
    benchmark::DoNotOptimize(question(*engine, jobspec));
  }
}

void explain(benchmark::State& state, const char* shape) {
  ask(state, shape, std::mem_fn(&Engine::explain));
}

void census(benchmark::State& state, const char* shape) {
  ask(state, shape, std::mem_fn(&Engine::census));
}

BENCHMARK(load)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, now, "node=4/slot/[core=8;gpu]")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, gpus, "node=4/slot=4/[core=8;gpu]")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, whole_nodes, "slot=64/node")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, slots, "slot=16/[core=32;gpu=2]")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, wide, "node=4000/slot=3/[core=8;gpu]")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(explain, never, "node=4/slot/gpu=5")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(census, gpus, "node=4/slot=4/[core=8;gpu]")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace canopy
