#include "resource/vertex_table.hpp"

#include <algorithm>
#include <cassert>

namespace canopy {

void NumberColumn::note_wide(std::size_t index, std::int64_t number) { wide_[index] = number; }
std::int64_t NumberColumn::wide_at(std::size_t index) const { return wide_.at(index); }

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
  if (const std::string* own = own_names_.find(vertex)) return *own == name;
  const std::string& basename = kind(vertex).basename;
  Digits digits;
  return name.starts_with(basename) && name.substr(basename.size()) == id_text(vertex, digits);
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

void VertexTable::reserve(std::size_t count) {
  reserve_with_headroom(kind_ids_, count);
  ids_.reserve(count);
  ranks_.reserve(count);
}

VertexId VertexTable::add_copy(KindId kind, const Graph& graph, VertexId vertex) {
  const VertexTable& source = graph.vertices();
  const VertexId copy = add(kind, source.id(vertex), source.rank(vertex));
  set_uniq_id(copy, source.uniq_id(vertex));
  if (const std::string* name = source.own_name(vertex)) set_name(copy, *name);
  set_properties(copy, graph.properties(vertex));
  return copy;
}

void VertexTable::set_uniq_id(VertexId vertex, std::int64_t uniq_id) {
  if (uniq_id == std::int64_t(index_of(vertex))) return;
  if (uniq_ids_.size() == 0) first_own_uniq_id_ = index_of(vertex);
  const auto next = [&] { return first_own_uniq_id_ + uniq_ids_.size(); };
  assert(index_of(vertex) >= next());
  while (next() < index_of(vertex)) uniq_ids_.push_back(next());
  uniq_ids_.push_back(uniq_id);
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
