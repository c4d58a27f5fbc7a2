#include "resource/graft_builder.hpp"

#include "resource/subsystem.hpp"

namespace canopy {
namespace {

// Each new vertex has a parent, since a root reaches it.
bool is_plain(const Graft& graft) {
  std::size_t new_vertices = 0, edges_to_them = 0;
  bool leads_back = false;
  graft.graph.for_each_vertex([&](VertexId parent) {
    new_vertices += graft.is_new(parent) ? 1 : 0;
    for (const VertexId child : graft.graph.children(SubsystemId{0}, parent)) {
      edges_to_them += graft.is_new(child) ? 1 : 0;
      leads_back |= graft.is_new(parent) && !graft.is_new(child);
    }
  });
  return graft.graph.subsystem_count() == 1 && edges_to_them == new_vertices && !leads_back;
}

}  // namespace

GraftBuilder::GraftBuilder(const Graph& base) : base_(base) {
  keep_subsystem_order();
  for (const std::string& name : base.vertices().type_names()) type(name);
  for (const auto& old : base.subsystems_) subsystem(old->name);
  for (std::uint32_t index = 0; index < base.subsystem_count(); ++index)
    if (!rooted_ && base.root(SubsystemId{index}) != no_vertex) rooted_ = SubsystemId{index};
  for (const auto& old : base.subsystems_)
    if (old->root != no_vertex) stand_in(old->root);
}

VertexId GraftBuilder::stand_in(VertexId old) {
  if (const auto known = stand_ins_.find(old); known != stand_ins_.end()) return known->second;
  const VertexId vertex = add_vertex(kind(base_.kind(old)), base_.id(old), base_.rank(old));
  set_name(vertex, base_.name(old));
  stand_ins_.emplace(old, vertex);
  stands_for_.resize(index_of(vertex), no_vertex);
  stands_for_.push_back(old);

  bool is_reached = false;
  for (std::uint32_t index = 0; index < base_.subsystem_count(); ++index) {
    const SubsystemId subsystem{index};
    const auto path = base_.path(subsystem, old);
    if (!path) continue;
    set_path(subsystem, vertex, *path);
    const VertexId parent = base_.at(subsystem).paths.parent(old);
    if (parent != no_vertex) add_edge(subsystem, stand_in(parent), vertex);
    if (old == base_.root(subsystem)) set_root(subsystem, vertex);
    is_reached |= parent != no_vertex || old == base_.root(subsystem);
  }
  // Its path does not say where it hangs. Edges between stand-ins never reach the machine.
  if (!is_reached) add_edge(*rooted_, stand_in(base_.root(*rooted_)), vertex);
  return vertex;
}

Graft GraftBuilder::build() && {
  stands_for_.resize(vertices().size(), no_vertex);
  Graft graft{std::move(*this).GraphBuilder::build(), std::move(stands_for_)};
  graft.is_plain = is_plain(graft);
  return graft;
}

}  // namespace canopy
