// A machine with its tree, and JGF texts made from paths, for the tests of JGF, R and the writers.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "graphs/readers.hpp"
#include "graphs/writers.hpp"
#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"

namespace canopy::sets_test {

inline auto Refuses(const std::string& message) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(message));
}

struct Vertex {
  std::string path;
  int rank = -1;
  std::string more{};  // further members of the metadata
};

// A node whose id is its path. The last name of the path gives the type and the id.
inline std::string jgf_node(const Vertex& vertex, std::size_t uniq_id) {
  const HostName name =
      split_host_name(std::string_view(vertex.path).substr(vertex.path.rfind('/') + 1));
  return fmt::format(R"({{"id": "{0}", "metadata": {{"type": "{1}", "id": {2}, "uniq_id": {3}, )"
                     R"("rank": {4}, "paths": {{"containment": "{0}"}}{5}{6}}}}})",
                     vertex.path, name.prefix, *name.number, uniq_id, vertex.rank,
                     vertex.more.empty() ? "" : ", ", vertex.more);
}

inline std::string jgf_edge(const std::string& source, const std::string& target) {
  return fmt::format(R"({{"source": "{}", "target": "{}"}})", source, target);
}

// The n-th vertex is on line n + 1. Each has an edge from its parent by path, if that is listed.
inline std::string jgf_of(const std::vector<Vertex>& vertices,
                          const std::vector<std::string>& more_edges = {}) {
  std::string nodes, edges;
  const auto add = [](std::string& list, const std::string& item) {
    list += (list.empty() ? "\n" : ",\n") + item;
  };
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    add(nodes, jgf_node(vertices[i], i));
    const std::string& path = vertices[i].path;
    const std::string parent = path.substr(0, path.rfind('/'));
    if (std::ranges::count(vertices, parent, &Vertex::path) > 0) add(edges, jgf_edge(parent, path));
  }
  for (const std::string& edge : more_edges) add(edges, edge);
  return R"({"graph": {"nodes": [)" + nodes + R"(], "edges": [)" + edges + "]}}\n";
}

inline std::string r_of(const std::string& r_lite, const std::string& hosts,
                        const std::string& more = "") {
  return fmt::format(R"({{"version": 1, "execution": {{"R_lite": [{}], "nodelist": ["{}"]{}}}}})",
                     r_lite, hosts, more);
}

inline Graph load(const std::string& text, std::string_view format = "jgf") {
  return reader_named(format).read({"machine.json", text}, {});
}

inline VertexId vertex_at(const Graph& graph, std::string_view path) {
  return graph.find_path(path).at(0);
}

inline std::vector<std::string> child_names(const Graph& graph, std::string_view path) {
  std::vector<std::string> names;
  for (const VertexId child : graph.children(SubsystemId{}, vertex_at(graph, path)))
    names.push_back(graph.name(child));
  return names;
}

struct Machine {
  struct Want {
    std::string path;
    Hold hold = Hold::held;
    Amount part = 0;
  };

  explicit Machine(Graph loaded, SubsystemId subsystem = {})
      : graph(std::move(loaded)), tree(graph, subsystem) {}

  TreePosition position_of(std::string_view path) const {
    return tree.position_of(vertex_at(graph, path));
  }

  std::vector<Claim> claims(const std::vector<Want>& wants) const {
    std::vector<Claim> given;
    for (const Want& want : wants) given.push_back({position_of(want.path), want.hold, want.part});
    return arrange_claims(tree, given);
  }

  std::string print(std::string_view format, const std::vector<Want>& wants) const {
    return print(format, {graph, tree, claims(wants), {epoch, time_at(600)}});
  }
  static std::string print(std::string_view format, const Listing& listing) {
    std::string out;
    writer_named(format).write(listing, out);
    return out;
  }

  Graph graph;
  Tree tree;
};

// Two nodes directly under the root, each with two cores and a GPU. The first has divisible memory.
inline Machine two_nodes() {
  return Machine(load(jgf_of({
      {"/cluster0"},
      {"/cluster0/node0", 0},
      {"/cluster0/node0/core0", 0},
      {"/cluster0/node0/core1", 0},
      {"/cluster0/node0/gpu0", 0},
      {"/cluster0/node0/memory0", 0, R"("size": 64, "unit": "GB", "divisible": true)"},
      {"/cluster0/node1", 1, R"("properties": {"fast": "", "arch": "arm"})"},
      {"/cluster0/node1/core0", 1},
      {"/cluster0/node1/core1", 1},
      {"/cluster0/node1/gpu0", 1},
  })));
}

// A rack with one node of two sockets, and a disk that the rack shares with a storage tier.
inline Machine rack_with_tier() {
  return Machine(load(jgf_of(
      {
          {"/cluster0"},
          {"/cluster0/rack0"},
          {"/cluster0/rack0/node0", 0},
          {"/cluster0/rack0/node0/socket0"},
          {"/cluster0/rack0/node0/socket0/core0"},
          {"/cluster0/rack0/node0/socket1"},
          {"/cluster0/rack0/node0/socket1/core1"},
          {"/cluster0/rack0/ssd0"},
          {"/cluster0/tier0"},
      },
      {jgf_edge("/cluster0/tier0", "/cluster0/rack0/ssd0")})));
}

}  // namespace canopy::sets_test
