// The fields of all vertices. What can be derived is not stored, and like vertices in a row are
// stored once.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/graph.hpp"
#include "resource/text/number.hpp"

namespace canopy {

// A field that few vertices have.
template <class Value>
class SparseColumn {
 public:
  const Value* find(VertexId vertex) const {
    const std::size_t index = index_of(vertex);
    const std::uint32_t slot = index < slots_.size() ? slots_[index] : absent;
    return slot == absent ? nullptr : &values_[slot];
  }
  // Neighbours that are given one value in turn share it.
  void set(VertexId vertex, const Value& value) {
    if (values_.empty() || values_.back() != value) values_.push_back(value);
    slots_.grow_to(index_of(vertex), absent);
    slots_.set(index_of(vertex), values_.size() - 1);
  }
  std::span<const Value> values() const { return values_; }

 private:
  static constexpr std::uint32_t absent = ~0U;

  RunArray<std::uint32_t> slots_;
  std::vector<Value> values_;
};

// A name is its stem and then its number, unless that is negative.
struct NameParts {
  std::string_view stem;
  std::int64_t number;
};

class VertexTable {
 public:
  std::size_t size() const { return fields_.size(); }
  std::span<const std::string> type_names() const { return type_names_; }
  std::optional<TypeId> find_type(std::string_view name) const;
  std::span<const Kind> kinds() const { return kinds_; }
  const RunArray<VertexFields>& fields() const { return fields_; }

  KindId kind_id(VertexId vertex) const { return fields_[index_of(vertex)].kind; }
  const Kind& kind(VertexId vertex) const { return kinds_[index_of(kind_id(vertex))]; }
  std::int64_t id(VertexId vertex) const { return fields_[index_of(vertex)].id; }
  std::int64_t rank(VertexId vertex) const { return fields_[index_of(vertex)].rank; }
  std::int64_t uniq_id(VertexId vertex) const {
    const std::size_t index = index_of(vertex);
    return std::int64_t(index + (index < uniq_id_leads_.size() ? uniq_id_leads_[index] : 0));
  }
  // How many vertices from this one on are known to have its kind and rank, with ids and uniq_ids
  // that count up.
  std::size_t run_length(VertexId vertex) const {
    const std::size_t index = index_of(vertex), length = fields_.run_length(index);
    return index < uniq_id_leads_.size() ? std::min(length, uniq_id_leads_.run_length(index))
                                         : length;
  }
  const Properties& properties(VertexId vertex) const;
  const std::set<TypeId>& types_with_properties() const { return types_with_properties_; }

  std::string name(VertexId vertex) const;
  NameParts name_parts(VertexId vertex) const {
    if (const std::string* own = own_names_.find(vertex)) return {*own, -1};
    const VertexFields fields = fields_[index_of(vertex)];
    return {kinds_[index_of(fields.kind)].basename, fields.id};
  }
  void append_name(VertexId vertex, std::string& out) const {
    const auto [stem, number] = name_parts(vertex);
    out += stem;
    if (number >= 0) append_integer(number, out);
  }
  // Null if the name is the basename and the id.
  const std::string* own_name(VertexId vertex) const { return own_names_.find(vertex); }
  const std::set<TypeId>& types_with_own_names() const { return types_with_own_names_; }
  bool has_name(VertexId vertex, std::string_view name) const;
  // The vertices whose name holds this character.
  std::vector<VertexId> names_with(char character) const;

  TypeId intern_type(std::string_view name);
  KindId intern_kind(const Kind& kind);
  void reserve(std::size_t count) { fields_.reserve(count); }
  // Adds so many, with ids that count up, and returns the first.
  VertexId add(VertexFields first, std::size_t count = 1) {
    fields_.append(first, count);
    return VertexId(size() - count);
  }
  // Adds one with the fields that a vertex of another graph has now.
  VertexId add_copy(KindId kind, const Graph& graph, VertexId vertex);
  void set_uniq_id(VertexId vertex, std::int64_t uniq_id);
  void set_name(VertexId vertex, std::string_view name);
  void set_id(VertexId vertex, std::int64_t id);
  void set_rank(VertexId vertex, std::int64_t rank);
  void set_properties(VertexId vertex, const Properties& properties);

 private:
  std::vector<std::string> type_names_;
  std::map<std::string, TypeId, std::less<>> types_by_name_;
  std::vector<Kind> kinds_;
  std::map<Kind, KindId> kinds_by_value_;

  RunArray<VertexFields> fields_;
  // By how much a uniq_id is ahead of the vertex's own number, up to the last one that is.
  RunArray<std::uint64_t> uniq_id_leads_;
  SparseColumn<std::string> own_names_;
  std::set<TypeId> types_with_own_names_, types_with_properties_;
  SparseColumn<Properties> properties_;
};

}  // namespace canopy
