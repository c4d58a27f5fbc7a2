#include <fmt/core.h>

#include <algorithm>
#include <variant>

#include "match/jobspec.hpp"
#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "resource/tree_index.hpp"

namespace canopy {
namespace {

// More than any machine has, and far enough from overflow that two can be added.
constexpr std::uint64_t unbounded = std::uint64_t{1} << 62;

// A node under test, with the properties that it is taken to have.
struct Subject {
  const Graph& graph;
  VertexId node;
  const Properties& properties;

  bool passes(const Constraint& part) const { return part.admits(graph, node, properties); }
};

struct HasProperty {
  std::string key;
  bool admits(const Subject& subject) const { return has_property(subject.properties, key); }
};

struct InHosts {
  Hostlist list;
  HostSet set;
  bool admits(const Subject& subject) const {
    return set.contains(subject.graph.name(subject.node));
  }
};

struct InRanks {
  Idset ranks;
  bool admits(const Subject& subject) const {
    return ranks.contains(subject.graph.rank(subject.node));
  }
};

struct AllOf {
  std::vector<Constraint> parts;
  bool admits(const Subject& subject) const {
    return std::ranges::all_of(parts, [&](const auto& part) { return subject.passes(part); });
  }
};

struct AnyOf {
  std::vector<Constraint> parts;
  bool admits(const Subject& subject) const {
    return std::ranges::any_of(parts, [&](const auto& part) { return subject.passes(part); });
  }
};

struct Not {
  Constraint part;
  bool admits(const Subject& subject) const { return !subject.passes(part); }
};

std::string text_of(const Hostlist::Run& run) {
  if (!run.ids) return run.prefix + run.suffix;
  return fmt::format("{0}[{1:0{3}}-{2:0{3}}]{4}", run.prefix, run.ids->first, run.ids->last,
                     run.width, run.suffix);
}

// Writes the one member of a constraint's object.
struct MemberWriter {
  JsonWriter& json;

  void operator()(const HasProperty& test) const {
    json.key("properties").list([&] { json.string(test.key); });
  }
  void operator()(const InHosts& test) const {
    json.key("hostlist").list(test.list.runs(), [&](const auto& run) {
      json.string(text_of(run));
    });
  }
  void operator()(const InRanks& test) const {
    json.key("ranks").list([&] { json.string(test.ranks.text()); });
  }
  void operator()(const AllOf& test) const { write_parts("and", test.parts); }
  void operator()(const AnyOf& test) const { write_parts("or", test.parts); }
  void operator()(const Not& test) const { write_parts("not", {&test.part, 1}); }

  void write_parts(std::string_view key, std::span<const Constraint> parts) const {
    json.key(key).list(parts, [&](const Constraint& part) { json.raw() += part.text(); });
  }
};

}  // namespace

bool has_property(const Properties& properties, std::string_view wanted) {
  if (properties.contains(wanted)) return true;
  const auto [key, value] = cut_at(wanted, '=');
  const auto found = value ? properties.find(key) : properties.end();
  return found != properties.end() && found->second == *value;
}

bool is_in_partition(const Properties& properties, const std::string& partition) {
  // A node in several partitions has a key for each, spelt as partition=NAME.
  constexpr std::string_view prefix = "partition=";
  const auto listed = properties.lower_bound(prefix);
  const bool names_any = properties.contains("partition") ||
                         (listed != properties.end() && listed->first.starts_with(prefix));
  return has_property(properties, names_any ? std::string(prefix) + partition : partition);
}

struct Constraint::Test {
  std::variant<HasProperty, InHosts, InRanks, AllOf, AnyOf, Not> kind;
  std::uint64_t named;
};

template <class Kind>
Constraint Constraint::make(Kind kind, std::uint64_t named) {
  Constraint constraint;
  constraint.test_ = std::make_shared<Test>(Test{std::move(kind), std::min(named, unbounded)});
  return constraint;
}

Constraint Constraint::property(std::string_view text) {
  const bool lacks = text.starts_with('^');
  const std::string_view key = text.substr(lacks ? 1 : 0);
  if (const std::size_t bad = key.find_first_of("!&'\"^`|()"); bad != std::string_view::npos)
    throw InputError("the property " + quote(text) + " cannot hold the character " + key[bad]);
  const Constraint has = has_property(std::string(key));
  return lacks ? has.negated() : has;
}

Constraint Constraint::has_property(std::string key) {
  return make(HasProperty{std::move(key)}, unbounded);
}

Constraint Constraint::hosts(Hostlist hosts) {
  const std::size_t named = hosts.size();
  HostSet set(hosts);
  return make(InHosts{std::move(hosts), std::move(set)}, named);
}

Constraint Constraint::ranks(Idset ranks) {
  const std::uint64_t named = ranks.size();
  return make(InRanks{std::move(ranks)}, named);
}

Constraint Constraint::nodes(const Graph& graph, std::span<const VertexId> nodes) {
  if (std::ranges::all_of(nodes, [&](VertexId node) { return graph.rank(node) >= 0; })) {
    std::vector<IdRange> ranges;
    for (const VertexId node : nodes) ranges.push_back({graph.rank(node), graph.rank(node)});
    return ranks(Idset(std::move(ranges)));
  }
  Hostlist names;
  for (const VertexId node : nodes) names.append(graph.name(node));
  return hosts(std::move(names));
}

Constraint Constraint::all_of(std::vector<Constraint> parts) {
  std::erase_if(parts, std::mem_fn(&Constraint::admits_all));
  if (parts.size() <= 1) return parts.empty() ? Constraint() : parts.front();
  // The narrowest part comes first, and supplies the nodes that the others test.
  std::ranges::stable_sort(parts, {}, &Constraint::named);
  const std::uint64_t named = parts.front().named();
  return make(AllOf{std::move(parts)}, named);
}

Constraint Constraint::any_of(std::vector<Constraint> parts) {
  if (parts.empty() || std::ranges::any_of(parts, &Constraint::admits_all)) return {};
  std::uint64_t named = 0;
  for (const Constraint& part : parts) named = std::min(named + part.named(), unbounded);
  return make(AnyOf{std::move(parts)}, named);
}

Constraint Constraint::negated() const { return make(Not{*this}, unbounded); }

bool Constraint::admits(const Graph& graph, VertexId node, const Properties& properties) const {
  const Subject subject{graph, node, properties};
  return admits_all() ||
         std::visit([&](const auto& kind) { return kind.admits(subject); }, test_->kind);
}

bool Constraint::names_few(const Tree& tree) const {
  return named() < tree.class_of(root_position).nodes;
}

std::vector<VertexId> Constraint::admitted(const Graph& graph, const Tree& tree) const {
  std::vector<VertexId> nodes;
  if (names_few(tree)) {
    nodes.reserve(named());
    append_named(graph, tree, nodes);
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    // The index has compared the names already.
    if (std::holds_alternative<InHosts>(test_->kind)) return nodes;
  } else {
    const std::span<const VertexId> all = tree.index().nodes(graph, tree);
    nodes.assign(all.begin(), all.end());
  }
  // Like neighbours share one set of properties, and then one verdict.
  const bool may_share = asks_only_for_properties();
  const Properties* judged = nullptr;
  bool passes = false;
  std::erase_if(nodes, [&](VertexId node) {
    const Properties& properties = graph.properties(node);
    if (!may_share || std::exchange(judged, &properties) != &properties)
      passes = admits(graph, node, properties);
    return !passes;
  });
  return nodes;
}

bool Constraint::asks_only_for_properties() const {
  if (admits_all()) return true;
  const auto do_all = [](const std::vector<Constraint>& parts) {
    return std::ranges::all_of(parts, &Constraint::asks_only_for_properties);
  };
  const auto& kind = test_->kind;
  if (const auto* all = std::get_if<AllOf>(&kind)) return do_all(all->parts);
  if (const auto* any = std::get_if<AnyOf>(&kind)) return do_all(any->parts);
  if (const auto* negation = std::get_if<Not>(&kind))
    return negation->part.asks_only_for_properties();
  return std::holds_alternative<HasProperty>(kind);
}

std::string Constraint::objection_to(const Graph& graph, VertexId node) const {
  const auto& kind = test_->kind;
  if (const auto* all = std::get_if<AllOf>(&kind))
    for (const Constraint& part : all->parts)
      if (!part.admits(graph, node)) return part.objection_to(graph, node);
  if (const auto* wanted = std::get_if<HasProperty>(&kind))
    return "lack the property " + wanted->key;
  if (const auto* negation = std::get_if<Not>(&kind); negation && negation->part.test_)
    if (const auto* unwanted = std::get_if<HasProperty>(&negation->part.test_->kind))
      return "have the property " + unwanted->key;
  if (std::holds_alternative<InHosts>(kind)) return "are not among the hosts asked for";
  if (std::holds_alternative<InRanks>(kind)) return "are not among the ranks asked for";
  return "fail the constraint";
}

std::string Constraint::text() const {
  std::string text;
  JsonWriter json(text);
  json.object([&] {
    if (test_) std::visit(MemberWriter{json}, test_->kind);
  });
  return text;
}

std::uint64_t Constraint::named() const { return test_ ? test_->named : unbounded; }

void Constraint::append_named(const Graph& graph, const Tree& tree,
                              std::vector<VertexId>& out) const {
  const auto append = [&](const std::vector<TreePosition>& nodes) {
    for (const TreePosition node : nodes) out.push_back(tree.vertex(node));
  };
  if (const auto* hosts = std::get_if<InHosts>(&test_->kind)) {
    append(tree.index().nodes_named(graph, tree, hosts->list));
  } else if (const auto* ranks = std::get_if<InRanks>(&test_->kind)) {
    append(tree.index().nodes_of_ranks(graph, tree, ranks->ranks));
  } else if (const auto* all = std::get_if<AllOf>(&test_->kind)) {
    all->parts.front().append_named(graph, tree, out);
  } else {
    for (const Constraint& part : std::get<AnyOf>(test_->kind).parts)
      part.append_named(graph, tree, out);
  }
}

}  // namespace canopy
