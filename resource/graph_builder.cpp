#include "resource/graph_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "resource/limits.hpp"
#include "resource/subsystem.hpp"
#include "resource/text/quote.hpp"

namespace canopy {
namespace {

[[noreturn]] void refuse_count(std::string_view things, std::size_t limit) {
  throw InputError(fmt::format("too many {}: the limit is {}", things, limit));
}

// The draft from which this subsystem could have been made, with its vertices renumbered.
template <class Renumber>
SubsystemDraft draft_of(const Subsystem& old, const VertexTable& vertices, Renumber renumber) {
  SubsystemDraft draft{.name = old.name, .root = renumber(old.root)};
  for (const VertexId parent : old.edges.parents()) {
    if (renumber(parent) == no_vertex) continue;
    for (const VertexId child : old.edges.children(parent))
      if (renumber(child) != no_vertex) draft.add_edges({renumber(parent), renumber(child), 1});
  }

  for (const auto& [vertex, path] : old.paths.anchors())
    if (renumber(vertex) != no_vertex) draft.set_path(renumber(vertex), path);
  for (std::size_t index = 0; index < vertices.size(); ++index) {
    const VertexId vertex = renumber(VertexId(index)), parent = old.paths.parent(VertexId(index));
    if (vertex == no_vertex || parent == no_vertex) continue;
    if (renumber(parent) != no_vertex)
      draft.first_parents.set(index_of(vertex), renumber(parent));
    else if (std::string path; old.paths.append(vertices, VertexId(index), path))
      draft.set_path(vertex, path);
  }
  return draft;
}

// If it has no cycle either, the root reaches every vertex.
bool is_one_tree(const SubsystemDraft& draft, std::size_t vertex_count) {
  return !draft.may_share_children && draft.edge_count + 1 == vertex_count &&
         draft.root != no_vertex && draft.first_parent(draft.root) == no_vertex;
}

void refuse_orphans(const Graph& graph) {
  std::vector<Reach> marks(graph.vertex_count(), Reach::unreached);
  graph.reach_from_roots(marks);
  const auto orphan = std::ranges::find(marks, Reach::unreached);
  if (orphan == marks.end()) return;
  const auto vertex = VertexId(orphan - marks.begin());
  const std::string name = graph.path(SubsystemId{}, vertex).value_or(graph.name(vertex));
  throw ShapeError(
      fmt::format("no root reaches {}: it lacks an edge from a parent that is in the machine",
                  quote(name)),
      vertex);
}

}  // namespace

GraphBuilder::GraphBuilder(const Graph& base)
    : graph_(base), vertices_(*base.vertices_), keeps_subsystem_order_(true) {
  assert(base.vertex_count() == base.id_limit());
  for (const auto& old : base.subsystems_)
    drafts_.push_back(draft_of(*old, vertices_, [](VertexId vertex) { return vertex; }));
}

GraphBuilder::GraphBuilder(const Graph& base, std::span<const VertexId> new_ids)
    : keeps_subsystem_order_(true) {
  graph_.shows_units_ = base.shows_units_;
  for (const std::string& name : base.vertices_->type_names()) vertices_.intern_type(name);
  for (const Kind& old : base.vertices_->kinds()) vertices_.intern_kind(old);
  vertices_.reserve(new_ids.size());
  base.for_each_vertex([&](VertexId old) {
    if (new_ids[index_of(old)] != no_vertex)
      set_status(vertices_.add_copy(base.kind_id(old), base, old), base.status(old));
  });

  const auto renumber = [&](VertexId old) {
    return old == no_vertex ? old : new_ids[index_of(old)];
  };
  for (const auto& old : base.subsystems_)
    drafts_.push_back(draft_of(*old, *base.vertices_, renumber));
}

void GraphBuilder::reserve(std::size_t vertex_count) {
  if (vertex_count > limits::vertices) refuse_count("vertices", limits::vertices);
  vertices_.reserve(vertex_count);
  if (drafts_.empty()) return;
  drafts_.front().first_parents.reserve(vertex_count);
  drafts_.front().runs.reserve(vertex_count / 4);
}

TypeId GraphBuilder::type(std::string_view name) {
  if (const auto known = vertices_.find_type(name)) return *known;
  if (name.empty()) throw InputError("type must not be empty");
  if (vertices_.type_names().size() == limits::resource_types)
    refuse_count("resource types", limits::resource_types);
  return vertices_.intern_type(name);
}

KindId GraphBuilder::kind(const Kind& kind) {
  if (kind.size < 0) throw InputError(fmt::format("size must not be negative, got {}", kind.size));
  if (constexpr Amount most = std::numeric_limits<Amount>::max() / parts_per_unit;
      kind.divisible && kind.size > most)
    throw InputError(
        fmt::format("the size of a divisible pool must be at most {}, got {}", most, kind.size));
  return vertices_.intern_kind(kind);
}

std::optional<SubsystemId> GraphBuilder::find_subsystem(std::string_view name) const {
  const auto known = std::ranges::find(drafts_, name, &SubsystemDraft::name);
  if (known == drafts_.end()) return std::nullopt;
  return SubsystemId(known - drafts_.begin());
}

SubsystemId GraphBuilder::subsystem(std::string_view name) {
  if (const auto known = find_subsystem(name)) return *known;
  if (name.empty()) throw InputError("subsystem must not be empty");
  if (drafts_.size() == limits::subsystems) refuse_count("subsystems", limits::subsystems);
  drafts_.push_back({.name = std::string(name)});
  return SubsystemId(drafts_.size() - 1);
}

void GraphBuilder::refuse_vertex(std::int64_t id, std::int64_t rank) {
  if (id < -1) throw InputError(fmt::format("id must be at least -1, got {}", id));
  if (rank < -1) throw InputError(fmt::format("rank must be at least -1, got {}", rank));
  refuse_count("vertices", limits::vertices);
}

void GraphBuilder::set_root(SubsystemId subsystem, VertexId vertex) {
  VertexId& root = draft(subsystem).root;
  if (root != no_vertex && root != vertex)
    throw ShapeError(fmt::format("{} is a second root of the subsystem {}, after {}",
                                 quote(vertices_.name(vertex)), quote(draft(subsystem).name),
                                 quote(vertices_.name(root))),
                     vertex);
  root = vertex;
}

void GraphBuilder::put_containment_first() {
  const auto found = std::ranges::find(drafts_, containment, &SubsystemDraft::name);
  if (found != drafts_.end()) std::rotate(drafts_.begin(), found, found + 1);
}

Graph GraphBuilder::build() && {
  if (vertices_.size() == 0) throw InputError("the machine is empty");
  if (drafts_.empty()) subsystem(containment);
  if (!keeps_subsystem_order_) put_containment_first();
  const bool may_have_orphans = !is_one_tree(drafts_.front(), vertices_.size());
  graph_.vertices_ = std::make_shared<VertexTable>(std::move(vertices_));
  graph_.refresh_views();
  graph_.subsystems_.clear();
  for (SubsystemDraft& each : drafts_)
    graph_.subsystems_.push_back(std::make_shared<Subsystem>(std::move(each), *graph_.vertices_));
  if (may_have_orphans) refuse_orphans(graph_);
  return std::move(graph_);
}

}  // namespace canopy
