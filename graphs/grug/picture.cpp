#include "graphs/grug/picture.hpp"

#include <fmt/core.h>

#include "graphs/dot.hpp"

namespace canopy {
namespace {

class Label {
 public:
  explicit Label(std::string_view title) : text_(dot_text(title)) {}

  template <class Shown>
  void add(std::string_view name, const Shown& value) {
    text_ += "\\n" + dot_text(fmt::format("{}={}", name, value));
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

Label label_of(const RecipeKind& kind, RecipeDetail detail) {
  Label label(kind.label);
  if (detail == RecipeDetail::outline) return label;
  if (kind.is_root) label.add("root", 1);
  label.add("type", kind.type);
  label.add("basename", kind.basename);
  label.add("size", kind.size);
  if (!kind.unit.empty()) label.add("unit", kind.unit);
  label.add("subsystem", kind.subsystem);
  return label;
}

Label label_of(const RecipeLink& link, RecipeDetail detail) {
  const bool multiplies = link.method == Method::multiply;
  if (detail == RecipeDetail::outline)
    return Label(multiplies ? fmt::format("{} x{}", link.subsystem, link.scale) : link.subsystem);

  Label label(link.subsystem);
  label.add("gen_method", method_name(link.method));
  if (multiplies) {
    label.add("multi_scale", link.scale);
    label.add("id_scope", link.id_scope);
    label.add("id_start", link.id_start);
    label.add("id_stride", link.id_stride);
  } else if (link.method == Method::associate_by_path) {
    label.add("as_tgt_subsystem", link.path_subsystem);
    label.add("as_src_uplvl", link.source_levels_up);
    label.add("as_tgt_uplvl", link.target_levels_up);
  }
  return label;
}

}  // namespace

std::string recipe_as_dot(const Recipe& recipe, RecipeDetail detail) {
  std::string dot = "digraph recipe {\n  node [shape=box, style=rounded];\n";
  for (std::size_t index = 0; const RecipeKind& kind : recipe.kinds)
    dot += fmt::format("  {} [label=\"{}\"{}];\n", index++, label_of(kind, detail).text(),
                       kind.is_root ? ", peripheries=2" : "");
  for (const RecipeLink& link : recipe.links)
    dot += fmt::format("  {} -> {} [label=\"{}\"{}];\n", link.source, link.target,
                       label_of(link, detail).text(),
                       link.method == Method::multiply ? "" : ", style=dashed");
  return dot + "}\n";
}

}  // namespace canopy
