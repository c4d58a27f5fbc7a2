// Finds vertices by path and rank while a machine is being read. It keeps hashes, not paths.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "resource/graph.hpp"

namespace canopy {

// Siblings mostly stand together in a file, so each set of them has a small table of its own, which
// stays in the cache where one table for all would not.
class PathIndex {
 public:
  // A path must hold a '/'.
  void insert(std::string_view path, std::int64_t rank, VertexId vertex) {
    table_for(path).insert({hash_of(path, rank), vertex});
  }

  // A vertex that may have this path and rank and for which has_both(vertex) holds, or no_vertex.
  template <class HasBoth>
  VertexId find(std::string_view path, std::int64_t rank, HasBoth has_both) {
    const Table& table = table_for(path);
    const std::uint32_t hash = hash_of(path, rank);
    for (std::size_t i = hash; table.at(i).vertex != no_vertex; ++i)
      if (table.at(i).hash == hash && has_both(table.at(i).vertex)) return table.at(i).vertex;
    return no_vertex;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    VertexId vertex = no_vertex;
  };

  // Open addressing, since a heap block for each vertex would take as long as parsing the file.
  class Table {
   public:
    const Slot& at(std::size_t index) const { return slots_[index & (slots_.size() - 1)]; }

    void insert(Slot added) {
      if (2 * ++count_ > slots_.size())
        for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
          if (slot.vertex != no_vertex) place(slot);
      place(added);
    }

   private:
    void place(Slot slot) {
      std::size_t index = slot.hash;
      while (at(index).vertex != no_vertex) ++index;
      slots_[index & (slots_.size() - 1)] = slot;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(8);  // a power of two, at most half full
    std::size_t count_ = 0;
  };

  static std::uint32_t hash_of(std::string_view path, std::int64_t rank) {
    constexpr std::uint32_t spread = 0x9E3779B1;  // keeps the ranks of one path from bunching
    return std::hash<std::string_view>{}(path.substr(path.rfind('/'))) +
           spread * std::uint32_t(rank);
  }

  Table& table_for(std::string_view path) {
    const std::string_view parent = path.substr(0, path.rfind('/'));
    if (!last_table_ || parent != last_parent_)
      last_table_ = &tables_[std::hash<std::string_view>{}(last_parent_ = parent)];
    return *last_table_;
  }

  std::unordered_map<std::size_t, Table> tables_;  // by the hash of the parent's path
  std::string last_parent_;
  Table* last_table_ = nullptr;
};

}  // namespace canopy
