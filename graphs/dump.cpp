#include "graphs/dump.hpp"

#include <fmt/core.h>

#include <iterator>

#include "graphs/dot.hpp"
#include "graphs/vertex_states.hpp"
#include "graphs/xml_text.hpp"
#include "resource/text/names.hpp"

namespace canopy {
namespace {

// The vertices to dump, numbered as in a graph without gaps.
class NumberedVertices {
 public:
  NumberedVertices(const Graph& graph, const VertexSet& chosen)
      : graph_(graph), chosen_(chosen), numbers_(graph.id_limit()) {
    std::uint32_t next = 0;
    graph.for_each_vertex([&](VertexId vertex) { numbers_[index_of(vertex)] = next++; });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    graph_.for_each_vertex([&](VertexId vertex) {
      if (chosen_[index_of(vertex)]) visit(vertex, numbers_[index_of(vertex)]);
    });
  }

  template <class Visit>
  void for_each_edge(SubsystemId subsystem, Visit visit) const {
    for_each([&](VertexId parent, std::size_t number) {
      for (const VertexId child : graph_.children(subsystem, parent))
        if (chosen_[index_of(child)]) visit(number, numbers_[index_of(child)]);
    });
  }

 private:
  const Graph& graph_;
  const VertexSet& chosen_;
  std::vector<std::uint32_t> numbers_;
};

void dump_dot(const Ledger& ledger, const VertexSet& chosen, std::string& out) {
  const Graph& graph = ledger.graph();
  const VertexStates states(ledger, chosen);
  const NumberedVertices vertices(graph, chosen);
  const auto end = std::back_inserter(out);
  out += "digraph machine {\n";
  vertices.for_each([&](VertexId vertex, std::size_t number) {
    fmt::format_to(end, "  {} [label=\"{}\"", number, dot_text(graph.name(vertex)));
    const auto values = states.of(vertex);
    for (std::size_t i = 0; i < values.size(); ++i)
      if (!values[i].empty())
        fmt::format_to(end, ", {}=\"{}\"", VertexStates::keys[i], dot_text(values[i]));
    out += "];\n";
  });
  for (std::size_t index = 0; index < graph.subsystem_count(); ++index) {
    const std::string label = dot_text(graph.subsystem_name(SubsystemId(index)));
    vertices.for_each_edge(SubsystemId(index), [&](std::size_t parent, std::size_t child) {
      fmt::format_to(end, "  {} -> {} [label=\"{}\"];\n", parent, child, label);
    });
  }
  out += "}\n";
}

// "{key=value,key=value}"
class MapText {
 public:
  void add(std::string_view key, std::string_view value) {
    if (!pairs_.empty()) pairs_ += ',';
    pairs_.append(key).append("=").append(value);
  }
  std::string text() const { return '{' + pairs_ + '}'; }

 private:
  std::string pairs_;
};

std::string properties_text(const Graph& graph, VertexId vertex) {
  MapText map;
  for (const auto& [key, value] : graph.properties(vertex)) map.add(key, value);
  return map.text();
}

std::string paths_text(const Graph& graph, VertexId vertex) {
  MapText map;
  for (std::size_t index = 0; index < graph.subsystem_count(); ++index)
    if (const auto path = graph.path(SubsystemId(index), vertex))
      map.add(graph.subsystem_name(SubsystemId(index)), *path);
  return map.text();
}

std::string membership_text(const Graph& graph, VertexId vertex) {
  MapText map;
  for (std::size_t index = 0; index < graph.subsystem_count(); ++index)
    if (graph.path(SubsystemId(index), vertex))
      map.add(graph.subsystem_name(SubsystemId(index)), "*");
  return map.text();
}

struct VertexKey {
  std::string_view name, type;
  std::string (*value)(const Graph& graph, VertexId vertex);
};

constexpr VertexKey vertex_keys[] = {
    {"type", "string",
     [](const Graph& g, VertexId v) { return std::string(g.type_name(g.type(v))); }},
    {"basename", "string", [](const Graph& g, VertexId v) { return g.kind(v).basename; }},
    {"name", "string", [](const Graph& g, VertexId v) { return g.name(v); }},
    {"id", "long", [](const Graph& g, VertexId v) { return std::to_string(g.id(v)); }},
    {"uniq_id", "long", [](const Graph& g, VertexId v) { return std::to_string(g.uniq_id(v)); }},
    {"size", "long", [](const Graph& g, VertexId v) { return std::to_string(g.kind(v).size); }},
    {"unit", "string", [](const Graph& g, VertexId v) { return g.kind(v).unit; }},
    {"paths", "string", paths_text},
    {"props", "string", properties_text},
    {"member_of", "string", membership_text},
};

void append_graphml_keys(std::string& out) {
  constexpr std::string_view key =
      "  <key id=\"{}\" for=\"{}\" attr.name=\"{}\" attr.type=\"{}\"/>\n";
  for (const VertexKey& each : vertex_keys)
    out += fmt::format(key, each.name, "node", each.name, each.type);
  for (const std::string_view name : VertexStates::keys)
    out += fmt::format(key, name, "node", name, "string");
  out += fmt::format(key, "edge_member_of", "edge", "member_of", "string");
}

void dump_graphml(const Ledger& ledger, const VertexSet& chosen, std::string& out) {
  const Graph& graph = ledger.graph();
  const VertexStates states(ledger, chosen);
  const NumberedVertices vertices(graph, chosen);
  const auto end = std::back_inserter(out);
  out += "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  out += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  append_graphml_keys(out);
  out += "  <graph id=\"machine\" edgedefault=\"directed\">\n";
  vertices.for_each([&](VertexId vertex, std::size_t number) {
    fmt::format_to(end, "    <node id=\"n{}\">", number);
    const auto append = [&](std::string_view key, std::string_view value) {
      fmt::format_to(end, "<data key=\"{}\">{}</data>", key, xml_text(value));
    };
    for (const VertexKey& key : vertex_keys) append(key.name, key.value(graph, vertex));
    const auto values = states.of(vertex);
    for (std::size_t i = 0; i < values.size(); ++i) append(VertexStates::keys[i], values[i]);
    out += "</node>\n";
  });
  for (std::size_t index = 0; index < graph.subsystem_count(); ++index) {
    MapText membership;
    membership.add(graph.subsystem_name(SubsystemId(index)), "*");
    const std::string text = xml_text(membership.text());
    vertices.for_each_edge(SubsystemId(index), [&](std::size_t parent, std::size_t child) {
      fmt::format_to(end, "    <edge source=\"n{}\" target=\"n{}\">", parent, child);
      fmt::format_to(end, "<data key=\"edge_member_of\">{}</data></edge>\n", text);
    });
  }
  out += "  </graph>\n</graphml>\n";
}

constexpr Dumper dumper_table[] = {
    {"dot", "names, edges, status, bookings and totals, for Graphviz", dump_dot},
    {"graphml", "the same with every field of each vertex, in GraphML", dump_graphml},
};

}  // namespace

std::span<const Dumper> dumpers() { return dumper_table; }

const Dumper& dumper_named(std::string_view name) {
  return row_named(dumper_table, lower_case(name), "graph format");
}

}  // namespace canopy
