// The machine in a state file. Types, kinds, vertices, subsystems and children keep their order,
// since answers depend on it. It is read through GraphBuilder, and so meets the rules of any other
// machine.
#include <map>

#include "resource/graph_builder.hpp"
#include "resource/limits.hpp"
#include "utils/engine/state/sections.hpp"

namespace canopy::state {
namespace {

constexpr Status stored_statuses[] = {Status::up, Status::down};

// Texts that few vertices have. text_of(vertex) gives an optional view.
template <class TextOf>
void put_sparse_texts(std::size_t vertex_count, TextOf text_of, Encoder& out) {
  Series owners;
  std::vector<std::string_view> texts;
  for (std::uint32_t index = 0; index < vertex_count; ++index) {
    const std::optional<std::string_view> text = text_of(VertexId(index));
    if (!text) continue;
    owners.push(index);
    texts.push_back(*text);
  }
  out.list(texts, [&](std::string_view text) { out.text(text); });
  out.series(owners);
}

void put_kinds(const VertexTable& vertices, Encoder& out) {
  out.list(vertices.type_names(), [&](const std::string& name) { out.text(name); });
  out.list(vertices.kinds(), [&](const Kind& kind) {
    out.number(index_of(kind.type));
    out.text(kind.basename);
    out.integer(kind.size);
    out.text(kind.unit);
    out.number(kind.divisible);
  });
}

template <class Field>
void put_column(const Graph& graph, Field field, Encoder& out) {
  Series column;
  for (std::uint32_t index = 0; index < graph.vertex_count(); ++index)
    column.push(field(VertexId(index)));
  out.series(column);
}

void put_vertices(const Graph& graph, Encoder& out) {
  out.number(graph.vertex_count());
  put_column(
      graph, [&](VertexId v) { return index_of(graph.kind_id(v)); }, out);
  put_column(
      graph, [&](VertexId v) { return graph.id(v); }, out);
  put_column(
      graph, [&](VertexId v) { return graph.rank(v); }, out);
  put_column(
      graph, [&](VertexId v) { return graph.uniq_id(v); }, out);
  put_column(
      graph, [&](VertexId v) { return code_in(stored_statuses, graph.status(v)); }, out);
}

void put_names(const VertexTable& vertices, Encoder& out) {
  const auto own_name = [&](VertexId vertex) -> std::optional<std::string_view> {
    if (const std::string* name = vertices.own_name(vertex)) return *name;
    return std::nullopt;
  };
  put_sparse_texts(vertices.size(), own_name, out);
}

// Each distinct set is stored once, and numbered from 1.
void put_properties(const Graph& graph, Encoder& out) {
  std::map<Properties, std::int64_t> numbers;
  std::vector<const Properties*> sets;
  const auto number_of_set = [&](VertexId vertex) -> std::int64_t {
    const Properties& properties = graph.properties(vertex);
    if (properties.empty()) return 0;
    const auto [entry, is_new] = numbers.try_emplace(properties, sets.size() + 1);
    if (is_new) sets.push_back(&properties);
    return entry->second;
  };
  put_column(graph, number_of_set, out);
  out.list(sets, [&](const Properties* properties) {
    out.list(*properties, [&](const auto& property) {
      out.text(property.first);
      out.text(property.second);
    });
  });
}

void put_subsystem(const SubsystemDraft& draft, std::size_t vertex_count, Encoder& out) {
  out.text(draft.name);
  out.integer(draft.root == no_vertex ? -1 : std::int64_t(index_of(draft.root)));
  Series parents, children, gives_path;
  for (const EdgeRun& run : draft.runs)
    for (std::size_t child = index_of(run.first); child < run.end(); ++child) {
      parents.push(index_of(run.parent));
      children.push(child);
      gives_path.push(draft.first_parent(VertexId(child)) == run.parent);
    }
  out.number(draft.edge_count);
  for (const Series* column : {&parents, &children, &gives_path}) out.series(*column);

  const auto given_path = [&](VertexId vertex) -> std::optional<std::string_view> {
    if (const std::string_view path = draft.given_path(vertex); !path.empty()) return path;
    return std::nullopt;
  };
  put_sparse_texts(vertex_count, given_path, out);
}

class MachineReader {
 public:
  explicit MachineReader(Decoder& in) : in_(in) { builder_.keep_subsystem_order(); }

  Graph read() && {
    if (!in_.flag()) builder_.hide_units();
    take_kinds();
    take_vertices();
    take_sparse_texts([&](VertexId v, std::string_view name) { builder_.set_name(v, name); });
    take_properties();
    in_.list([&] { take_subsystem(); });
    return std::move(builder_).build();
  }

 private:
  std::size_t vertex_count() const { return builder_.vertices().size(); }
  VertexId vertex(std::int64_t number) const {
    return VertexId(index_within(number, vertex_count(), "a vertex number"));
  }

  template <class Set>
  void take_sparse_texts(Set set) {
    std::vector<std::string_view> texts;
    in_.list([&] { texts.push_back(in_.text()); });
    Series owners = in_.series(texts.size());
    for (const std::string_view text : texts) set(vertex(owners.next()), text);
  }

  void take_kinds() {
    std::vector<TypeId> types;
    in_.list([&] { types.push_back(builder_.type(in_.text())); });
    in_.list([&] {
      kinds_.push_back(builder_.kind({.type = value_in(types, in_.number(), "a type number"),
                                      .basename = std::string(in_.text()),
                                      .size = in_.integer(),
                                      .unit = std::string(in_.text()),
                                      .divisible = in_.flag()}));
    });
  }

  void take_vertices() {
    const std::size_t count = in_.number_up_to(limits::vertices, "the count of vertices");
    Series kinds = in_.series(count), ids = in_.series(count), ranks = in_.series(count);
    Series uniq_ids = in_.series(count), statuses = in_.series(count);
    builder_.reserve(count);
    for (std::size_t left = count; left > 0; --left) {
      const KindId kind = value_in(kinds_, kinds.next(), "a kind number");
      const VertexId added = builder_.add_vertex(kind, ids.next(), ranks.next());
      builder_.set_uniq_id(added, uniq_ids.next());
      builder_.set_status(added, value_in(stored_statuses, statuses.next(), "a status"));
    }
  }

  void take_properties() {
    Series numbers = in_.series(vertex_count());
    std::vector<Properties> sets(1);
    in_.list([&] {
      Properties& properties = sets.emplace_back();
      in_.list([&] {
        const std::string_view key = in_.text();
        properties.emplace(key, in_.text());
      });
    });
    for (std::uint32_t index = 0; index < vertex_count(); ++index)
      if (const auto set = index_within(numbers.next(), sets.size(), "a set of properties"))
        builder_.set_properties(VertexId(index), sets[set]);
  }

  void take_subsystem() {
    const SubsystemId subsystem = builder_.subsystem(in_.text());
    if (const std::int64_t root = in_.integer(); root != -1)
      builder_.set_root(subsystem, vertex(root));
    const std::size_t count = in_.number_up_to(limits::edges, "the count of edges");
    Series parents = in_.series(count), children = in_.series(count);
    Series gives_path = in_.series(count);
    for (std::size_t left = count; left > 0; --left) {
      const VertexId parent = vertex(parents.next()), child = vertex(children.next());
      builder_.add_edge(subsystem, parent, child);
      if (gives_path.next() != 0) builder_.make_first_parent(subsystem, parent, child);
    }
    take_sparse_texts(
        [&](VertexId v, std::string_view path) { builder_.set_path(subsystem, v, path); });
  }

  Decoder& in_;
  GraphBuilder builder_;
  std::vector<KindId> kinds_;
};

}  // namespace

void put_machine(const Graph& given, Encoder& out) {
  const bool has_gaps = given.vertex_count() < given.id_limit();
  const Graph graph = has_gaps ? without_subtrees(given, SubsystemId{0}, {}).graph : given;
  const GraphBuilder parts(graph);
  out.number(graph.shows_units());
  put_kinds(parts.vertices(), out);
  put_vertices(graph, out);
  put_names(parts.vertices(), out);
  put_properties(graph, out);
  out.list(parts.drafts(),
           [&](const SubsystemDraft& draft) { put_subsystem(draft, graph.vertex_count(), out); });
}

Graph take_machine(Decoder& in) { return MachineReader(in).read(); }

}  // namespace canopy::state
