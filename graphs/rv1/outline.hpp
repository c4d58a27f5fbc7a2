// An R document can carry the JGF of a whole machine, which is too large for a tree of values and
// is read by the JGF scanner or not at all.
#pragma once

#include "resource/text/document.hpp"

namespace canopy {

// As read_json, but an object under the key `graph`, at the top or in `scheduling`, is left empty.
Document read_outline(Source source);
// Whether R has a graph under `scheduling`.
bool has_graph(const Document& outline);

}  // namespace canopy
