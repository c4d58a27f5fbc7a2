#include "resource/path_table.hpp"

#include <algorithm>
#include <utility>

namespace canopy {
namespace {

constexpr std::size_t most_children_to_scan = 8;

std::uint32_t hash_of(std::string_view name) { return std::hash<std::string_view>{}(name); }

bool continues(std::string_view path, std::string_view parent_path, const VertexTable& vertices,
               VertexId vertex) {
  if (parent_path.empty() || !path.starts_with(parent_path)) return false;
  path.remove_prefix(parent_path.size());
  return path.starts_with('/') && vertices.has_name(vertex, path.substr(1));
}

bool follows_from_parent(const SubsystemDraft& draft, const VertexTable& vertices,
                         VertexId vertex) {
  const VertexId parent = draft.first_parent(vertex);
  if (parent == no_vertex) return false;
  const std::string_view path = draft.given_path(vertex), given = draft.given_path(parent);
  return given.empty() ? continues(path, draft.path(vertices, parent), vertices, vertex)
                       : continues(path, given, vertices, vertex);
}

}  // namespace

PathTable::PathTable(SubsystemDraft&& draft, const VertexTable& vertices) {
  const auto anchor = [&](VertexId vertex) {
    if (std::string path = draft.path(vertices, vertex); !path.empty())
      anchors_.emplace(vertex, std::move(path));
  };
  anchor(draft.root);
  // A search cuts its path at every `/`, and would miss these.
  std::ranges::for_each(vertices.names_with('/'), anchor);
  for (std::size_t index = 0; index < draft.given_paths.size(); ++index) {
    const auto vertex = VertexId(index);
    if (!draft.given_path(vertex).empty() && !follows_from_parent(draft, vertices, vertex))
      anchor(vertex);
  }

  parents_ = std::move(draft.first_parents);
  grow(vertices.size());
  for (const auto& [vertex, path] : anchors_) {
    parents_.set(index_of(vertex), no_vertex);
    anchors_by_path_.emplace(path, vertex);
  }
}

void PathTable::set_parent(const VertexTable& vertices, VertexId vertex, VertexId parent) {
  parents_.set(index_of(vertex), parent);
  const auto index = name_indexes_.by_parent.find(parent);
  if (index == name_indexes_.by_parent.end()) return;
  const HashedChild child{hash_of(vertices.name(vertex)), vertex};
  index->second.insert(std::ranges::upper_bound(index->second, child.hash, {}, &HashedChild::hash),
                       child);
}

void PathTable::set_anchor(VertexId vertex, const std::string& path) {
  anchors_.emplace(vertex, path);
  anchors_by_path_.emplace(path, vertex);
}

// The vertex may stay in its parent's index, where a search passes over it.
void PathTable::remove(VertexId vertex) {
  if (parent(vertex) != no_vertex) return parents_.set(index_of(vertex), no_vertex);
  if (const auto anchor = anchors_.extract(vertex)) {
    auto row = anchors_by_path_.lower_bound(anchor.mapped());
    while (row->second != vertex) ++row;
    anchors_by_path_.erase(row);
  }
}

// The limit on a machine's depth bounds the recursion.
bool PathTable::append(const VertexTable& vertices, VertexId vertex, std::string& out) const {
  if (parent(vertex) == no_vertex) {
    const auto anchor = anchors_.find(vertex);
    if (anchor == anchors_.end()) return false;
    out += anchor->second;
    return true;
  }
  if (!append(vertices, parent(vertex), out)) return false;
  out += '/';
  vertices.append_name(vertex, out);
  return true;
}

void PathTable::find(const VertexTable& vertices, const Edges& edges, std::string_view path,
                     std::vector<VertexId>& found) const {
  // Step by step, `found` from `mine` on holds the vertices whose path is the text up to `end`.
  const std::size_t mine = found.size();
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    const std::size_t above = found.size();
    for (std::size_t index = mine; index < above; ++index)
      find_children(vertices, edges, found[index], path.substr(start, end - start), found);
    found.erase(found.begin() + mine, found.begin() + above);
    for (auto [anchor, last] = anchors_by_path_.equal_range(path.substr(0, end)); anchor != last;
         ++anchor)
      found.push_back(anchor->second);
    start = end + 1;
  }
}

void PathTable::find_children(const VertexTable& vertices, const Edges& edges, VertexId vertex,
                              std::string_view name, std::vector<VertexId>& found) const {
  const auto consider = [&](VertexId child) {
    if (parent(child) == vertex && vertices.has_name(child, name)) found.push_back(child);
  };
  if (const auto children = edges.children(vertex); children.size() <= most_children_to_scan) {
    std::ranges::for_each(children, consider);
    return;
  }
  const NameIndex& index = name_index(vertices, edges, vertex);
  std::ranges::for_each(std::ranges::equal_range(index, hash_of(name), {}, &HashedChild::hash),
                        consider, &HashedChild::child);
}

const PathTable::NameIndex& PathTable::name_index(const VertexTable& vertices, const Edges& edges,
                                                  VertexId vertex) const {
  const std::scoped_lock lock(name_indexes_.mutex);
  NameIndex& index = name_indexes_.by_parent[vertex];
  if (index.empty()) {
    const auto children = edges.children(vertex);
    index.reserve(children.size());
    for (const VertexId child : children) index.push_back({hash_of(vertices.name(child)), child});
    std::ranges::sort(index, {}, &HashedChild::hash);
  }
  return index;
}

}  // namespace canopy
