// A jobspec that is accepted books without upsetting the ledger, on an empty and on a busy machine.
#include <cassert>

#include "t/fuzz/fuzz.hpp"
#include "t/fuzz/sample_machine.hpp"

void canopy::fuzz::try_input(const std::string& text) {
  Engine engine = sample_machine();
  std::string sets;
  for (int round = 0; round < 2; ++round)
    engine.match(Operation::allocate_orelse_reserve, {"job.yaml", text}, &sets);
  assert(!engine.ledger().audit());
}
