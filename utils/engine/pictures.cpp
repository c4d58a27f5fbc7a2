// The engine's calls that show the machine.
#include "graphs/dump.hpp"
#include "graphs/picture/drawing.hpp"
#include "graphs/picture/graphviz.hpp"
#include "graphs/picture/outline.hpp"
#include "resource/text/names.hpp"
#include "utils/engine.hpp"
#include "utils/lookup.hpp"

namespace canopy {
namespace {

using Path = std::optional<std::string_view>;

std::string as_source(const Ledger& ledger, Path path, std::string_view /*format*/) {
  return picture::drawing(picture::fold(ledger, positions_named(ledger, path)));
}

std::string as_picture(const Ledger& ledger, Path path, std::string_view format) {
  return picture::run_dot(as_source(ledger, path, format), format);
}

// Without a path, the vertices of the other subsystems are in it too.
std::string as_dump(const Ledger& ledger, Path path, std::string_view format) {
  const Tree& tree = ledger.tree();
  VertexSet vertices(ledger.graph().id_limit(), !path);
  for (const TreePosition top : positions_named(ledger, path))
    tree.for_each_in(top, [&](TreePosition each) { vertices[index_of(tree.vertex(each))] = true; });
  std::string text;
  dumper_named(format).dump_part(ledger, vertices, text);
  return text;
}

struct PictureFormat {
  std::string_view name;
  std::string (*make)(const Ledger& ledger, Path path, std::string_view format);
};

constexpr PictureFormat picture_formats[] = {
    {"svg", as_picture}, {"png", as_picture}, {"pdf", as_picture},
    {"gv", as_source},   {"dot", as_dump},    {"graphml", as_dump},
};

}  // namespace

std::string Engine::picture(std::string_view format, Path path) const {
  const PictureFormat& row = row_named(picture_formats, lower_case(format), "picture format");
  return row.make(ledger(), path, row.name);
}

std::string Engine::outline(Path path) const {
  return picture::outline(picture::fold(ledger(), positions_named(ledger(), path)));
}

}  // namespace canopy
