// The fields of all vertices, one array each. What can be derived is not stored, so a vertex of a
// regular machine costs twelve bytes here.
#pragma once

#include <array>
#include <charconv>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "resource/graph.hpp"
#include "resource/headroom.hpp"

namespace canopy {

// 64-bit numbers in 32 bits each, since nearly all of them are small.
class NumberColumn {
 public:
  std::int64_t operator[](std::size_t index) const {
    const std::int32_t number = narrow_[index];
    return number == is_wide ? wide_at(index) : number;
  }
  void push_back(std::int64_t number) { narrow_.push_back(narrowed(narrow_.size(), number)); }
  void set(std::size_t index, std::int64_t number) { narrow_[index] = narrowed(index, number); }
  void reserve(std::size_t count) { reserve_with_headroom(narrow_, count); }
  std::size_t size() const { return narrow_.size(); }

 private:
  static constexpr std::int32_t is_wide = std::numeric_limits<std::int32_t>::min();

  std::int32_t narrowed(std::size_t index, std::int64_t number) {
    if (number > is_wide && number <= std::numeric_limits<std::int32_t>::max())
      return std::int32_t(number);
    note_wide(index, number);
    return is_wide;
  }
  // Out of line, so that the usual case is small enough to be inlined.
  [[gnu::cold]] void note_wide(std::size_t index, std::int64_t number);
  [[gnu::cold]] std::int64_t wide_at(std::size_t index) const;

  std::vector<std::int32_t> narrow_;
  std::unordered_map<std::size_t, std::int64_t> wide_;
};

// A field that few vertices have. It costs nothing past the last vertex that has it.
template <class Value>
class SparseColumn {
 public:
  const Value* find(VertexId vertex) const {
    const std::size_t index = index_of(vertex);
    return index < slots_.size() && slots_[index] != absent ? &values_[slots_[index]] : nullptr;
  }
  // Neighbours that are given one value in turn share it.
  void set(VertexId vertex, const Value& value) {
    if (index_of(vertex) >= slots_.size()) slots_.resize(index_of(vertex) + 1, absent);
    if (values_.empty() || values_.back() != value) values_.push_back(value);
    slots_[index_of(vertex)] = values_.size() - 1;
  }
  std::span<const Value> values() const { return values_; }

 private:
  static constexpr std::uint32_t absent = ~0U;

  std::vector<std::uint32_t> slots_;
  std::vector<Value> values_;
};

class VertexTable {
 public:
  std::size_t size() const { return kind_ids_.size(); }
  std::span<const std::string> type_names() const { return type_names_; }
  std::optional<TypeId> find_type(std::string_view name) const;
  std::span<const Kind> kinds() const { return kinds_; }
  std::span<const KindId> kind_ids() const { return kind_ids_; }

  KindId kind_id(VertexId vertex) const { return kind_ids_[index_of(vertex)]; }
  const Kind& kind(VertexId vertex) const { return kinds_[index_of(kind_id(vertex))]; }
  std::int64_t id(VertexId vertex) const { return ids_[index_of(vertex)]; }
  std::int64_t rank(VertexId vertex) const { return ranks_[index_of(vertex)]; }
  std::int64_t uniq_id(VertexId vertex) const {
    const std::size_t index = index_of(vertex) - first_own_uniq_id_;
    return index < uniq_ids_.size() ? uniq_ids_[index] : std::int64_t(index_of(vertex));
  }
  const Properties& properties(VertexId vertex) const;
  const std::set<TypeId>& types_with_properties() const { return types_with_properties_; }

  std::string name(VertexId vertex) const;
  void append_name(VertexId vertex, std::string& out) const {
    if (const std::string* own = own_names_.find(vertex)) {
      out += *own;
      return;
    }
    out += kind(vertex).basename;
    Digits digits;
    out += id_text(vertex, digits);
  }
  // Null if the name is the basename and the id.
  const std::string* own_name(VertexId vertex) const { return own_names_.find(vertex); }
  const std::set<TypeId>& types_with_own_names() const { return types_with_own_names_; }
  bool has_name(VertexId vertex, std::string_view name) const;
  // The vertices whose name holds this character.
  std::vector<VertexId> names_with(char character) const;

  TypeId intern_type(std::string_view name);
  KindId intern_kind(const Kind& kind);
  void reserve(std::size_t count);
  VertexId add(KindId kind, std::int64_t id, std::int64_t rank) {
    kind_ids_.push_back(kind);
    ids_.push_back(id);
    ranks_.push_back(rank);
    return VertexId(size() - 1);
  }
  // Adds one with the fields that a vertex of another graph has now.
  VertexId add_copy(KindId kind, const Graph& graph, VertexId vertex);
  // Only for the vertex that was added last.
  void set_uniq_id(VertexId vertex, std::int64_t uniq_id);
  void set_name(VertexId vertex, std::string_view name);
  void set_id(VertexId vertex, std::int64_t id) { ids_.set(index_of(vertex), id); }
  void set_rank(VertexId vertex, std::int64_t rank) { ranks_.set(index_of(vertex), rank); }
  void set_properties(VertexId vertex, const Properties& properties);

 private:
  using Digits = std::array<char, std::numeric_limits<std::int64_t>::digits10 + 1>;

  // What the id adds to a name.
  std::string_view id_text(VertexId vertex, Digits& digits) const {
    const std::int64_t number = id(vertex);
    if (number < 0) return {};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
  }

  std::vector<std::string> type_names_;
  std::map<std::string, TypeId, std::less<>> types_by_name_;
  std::vector<Kind> kinds_;
  std::map<Kind, KindId> kinds_by_value_;

  std::vector<KindId> kind_ids_;
  NumberColumn ids_, ranks_;
  // From the first to the last one that differs from the vertex's own number.
  NumberColumn uniq_ids_;
  std::size_t first_own_uniq_id_ = 0;
  SparseColumn<std::string> own_names_;
  std::set<TypeId> types_with_own_names_, types_with_properties_;
  SparseColumn<Properties> properties_;
};

}  // namespace canopy
