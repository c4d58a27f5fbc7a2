#include "resource/tree_index.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "resource/text/number.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

// It is never negative, so an id can be added without passing 64 bits.
std::int64_t name_key(std::string_view name) {
  return static_cast<std::int64_t>(std::hash<std::string_view>{}(name) >> 1);
}

// A name without the digits at its end.
std::string_view stem_of(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

bool ends_in_digit(std::string_view text) { return !text.empty() && is_digit(text.back()); }

// Names that differ only in the number at their end get keys that differ by as much.
std::uint64_t numbered_key(std::string_view stem, std::int64_t number) {
  return std::uint64_t(name_key(stem)) + std::uint64_t(number);
}

std::uint64_t key_for(const VertexTable& vertices, VertexId vertex) {
  const auto [stem, id] = vertices.name_parts(vertex);
  return id >= 0 && !ends_in_digit(stem) ? numbered_key(stem, id) : name_key(vertices.name(vertex));
}

// Whether all names of the type are one stem and then the id.
bool differ_only_by_id(const VertexTable& vertices, TypeId type) {
  const auto first = std::ranges::find(vertices.kinds(), type, &Kind::type);
  return !vertices.types_with_own_names().contains(type) &&
         std::ranges::all_of(vertices.kinds(), [&](const Kind& kind) {
           return kind.type != type ||
                  (kind.basename == first->basename && !ends_in_digit(kind.basename));
         });
}

auto node_types(const Graph& graph) {
  return std::views::iota(std::size_t{0}, graph.type_count()) |
         std::views::transform([](std::size_t type) { return TypeId(type); }) |
         std::views::filter([&graph](TypeId type) { return graph.is_node_type(type); });
}

std::vector<TreePosition> look_up(std::span<const std::pair<std::int64_t, TreePosition>> table,
                                  std::span<const IdRange> ranges) {
  std::vector<TreePosition> found;
  for (const IdRange keys : ranges)
    for (auto row = std::ranges::lower_bound(table, std::pair(keys.first, root_position));
         row != table.end() && row->first <= keys.last; ++row)
      found.push_back(row->second);
  return found;
}

}  // namespace

// Only classes are read, and not the record of each of many siblings.
template <class Visit>
void TreeIndex::for_each_block_with(const Tree& tree, TypeId type, TreePosition parent,
                                    const Visit& visit) {
  const BlockRange blocks = tree.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    auto [of_the_type, above_it] = tree.members_of_and_above(BlockId{i}, type);
    if (of_the_type != 0) visit(BlockId{i}, of_the_type);
    visits_ += std::popcount(above_it);
    while (above_it != 0)
      for_each_block_with(tree, type, tree.member(BlockId{i}, pop_lowest(above_it)), visit);
  }
}

template <class Visit>
void TreeIndex::for_each_of_type(const Tree& tree, TypeId type, const Visit& visit) {
  for_each_block_with(tree, type, nowhere, [&](BlockId block, Mask members) {
    visits_ += std::popcount(members);
    while (members != 0) visit(tree.member(block, pop_lowest(members)));
  });
}

std::vector<TreePosition> TreeIndex::named(const Graph& graph, const Tree& tree,
                                           std::string_view name) {
  const std::scoped_lock lock(mutex_);
  std::vector<TreePosition> found;
  for (const TypeId type : types_that_may_be_named(graph, name))
    add_named(graph, tree, names_of(graph, tree, type), name, found);
  return found;
}

std::vector<TreePosition> TreeIndex::nodes_named(const Graph& graph, const Tree& tree,
                                                 const Hostlist& names) {
  const std::scoped_lock lock(mutex_);
  std::vector<TreePosition> found;
  found.reserve(std::min<std::size_t>(names.size(), tree.size()));
  for (const TypeId type : node_types(graph)) {
    const std::span<const NamedSiblings> rows = names_of(graph, tree, type);
    names.for_each([&](std::string_view name) { add_named(graph, tree, rows, name, found); });
  }
  return found;
}

void TreeIndex::add_named(const Graph& graph, const Tree& tree, std::span<const NamedSiblings> rows,
                          std::string_view name, std::vector<TreePosition>& found) {
  const auto add_with_key = [&](std::uint64_t key) {
    const std::uint64_t lowest = key - std::min<std::uint64_t>(key, block_width - 1);
    for (auto row = std::ranges::lower_bound(rows, lowest, {}, &NamedSiblings::first_key);
         row != rows.end() && row->first_key <= key; ++row) {
      if (std::cmp_greater_equal(key - row->first_key, std::popcount(row->members))) continue;
      Mask members = row->members;
      for (std::uint64_t each = row->first_key; each < key; ++each) pop_lowest(members);
      const TreePosition position = tree.member(row->block, pop_lowest(members));
      if (graph.vertices().has_name(tree.vertex(position), name))
        found.push_back(position);
      else
        ++visits_;
    }
  };
  const std::uint64_t whole = name_key(name);
  add_with_key(whole);
  const std::string_view stem = stem_of(name);
  if (const auto id = parse_digits(name.substr(stem.size())))
    if (const std::uint64_t key = numbered_key(stem, *id); key != whole) add_with_key(key);
}

// Most names are a basename and an id, so a search for a node need not list the cores.
std::set<TypeId> TreeIndex::types_that_may_be_named(const Graph& graph, std::string_view name) {
  if (types_by_stem_.empty())
    for (const Kind& kind : graph.vertices().kinds())
      types_by_stem_[std::string(stem_of(kind.basename))].insert(kind.type);
  std::set<TypeId> types = graph.vertices().types_with_own_names();
  if (const auto row = types_by_stem_.find(stem_of(name)); row != types_by_stem_.end())
    types.insert(row->second.begin(), row->second.end());
  return types;
}

std::span<const TreeIndex::NamedSiblings> TreeIndex::names_of(const Graph& graph, const Tree& tree,
                                                              TypeId type) {
  if (const auto known = by_name_.find(type); known != by_name_.end()) return known->second;
  const VertexTable& vertices = graph.vertices();
  const auto vertex_at = [&](BlockId block, unsigned bit) {
    return tree.vertex(tree.member(block, bit));
  };
  // Ids that rise count up by one if the first and the last are close enough.
  const auto ids_count_up = [&](BlockId block, Mask members) {
    const TreePosition parent = tree.parent(block);
    if (parent == nowhere || !tree.class_of(parent).ids_rise) return false;
    const std::int64_t first = vertices.id(vertex_at(block, std::countr_zero(members)));
    const std::int64_t last = vertices.id(vertex_at(block, std::bit_width(members) - 1));
    return first >= 0 && last - first == std::popcount(members) - 1;
  };
  const bool keys_follow_ids = differ_only_by_id(vertices, type);
  std::vector<NamedSiblings> rows;
  for_each_block_with(tree, type, nowhere, [&](BlockId block, Mask members) {
    const bool are_one_row = keys_follow_ids && ids_count_up(block, members);
    while (members != 0) {
      const unsigned bit = std::countr_zero(members);
      const Mask row = are_one_row ? members : Mask{1} << bit;
      rows.push_back({key_for(vertices, vertex_at(block, bit)), row, block});
      members &= ~row;
    }
  });
  visits_ += rows.size();
  std::ranges::sort(rows, {}, &NamedSiblings::first_key);
  return by_name_[type] = std::move(rows);
}

// The table has the properties that the machine was loaded with, since each copy sets its own.
std::vector<TreePosition> TreeIndex::maybe_with_property(const Graph& graph, const Tree& tree,
                                                         std::string_view property) {
  const std::scoped_lock lock(mutex_);
  if (!by_property_) {
    Table table;
    for (const TypeId type : graph.vertices().types_with_properties())
      for_each_of_type(tree, type, [&](TreePosition position) {
        for (const auto& [key, value] : graph.vertices().properties(tree.vertex(position))) {
          table.emplace_back(name_key(key), position);
          table.emplace_back(name_key((key + '=').append(value)), position);
        }
      });
    std::ranges::sort(table);
    by_property_ = std::move(table);
  }
  const IdRange key{name_key(property), name_key(property)};
  std::vector<TreePosition> found = look_up(*by_property_, {&key, 1});
  for (const VertexId vertex : graph.vertices_with_changed_properties())
    tree.for_each_position(vertex, [&](TreePosition position) { found.push_back(position); });
  return found;
}

std::span<const VertexId> TreeIndex::nodes(const Graph& graph, const Tree& tree) {
  const std::scoped_lock lock(mutex_);
  if (!nodes_) {
    std::vector<VertexId> all;
    for (const TypeId type : node_types(graph))
      for_each_of_type(tree, type, [&](TreePosition node) { all.push_back(tree.vertex(node)); });
    if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    nodes_ = std::move(all);
  }
  return *nodes_;
}

std::vector<TreePosition> TreeIndex::nodes_of_ranks(const Graph& graph, const Tree& tree,
                                                    const Idset& ranks) {
  const std::scoped_lock lock(mutex_);
  if (!nodes_by_rank_) {
    Table table;
    for (const TypeId type : node_types(graph))
      for_each_of_type(tree, type, [&](TreePosition node) {
        table.emplace_back(graph.rank(tree.vertex(node)), node);
      });
    if (!std::ranges::is_sorted(table)) std::ranges::sort(table);
    nodes_by_rank_ = std::move(table);
  }
  return look_up(*nodes_by_rank_, ranks.ranges());
}

std::vector<TreePosition> TreeIndex::tops_of_ranks(const Graph& graph, const Tree& tree,
                                                   const Idset& ranks) {
  const std::scoped_lock lock(mutex_);
  if (!tops_by_rank_) {
    const auto rank_of = [&](TreePosition position) {
      return position == nowhere ? -1 : graph.vertices().rank(tree.vertex(position));
    };
    Table table;
    tree.for_each_in(root_position, [&](TreePosition position) {
      if (rank_of(position) != rank_of(tree.parent(position)))
        table.emplace_back(rank_of(position), position);
    });
    visits_ += tree.size();
    std::ranges::sort(table);
    tops_by_rank_ = std::move(table);
  }
  return look_up(*tops_by_rank_, ranks.ranges());
}

}  // namespace canopy
