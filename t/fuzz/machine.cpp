// A machine that is accepted, in the format that the target is named after, can be dumped and
// walked.
#include <cassert>

#include "graphs/dump.hpp"
#include "graphs/readers.hpp"
#include "resource/ledger.hpp"
#include "t/fuzz/fuzz.hpp"

void canopy::fuzz::try_input(const std::string& text) {
  constexpr std::size_t most_walked = 10'000;
  const Graph graph = reader_named(CANOPY_FUZZ_TARGET).read({"machine", text}, {});
  if (graph.vertex_count() > most_walked) return;

  const auto subsystem = graph.find_subsystem(containment);
  if (!subsystem) return;
  const Ledger ledger(graph, *subsystem);
  assert(!ledger.audit());
  std::string dumps;
  for (const Dumper& dumper : dumpers()) dumper.dump(ledger, dumps);
}
