// Graph::graft and Graph::cut, which change a graph in place.
#include <atomic>

#include "resource/subsystem.hpp"

namespace canopy {
namespace {

// A part that a copy of the graph shares is copied before it is changed.
template <class Part>
Part& unshared(std::shared_ptr<Part>& part) {
  if (part.use_count() > 1) part = std::make_shared<Part>(*part);
  // The thread that has just let go of it must be done with reading.
  std::atomic_thread_fence(std::memory_order_acquire);
  return *part;
}

}  // namespace

std::vector<VertexId> Graph::graft(const Graft& graft) {
  const Graph& source = graft.graph;
  VertexTable& vertices = unshared(vertices_);
  for (const std::string& name : source.type_names_) vertices.intern_type(name);
  std::vector<KindId> kinds;
  for (const Kind& kind : source.kinds_) kinds.push_back(vertices.intern_kind(kind));
  std::vector<VertexId> ids = graft.stands_for;
  source.for_each_vertex([&](VertexId vertex) {
    if (!graft.is_new(vertex)) return;
    ids[index_of(vertex)] =
        vertices.add_copy(kinds[index_of(source.kind_id(vertex))], source, vertex);
    set_status(ids[index_of(vertex)], source.status(vertex));
  });
  refresh_views();
  for (std::uint32_t index = 0; index < source.subsystem_count(); ++index)
    graft_subsystem(graft, SubsystemId{index}, ids);
  return ids;
}

void Graph::graft_subsystem(const Graft& graft, SubsystemId subsystem,
                            std::span<const VertexId> ids) {
  const Subsystem& source = graft.graph.at(subsystem);
  if (index_of(subsystem) == subsystems_.size())
    subsystems_.push_back(std::make_shared<Subsystem>(SubsystemDraft{source.name}, *vertices_));
  Subsystem& own = unshared(subsystems_[index_of(subsystem)]);
  if (source.root != no_vertex) own.root = ids[index_of(source.root)];
  own.may_share_children |= !graft.is_plain;
  own.paths.grow(id_limit());
  graft.graph.for_each_vertex([&](VertexId vertex) {
    const VertexId id = ids[index_of(vertex)], parent = source.paths.parent(vertex);
    for (const VertexId child : source.edges.children(vertex))
      if (graft.is_new(vertex) || graft.is_new(child)) own.edges.add(id, ids[index_of(child)]);
    // An old vertex gains a path only where a new one brings it into a subsystem.
    if (parent != no_vertex &&
        (graft.is_new(vertex) || (graft.is_new(parent) && !own.paths.has(id))))
      own.paths.set_parent(*vertices_, id, ids[index_of(parent)]);
    else if (graft.is_new(vertex) && source.paths.has(vertex))
      own.paths.set_anchor(id, source.paths.anchors().at(vertex));
  });
}

void Graph::cut(VertexId parent, VertexId child) {
  Subsystem& own = unshared(subsystems_.front());
  own.edges.remove(parent, child);
  gone_.resize(id_limit());
  const auto drop = [&](const auto& self, VertexId vertex) -> void {
    for (const VertexId below : own.edges.children(vertex)) self(self, below);
    own.edges.remove_all_from(vertex);
    own.paths.remove(vertex);
    set_status(vertex, Status::up);
    changed_properties_.erase(vertex);
    gone_[index_of(vertex)] = true;
    ++gone_count_;
  };
  drop(drop, child);
}

}  // namespace canopy
