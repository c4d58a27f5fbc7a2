#include "resource/graph.hpp"

#include <algorithm>
#include <utility>

#include "resource/graph_builder.hpp"
#include "resource/subsystem.hpp"

namespace canopy {

void Graph::refresh_views() {
  type_names_ = vertices_->type_names();
  kinds_ = vertices_->kinds();
  fields_ = &vertices_->fields();
  node_type_ = type_or_none("node");
  core_type_ = type_or_none("core");
  gpu_type_ = type_or_none("gpu");
  memory_type_ = type_or_none("memory");
}

std::size_t Graph::edge_count() const {
  std::size_t count = 0;
  for (const auto& subsystem : subsystems_) count += subsystem->edges.size();
  return count;
}

std::optional<TypeId> Graph::find_type(std::string_view name) const {
  return vertices_->find_type(name);
}

bool Graph::is_node_type(TypeId type) const {
  return type != no_type && (type_name(type) == "node" || type_name(type) == "storage_node");
}

std::int64_t Graph::id(VertexId vertex) const { return vertices_->id(vertex); }
std::int64_t Graph::uniq_id(VertexId vertex) const { return vertices_->uniq_id(vertex); }
std::int64_t Graph::rank(VertexId vertex) const { return vertices_->rank(vertex); }
std::string Graph::name(VertexId vertex) const { return vertices_->name(vertex); }

void Graph::append_name(VertexId vertex, std::string& out) const {
  vertices_->append_name(vertex, out);
}

const Properties& Graph::properties(VertexId vertex) const {
  const auto changed = changed_properties_.find(vertex);
  return changed == changed_properties_.end() ? vertices_->properties(vertex) : changed->second;
}

bool Graph::may_have_properties(std::optional<TypeId> wanted) const {
  const auto is_wanted = [&](TypeId each) { return each == wanted.value_or(each); };
  return std::ranges::any_of(vertices_->types_with_properties(), is_wanted) ||
         std::ranges::any_of(changed_properties_,
                             [&](const auto& changed) { return is_wanted(type(changed.first)); });
}

std::vector<VertexId> Graph::vertices_with_changed_properties() const {
  const auto vertices = std::views::keys(changed_properties_);
  return {vertices.begin(), vertices.end()};
}

void Graph::set_property(VertexId vertex, std::string key, std::optional<std::string> value) {
  Properties& own =
      changed_properties_.try_emplace(vertex, vertices_->properties(vertex)).first->second;
  if (value)
    own.insert_or_assign(std::move(key), std::move(*value));
  else
    own.erase(key);
}

void Graph::set_status(VertexId vertex, Status status) {
  if (status == this->status(vertex)) return;
  if (index_of(vertex) >= down_.size()) down_.resize(index_of(vertex) + 1);
  down_[index_of(vertex)] = status == Status::down;
}

std::vector<VertexId> Graph::down_vertices() const {
  std::vector<VertexId> down;
  for (std::size_t index = 0; index < down_.size(); ++index)
    if (down_[index]) down.push_back(VertexId(index));
  return down;
}

std::size_t Graph::subsystem_count() const { return subsystems_.size(); }

std::string_view Graph::subsystem_name(SubsystemId subsystem) const { return at(subsystem).name; }

std::optional<SubsystemId> Graph::find_subsystem(std::string_view name) const {
  for (std::size_t index = 0; index < subsystems_.size(); ++index)
    if (subsystems_[index]->name == name) return SubsystemId(index);
  return std::nullopt;
}

VertexId Graph::root(SubsystemId subsystem) const { return at(subsystem).root; }

ChildRange Graph::children(SubsystemId subsystem, VertexId vertex) const {
  return at(subsystem).edges.children(vertex);
}

std::vector<char> Graph::kinds_with_children(SubsystemId subsystem) const {
  std::vector<char> kinds(kind_count());
  for (const VertexId parent : at(subsystem).edges.parents())
    kinds[index_of(kind_id(parent))] = true;
  return kinds;
}

bool Graph::may_share_children(SubsystemId subsystem) const {
  return at(subsystem).may_share_children;
}

std::optional<std::string> Graph::path(SubsystemId subsystem, VertexId vertex) const {
  if (std::string path; append_path(subsystem, vertex, path)) return path;
  return std::nullopt;
}

bool Graph::append_path(SubsystemId subsystem, VertexId vertex, std::string& out) const {
  return at(subsystem).paths.append(*vertices_, vertex, out);
}

std::vector<VertexId> Graph::find_path(std::string_view path) const {
  std::vector<VertexId> found;
  for (const auto& subsystem : subsystems_)
    subsystem->paths.find(*vertices_, subsystem->edges, path, found);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void Graph::reach_from_roots(std::span<Reach> marks) const {
  // Most vertices are leaves, which need not wait their turn.
  std::vector<bool> has_children(id_limit());
  for (const auto& subsystem : subsystems_)
    for (const VertexId parent : subsystem->edges.parents()) has_children[index_of(parent)] = true;

  std::vector<VertexId> pending;
  const auto enter = [&](VertexId vertex) {
    if (marks[index_of(vertex)] != Reach::unreached) return;
    marks[index_of(vertex)] = Reach::reached;
    if (has_children[index_of(vertex)]) pending.push_back(vertex);
  };
  for (const auto& subsystem : subsystems_)
    if (subsystem->root != no_vertex) enter(subsystem->root);
  while (!pending.empty()) {
    const VertexId vertex = pending.back();
    pending.pop_back();
    for (const auto& subsystem : subsystems_)
      std::ranges::for_each(subsystem->edges.children(vertex), enter);
  }
}

ShrunkGraph without_subtrees(const Graph& graph, SubsystemId subsystem,
                             std::span<const VertexId> tops) {
  std::vector<Reach> marks(graph.id_limit(), Reach::unreached);
  for (std::vector<VertexId> pending(tops.begin(), tops.end()); !pending.empty();) {
    const VertexId vertex = pending.back();
    pending.pop_back();
    if (std::exchange(marks[index_of(vertex)], Reach::barred) == Reach::barred) continue;
    const auto children = graph.children(subsystem, vertex);
    pending.insert(pending.end(), children.begin(), children.end());
  }
  // What hung only from these in another subsystem, such as a node's power budget, goes with them.
  graph.reach_from_roots(marks);

  std::vector<VertexId> new_ids;
  new_ids.reserve(marks.size());
  std::uint32_t kept = 0;
  for (const Reach mark : marks)
    new_ids.push_back(mark == Reach::reached ? VertexId(kept++) : no_vertex);
  return {GraphBuilder(graph, new_ids).build(), std::move(new_ids)};
}

}  // namespace canopy
