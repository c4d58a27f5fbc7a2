#include "resource/vertex_table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace canopy {

std::optional<TypeId> VertexTable::find_type(std::string_view name) const {
  const auto found = types_by_name_.find(name);
  if (found == types_by_name_.end()) return std::nullopt;
  return found->second;
}

const Properties& VertexTable::properties(VertexId vertex) const {
  static const Properties none;
  const Properties* own = properties_.find(vertex);
  return own ? *own : none;
}

std::string VertexTable::name(VertexId vertex) const {
  std::string name;
  append_name(vertex, name);
  return name;
}

bool VertexTable::has_name(VertexId vertex, std::string_view name) const {
  const auto [stem, number] = name_parts(vertex);
  if (number < 0) return name == stem;
  const fmt::format_int digits(number);
  return name.starts_with(stem) &&
         name.substr(stem.size()) == std::string_view(digits.data(), digits.size());
}

std::vector<VertexId> VertexTable::names_with(char character) const {
  const auto holds = [&](const std::string& text) { return text.find(character) != text.npos; };
  std::vector<VertexId> found;
  if (std::ranges::none_of(kinds_, holds, &Kind::basename) &&
      std::ranges::none_of(own_names_.values(), holds))
    return found;
  for (std::size_t index = 0; index < size(); ++index)
    if (holds(name(VertexId(index)))) found.push_back(VertexId(index));
  return found;
}

TypeId VertexTable::intern_type(std::string_view name) {
  if (const auto known = find_type(name)) return *known;
  const auto type = TypeId(type_names_.size());
  types_by_name_.emplace(type_names_.emplace_back(name), type);
  return type;
}

KindId VertexTable::intern_kind(const Kind& kind) {
  const auto [entry, is_new] = kinds_by_value_.try_emplace(kind, KindId(kinds_.size()));
  if (is_new) kinds_.push_back(kind);
  return entry->second;
}

VertexId VertexTable::add_copy(KindId kind, const Graph& graph, VertexId vertex) {
  const VertexTable& source = graph.vertices();
  const VertexId copy = add({kind, source.id(vertex), source.rank(vertex)});
  set_uniq_id(copy, source.uniq_id(vertex));
  if (const std::string* name = source.own_name(vertex)) set_name(copy, *name);
  set_properties(copy, graph.properties(vertex));
  return copy;
}

void VertexTable::set_uniq_id(VertexId vertex, std::int64_t uniq_id) {
  if (uniq_id == this->uniq_id(vertex)) return;
  uniq_id_leads_.grow_to(index_of(vertex), 0);
  uniq_id_leads_.set(index_of(vertex), uniq_id - index_of(vertex));
}

void VertexTable::set_id(VertexId vertex, std::int64_t id) {
  fields_.set(index_of(vertex), {kind_id(vertex), id, rank(vertex)});
}

void VertexTable::set_rank(VertexId vertex, std::int64_t rank) {
  fields_.set(index_of(vertex), {kind_id(vertex), id(vertex), rank});
}

void VertexTable::set_name(VertexId vertex, std::string_view name) {
  if (has_name(vertex, name)) return;
  own_names_.set(vertex, std::string(name));
  types_with_own_names_.insert(kind(vertex).type);
}

void VertexTable::set_properties(VertexId vertex, const Properties& properties) {
  if (properties == this->properties(vertex)) return;
  properties_.set(vertex, properties);
  types_with_properties_.insert(kind(vertex).type);
}

}  // namespace canopy
