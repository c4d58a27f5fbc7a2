// A bad shape gets a mark. A good one survives being written and read again, and whatever is
// suggested in its place is allocated.
#include "match/shape.hpp"

#include <cassert>

#include "match/explain/explanation.hpp"
#include "resource/limits.hpp"
#include "t/fuzz/fuzz.hpp"
#include "t/fuzz/sample_machine.hpp"

namespace canopy {
namespace {

Jobspec read_or_mark(const std::string& text) try {
  return read_shape(text);
} catch (const InputError& error) {
  assert(fault_in(text, error) || text.size() > limits::shape_bytes);
  throw;
}

// In these an InputError is a finding, which noexcept turns into a crash.
std::string rewritten(const std::string& shape) noexcept {
  return shape_text(read_shape(shape).resources);
}

bool is_allocated(Engine engine, const Suggestion& suggestion) noexcept {
  Jobspec jobspec = read_shape(suggestion.shape);
  jobspec.duration = suggestion.duration;
  return engine.match(Operation::allocate, jobspec).verdict == Verdict::allocated;
}

}  // namespace

void fuzz::try_input(const std::string& text) {
  const Jobspec jobspec = read_or_mark(text);
  // Writing replaces bytes that are not UTF-8, so the text is settled only after one round.
  const std::string written = rewritten(shape_text(jobspec.resources));
  assert(rewritten(written) == written);

  Engine engine = sample_machine();
  engine.match(Operation::allocate, read_shape("slot/core"));
  for (const Suggestion& suggestion : engine.explain(jobspec).suggestions)
    assert(is_allocated(engine, suggestion));
}

}  // namespace canopy
