// The text is a slurm.conf, a topology.conf, a gres.conf and a nodes.conf, with form feeds between.
// A site that is accepted has no node twice, and totals that add up.
#include <algorithm>
#include <cassert>
#include <fstream>
#include <set>

#include "graphs/readers.hpp"
#include "resource/ledger.hpp"
#include "resource/text/split.hpp"
#include "t/fuzz/fuzz.hpp"

void canopy::fuzz::try_input(const std::string& text) {
  constexpr std::size_t most_walked = 10'000;
  // Without a slash, an Include cannot leave the folder of the run.
  std::string files = text;
  std::ranges::replace(files, '/', '_');
  Halves cut = cut_at(files, '\f');
  const std::string main(cut.before);
  for (const char* name : {"topology.conf", "gres.conf", "nodes.conf"}) {
    cut = cut_at(cut.after.value_or(""), '\f');
    std::ofstream(name) << cut.before;
  }

  const Graph graph = reader_named("slurm").read({"slurm.conf", main}, {});
  if (graph.vertex_count() > most_walked) return;
  std::set<std::string> names;
  for (std::size_t index = 0; index < graph.vertex_count(); ++index)
    if (graph.type_name(graph.type(VertexId(index))) == "node")
      names.insert(graph.name(VertexId(index)));
  assert(std::int64_t(names.size()) == graph.rank(VertexId(graph.vertex_count() - 1)) + 1);
  assert(!Ledger(graph, SubsystemId{}).audit());
}
