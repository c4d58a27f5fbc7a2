#include "graphs/rv1/outline.hpp"

#include "resource/text/json_cut.hpp"

namespace canopy {

Document read_outline(Source source) {
  return read_json_around(source, {{"graph"}, {"scheduling", "graph"}}).around;
}

bool has_graph(const Document& outline) {
  const Value* scheduling = outline.root().find("scheduling");
  return scheduling && scheduling->is_map() && scheduling->find("graph");
}

}  // namespace canopy
