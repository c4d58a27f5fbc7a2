// The keys of JGF that we read, with the kind of value that each takes. All others are ignored.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace canopy::jgf {

enum class Json : std::uint8_t { object, list, string, integer, boolean };

constexpr bool is_container(Json json) { return json == Json::object || json == Json::list; }

// clang-format off
enum class Field : std::uint8_t {
  ignored, document, scheduling, graph, free_ranks,
  nodes, node, reference, metadata, type, basename, name, id, uniq_id, rank, exclusive, unit, size,
  paths, path, properties, property, status, divisible, thousandths,
  edges, edge, source, target, edge_metadata, subsystem, relation, relations, relation_in_subsystem,
};
// clang-format on

struct Rule {
  std::string_view key;  // also what messages call the value
  Field field;
  Json json;
  std::span<const Rule> members{};  // of an object with fixed keys
  const Rule* each = nullptr;       // the items of a list, or the values of a map
};

inline constexpr Rule ignored_rule{"", Field::ignored, Json::object};
inline constexpr Rule path_rule{"a path", Field::path, Json::string};
inline constexpr Rule property_rule{"the value of a property", Field::property, Json::string};

inline constexpr Rule metadata_members[] = {
    {"type", Field::type, Json::string},
    {"basename", Field::basename, Json::string},
    {"name", Field::name, Json::string},
    {"id", Field::id, Json::integer},
    {"uniq_id", Field::uniq_id, Json::integer},
    {"rank", Field::rank, Json::integer},
    {"exclusive", Field::exclusive, Json::boolean},
    {"unit", Field::unit, Json::string},
    {"size", Field::size, Json::integer},
    {"paths", Field::paths, Json::object, {}, &path_rule},
    {"properties", Field::properties, Json::object, {}, &property_rule},
    {"status", Field::status, Json::integer},
    {"divisible", Field::divisible, Json::boolean},
    {"thousandths", Field::thousandths, Json::integer},
};
inline constexpr Rule node_members[] = {
    {"id", Field::reference, Json::string},
    {"metadata", Field::metadata, Json::object, metadata_members},
};
inline constexpr Rule node_rule{"a node", Field::node, Json::object, node_members};

// Older JGF gives an edge a `name`, which maps each of its subsystems to the relation there.
inline constexpr Rule named_relation_rule{"a relation", Field::relation_in_subsystem, Json::string};
inline constexpr Rule relation_rule{"relation", Field::relation, Json::string};
inline constexpr Rule edge_metadata_members[] = {
    {"subsystem", Field::subsystem, Json::string},
    {"name", Field::relations, Json::object, {}, &named_relation_rule},
    relation_rule,
};
inline constexpr Rule edge_members[] = {
    {"source", Field::source, Json::string},
    {"target", Field::target, Json::string},
    {"metadata", Field::edge_metadata, Json::object, edge_metadata_members},
    relation_rule,
};
inline constexpr Rule edge_rule{"an edge", Field::edge, Json::object, edge_members};
inline constexpr Rule edges_rule{"edges", Field::edges, Json::list, {}, &edge_rule};

inline constexpr Rule graph_members[] = {
    {"nodes", Field::nodes, Json::list, {}, &node_rule},
    edges_rule,
};
inline constexpr Rule document_members[] = {
    {"graph", Field::graph, Json::object, graph_members},
    {"free_ranks", Field::free_ranks, Json::string},
};
inline constexpr Rule document_rule{"a JGF document", Field::document, Json::object,
                                    document_members};

inline constexpr Rule r_members[] = {
    {"scheduling", Field::scheduling, Json::object, document_members}};
inline constexpr Rule r_rule{"an R document", Field::document, Json::object, r_members};

}  // namespace canopy::jgf
