// The machine on which fuzzed requests and commands run.
#pragma once

#include "utils/engine.hpp"

namespace canopy::fuzz {

// Every match is checked against the exhaustive search. Each input gets its own copy.
inline Engine sample_machine() {
  static const Engine engine =
      Engine::from_file(CANOPY_SOURCE_DIR "/t/fuzz/samples/two-nodes.json", {.verify = true});
  return engine;
}

}  // namespace canopy::fuzz
