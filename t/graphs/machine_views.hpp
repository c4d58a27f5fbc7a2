// Machines loaded from text or from the samples, and the views of them that the readers' tests
// compare.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "graphs/readers.hpp"
#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"

namespace canopy::machine_views {

inline const std::string samples = CANOPY_SOURCE_DIR "/graphs/machines/";

inline std::string sample_text(const std::string& name) {
  return read_file(samples + name, limits::machine_xml_bytes);
}

// The file's name chooses the format.
inline Graph load(const std::string& file, const std::string& text,
                  const ReadOptions& options = {}) {
  return reader_for_file(file).read({file, text}, options);
}

inline Graph load_sample(const std::string& name, const ReadOptions& options = {}) {
  return load(samples + name, sample_text(name), options);
}

inline std::string refusal(const std::string& file, const std::string& text,
                           const ReadOptions& options = {}) {
  try {
    load(file, text, options);
  } catch (const InputError& error) {
    return error.what();
  }
  return "the machine loads";
}

// One field of every vertex of a type, in the order made: each("core", graph, &Graph::id).
template <class Field>
auto each(std::string_view type, const Graph& graph, Field field) {
  std::vector<std::decay_t<std::invoke_result_t<Field, const Graph&, VertexId>>> values;
  for (std::size_t index = 0; index < graph.vertex_count(); ++index)
    if (graph.type_name(graph.type(VertexId(index))) == type)
      values.push_back(std::invoke(field, graph, VertexId(index)));
  return values;
}

inline VertexId vertex_at(const Graph& graph, std::string_view path) {
  return graph.find_path(path).at(0);
}

// "cluster0(node0(core0 core1) node1)"
inline std::string outline(const Graph& graph, SubsystemId subsystem, VertexId top) {
  std::string inside;
  for (const VertexId child : graph.children(subsystem, top))
    inside += (inside.empty() ? "(" : " ") + outline(graph, subsystem, child);
  return graph.name(top) + inside + (inside.empty() ? "" : ")");
}

inline std::string outline(const Graph& graph, std::string_view name = containment) {
  const SubsystemId subsystem = graph.find_subsystem(name).value();
  return outline(graph, subsystem, graph.root(subsystem));
}

}  // namespace canopy::machine_views
