// A find expression is evaluated and printed on a machine with one allocation and one reservation.
#include "t/fuzz/fuzz.hpp"
#include "t/fuzz/sample_machine.hpp"

namespace canopy::fuzz {
namespace {

Engine busy_machine() noexcept {
  constexpr Source both_nodes{"job.yaml", R"(
version: 1
resources: [{type: slot, label: task, count: 2, with: [{type: node, count: 1}]}]
tasks: [{command: [run], slot: task, count: {per_slot: 1}}]
attributes: {system: {duration: 60}}
)"};
  Engine engine = sample_machine();
  engine.match(Operation::allocate, both_nodes);
  engine.match(Operation::allocate_orelse_reserve, both_nodes);
  return engine;
}

}  // namespace

void try_input(const std::string& text) {
  static const Engine engine = busy_machine();
  engine.find_as_json(text, writer_named("rv1"));
}

}  // namespace canopy::fuzz
