// The cost of printing a job in each format, and of loading JGF, on nodes of 64 cores and 4 GPUs.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "graphs/readers.hpp"
#include "graphs/writers.hpp"

namespace canopy {
namespace {

constexpr int job_nodes = 256;

Graph machine_of(int nodes) {
  const std::string r = fmt::format(
      R"({{"version": 1, "execution": {{"nodelist": ["node[0-{0}]"],
          "R_lite": [{{"rank": "0-{0}", "children": {{"core": "0-63", "gpu": "0-3"}}}}]}}}})",
      nodes - 1);
  return reader_named("rv1exec").read({"machine", r}, {});
}

// Every third node: all of it, or its first cores.
std::vector<Claim> job_on(const Tree& tree, std::uint32_t cores) {
  std::vector<Claim> claims;
  int seen = 0;
  tree.for_each_child(root_position, [&](TreePosition node) {
    if (seen++ % 3 != 0) return;
    if (cores == 0) claims.push_back({node, Hold::whole});
    for (std::uint32_t core = 1; core <= cores; ++core)
      claims.push_back({TreePosition(index_of(node) + core), Hold::held});
  });
  return arrange_claims(tree, claims);
}

// An item is a node.
void print(benchmark::State& state, std::string_view format, std::uint32_t cores) {
  const Graph graph = machine_of(3 * job_nodes);
  const Tree tree(graph, SubsystemId{});
  const std::vector<Claim> claims = job_on(tree, cores);
  const Writer& writer = writer_named(format);
  WholeNodeMemo memo;
  std::string out;
  for ([[maybe_unused]] auto _ : state) {
    out.clear();
    writer.write({.graph = graph, .tree = tree, .claims = claims, .memo = &memo}, out);
    benchmark::DoNotOptimize(out);
  }
  state.SetItemsProcessed(state.iterations() * job_nodes);
}
BENCHMARK_CAPTURE(print, simple_15_cores, "simple", 15);
BENCHMARK_CAPTURE(print, simple_whole, "simple", 0);
BENCHMARK_CAPTURE(print, rv1_nosched_15_cores, "rv1_nosched", 15);
BENCHMARK_CAPTURE(print, rv1_nosched_whole, "rv1_nosched", 0);
BENCHMARK_CAPTURE(print, jgf_15_cores, "jgf", 15);

// An item is a vertex.
void load_jgf(benchmark::State& state) {
  const Graph graph = machine_of(state.range());
  const Tree tree(graph, SubsystemId{});
  const Claim all[] = {{root_position, Hold::whole}};
  std::string text;
  writer_named("jgf").write({graph, tree, all}, text);
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(reader_named("jgf").read({"machine", text}, {}));
  state.SetItemsProcessed(state.iterations() * graph.vertex_count());
  state.SetBytesProcessed(state.iterations() * text.size());
}
BENCHMARK(load_jgf)->Arg(200)->Arg(2000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace canopy
