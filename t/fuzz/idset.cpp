// An idset that is accepted reads back from its own text, and holds the ends of its ranges.
#include "resource/text/idset.hpp"

#include <cassert>

#include "t/fuzz/fuzz.hpp"

void canopy::fuzz::try_input(const std::string& text) {
  const Idset ids(text);
  for (const IdRange range : ids.ranges())
    assert(ids.contains(range.first) && ids.contains(range.last) && !ids.contains(range.first - 1));
  never_refused([&] { assert(Idset(ids.text()) == ids); });
}
