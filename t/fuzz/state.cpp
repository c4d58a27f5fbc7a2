// A state file that is accepted gives a sound session, which can be saved and restored again.
#include <cassert>

#include "t/fuzz/fuzz.hpp"
#include "utils/engine.hpp"
#include "utils/engine/state/encoding.hpp"

namespace canopy::fuzz {
namespace {

constexpr const char* one_core =
    "{version: 1, tasks: [], attributes: {system: {duration: 10}}, resources: "
    "[{type: slot, count: 1, label: a, with: [{type: core, count: 1}]}]}";

// Hardly any changed file would get past its checksum, so the body is given a new envelope.
std::string resealed(const std::string& file) {
  constexpr std::size_t head = 28, tail = 4;
  return file.size() < head + tail ? file
                                   : state::sealed(file.substr(head, file.size() - head - tail));
}

}  // namespace

void try_input(const std::string& text) {
  Engine engine = Engine::from_saved_state({"state", resealed(text)}, true);
  assert(!engine.ledger().audit());
  never_refused([&] { engine = Engine::from_saved_state({"state", engine.saved_state()}, true); });
  engine.match(Operation::allocate_orelse_reserve, {"job.yaml", one_core});
  engine.advance(Duration{200});
  assert(!engine.ledger().audit());
}

}  // namespace canopy::fuzz
