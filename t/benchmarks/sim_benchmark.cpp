// Generated jobs under EASY on 9,472 nodes, at two lengths of the log, without input or output.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <random>

#include "graphs/readers.hpp"
#include "utils/sim/machine.hpp"
#include "utils/sim/simulate.hpp"

namespace canopy::sim {
namespace {

constexpr Amount node_count = 9472, cores = 64, gpus = 8;
constexpr std::string_view machine_text = R"(
version: 1
machine:
  type: cluster
  with:
    - type: rack
      count: 74
      with:
        - type: node
          count: 128
          with: [{type: core, count: 64}, {type: gpu, count: 8}]
)";

// Three jobs in ten take one, two or four eighths of a node. The others take from 1 to 4,096 whole
// nodes, and each doubling of the size is a third rarer. Jobs run for up to two hours, ask for up
// to three times that, and arrive at random at a rate that would fill 85% of the machine.
std::shared_ptr<const JobLog> generate(std::size_t count) {
  auto log = std::make_shared<JobLog>();
  std::vector<double> weights;
  const auto add = [&](Amount nodes, Amount eighths, double weight) {
    const Amount cpus = cores * eighths / 8 * hundredths_in_one;
    log->demands.push_back({Demand::Layout::nodes, nodes, cpus,
                            gpus * eighths / 8 * hundredths_in_one, 0, nodes * cpus});
    weights.push_back(weight);
  };
  for (const Amount eighths : {1, 2, 4}) add(1, eighths, 0.1);
  for (int doublings = 0; doublings <= 12; ++doublings)
    add(Amount{1} << doublings, 8, 0.7 / 3 * std::pow(2.0 / 3, doublings));

  std::mt19937_64 random(1);
  std::discrete_distribution<std::uint32_t> demand(weights.begin(), weights.end());
  std::uniform_int_distribution<Amount> seconds(60, 7200);
  double mean_work = 0;
  for (std::size_t i = 0; i < weights.size(); ++i)
    mean_work += demand.probabilities()[i] * double(log->demands[i].total_cpus) * (60 + 7200) / 2;
  std::exponential_distribution gap(0.85 * node_count * cores * hundredths_in_one / mean_work);
  // Of 2,000 users in 200 accounts, the few with low numbers submit most.
  constexpr int users = 2000, accounts = 200;
  for (int user = 0; user < users; ++user)
    log->owners.push_back({std::to_string(user), std::to_string(user % accounts)});
  std::mt19937_64 whose(2);
  double now = 0;
  for (std::size_t id = 0; id < count; ++id) {
    const Duration duration{seconds(random)};
    log->jobs.push_back({std::int64_t(id), time_at(Amount(now += gap(random))), duration,
                         duration * (100 + Amount(random() % 200)) / 100, demand(random)});
    log->jobs.back().owner = 1 + whose() % (1 + whose() % users);
  }
  return log;
}

void easy_on_9472_nodes(benchmark::State& state, const Options& options) {
  const auto log = generate(state.range(0));
  const Machine machine{reader_named("yaml").read({"machine", machine_text}, {})};
  while (state.KeepRunning())
    for (const Figure& total : simulate(options, log, machine).totals)
      if (total.key == "finished" || total.key == "avg_wait" || total.key == "utilisation_core")
        state.counters[total.key] = total.value;
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MiB"] = double(usage.ru_maxrss) / 1024;
  state.SetItemsProcessed(state.range(0));
}

BENCHMARK_CAPTURE(easy_on_9472_nodes, fifo, {})
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(easy_on_9472_nodes, fair_share,
                  [] {
                    Options options;
                    options.weight_fairshare = 10'000;
                    options.weight_age = 1'000;
                    return options;
                  }())
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace canopy::sim
