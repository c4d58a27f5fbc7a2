#include "graphs/sets.hpp"

#include <algorithm>

#include "graphs/jgf/set_reader.hpp"
#include "graphs/jgf/writer.hpp"
#include "graphs/rv1/document.hpp"
#include "graphs/rv1/outline.hpp"
#include "graphs/rv1/set_reader.hpp"
#include "resource/text/names.hpp"

namespace canopy {
namespace {

template <JgfRoot root, Hold exclusive>
GivenSet jgf_set(const Graph& graph, const Tree& tree, Source source) {
  return read_jgf_set(graph, tree, source, root, exclusive);
}

template <JgfRoot root>
Release jgf_release(const Graph& graph, const Tree& tree, Source source) {
  return read_jgf_release(graph, tree, source, root);
}

template <auto read_set>
GivenSet with_times(const Graph& graph, const Tree& tree, Source source) {
  GivenSet set = read_set(graph, tree, source);
  const Document document = read_outline(source);
  set.window = window_in(execution_in(document));
  return set;
}

using enum JgfRoot;

constexpr SetReader table[] = {
    {"jgf", jgf_set<document, Hold::held>, jgf_release<document>},
    {"jgf_shorthand", jgf_set<document, Hold::whole>, jgf_release<document>},
    {"rv1exec", read_rv1exec_set, read_rv1exec_release},
};

constexpr SetReader r_without_scheduling{"rv1exec", with_times<read_rv1exec_set>,
                                         read_rv1exec_release};
constexpr SetReader r_with_jgf{"jgf", with_times<jgf_set<scheduling, Hold::held>>,
                               jgf_release<scheduling>};
constexpr SetReader r_with_shorthand{"jgf_shorthand", with_times<jgf_set<scheduling, Hold::whole>>,
                                     jgf_release<scheduling>};

const SetReader& reader_for_r(const Value& r) {
  const Value* graph = r.find("scheduling");
  if (!graph || graph->is_null()) return r_without_scheduling;
  const Value* writer = graph->find("writer");
  if (!writer) return r_with_jgf;
  const std::string_view name = writer->text();
  if (name == "fluxion" || name == "fluxion:" || name == "fluxion:jgf") return r_with_jgf;
  if (name == shorthand_writer) return r_with_shorthand;
  writer->must_be("'fluxion:jgf' or 'fluxion:jgf_shorthand'");
}

}  // namespace

const SetReader& set_reader_named(std::string_view name) {
  return row_named(table, name, "set format");
}

const SetReader& set_reader_for(Source source, std::string_view load_format) {
  const Document outline = read_outline(source);
  const Value& root = outline.root();
  if (root.find("execution") && root.find("version") && root.required("version").text() == "1")
    return reader_for_r(root);

  const auto own = std::ranges::find(table, load_format, &SetReader::name);
  if (own == std::end(table)) root.fail("the set must be an R document of version 1");
  return *own;
}

}  // namespace canopy
