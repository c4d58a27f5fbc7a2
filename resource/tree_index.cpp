#include "resource/tree_index.hpp"

#include <algorithm>

#include "resource/text/number.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

std::int64_t name_key(std::string_view name) {
  return static_cast<std::int64_t>(std::hash<std::string_view>{}(name));
}

// A name without the digits at its end.
std::string_view stem_of(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

// The id, if that is all the digits at the end of the name. Ids need no text and mostly rise.
std::int64_t key_for(const VertexTable& vertices, VertexId vertex) {
  const std::string& basename = vertices.kind(vertex).basename;
  const bool ends_in_id = !vertices.own_name(vertex) && vertices.id(vertex) >= 0 &&
                          (basename.empty() || !is_digit(basename.back()));
  return ends_in_id ? vertices.id(vertex) : name_key(vertices.name(vertex));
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

template <class Visit>
void TreeIndex::for_each_of_type(const Tree& tree, TypeId type, TreePosition top,
                                 const Visit& visit) {
  ++visits_;
  const SubtreeClass& subtree = tree.class_of(top);
  if (subtree.type == type) visit(top);
  if (!subtree.total_index(type)) return;
  const BlockRange blocks = tree.blocks(top);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
    for (auto [id, members] : tree.groups(BlockId{i}))
      while (members != 0) {
        const TreePosition child = tree.member(BlockId{i}, pop_lowest(members));
        // Only the class is read, and not the record of each of many siblings.
        if (tree.class_of(id).total_index(type))
          for_each_of_type(tree, type, child, visit);
        else if (tree.class_of(id).type == type)
          visit(child);
      }
}

std::vector<TreePosition> TreeIndex::named(const Graph& graph, const Tree& tree,
                                           std::string_view name) {
  const std::scoped_lock lock(mutex_);
  std::vector<IdRange> keys{{name_key(name), name_key(name)}};
  if (const auto id = parse_digits(name.substr(stem_of(name).size())); id && *id != keys[0].first)
    keys.push_back({*id, *id});
  std::vector<TreePosition> found;
  for (const TypeId type : types_that_may_be_named(graph, name))
    for (const TreePosition position : look_up(names_of(graph, tree, type), keys))
      if (graph.vertices().has_name(tree.vertex(position), name)) found.push_back(position);
  return found;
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

const TreeIndex::Table& TreeIndex::names_of(const Graph& graph, const Tree& tree, TypeId type) {
  if (const auto known = by_name_.find(type); known != by_name_.end()) return known->second;
  Table table;
  for_each_of_type(tree, type, root_position, [&](TreePosition position) {
    table.emplace_back(key_for(graph.vertices(), tree.vertex(position)), position);
  });
  if (!std::ranges::is_sorted(table)) std::ranges::sort(table);
  return by_name_[type] = std::move(table);
}

// The table has the properties that the machine was loaded with, since each copy sets its own.
std::vector<TreePosition> TreeIndex::maybe_with_property(const Graph& graph, const Tree& tree,
                                                         std::string_view property) {
  const std::scoped_lock lock(mutex_);
  if (!by_property_) {
    Table table;
    for (const TypeId type : graph.vertices().types_with_properties())
      for_each_of_type(tree, type, root_position, [&](TreePosition position) {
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

std::vector<TreePosition> TreeIndex::nodes_of_ranks(const Graph& graph, const Tree& tree,
                                                    const Idset& ranks) {
  const std::scoped_lock lock(mutex_);
  if (!nodes_by_rank_) {
    Table table;
    for (std::uint32_t type = 0; type < graph.type_count(); ++type)
      if (graph.is_node_type(TypeId{type}))
        for_each_of_type(tree, TypeId{type}, root_position, [&](TreePosition node) {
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
