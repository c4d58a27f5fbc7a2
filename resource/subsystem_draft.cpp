#include "resource/subsystem_draft.hpp"

#include <fmt/core.h>

#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy {

void SubsystemDraft::add_edges(EdgeRun run) {
  if (run.count == 0) return;
  if (run.count > limits::edges - edge_count)
    throw InputError(fmt::format("too many edges: the limit is {} in a subsystem", limits::edges));
  edge_count += run.count;

  if (!runs.empty() && runs.back().parent == run.parent && runs.back().end() == index_of(run.first))
    runs.back().count += run.count;
  else
    runs.push_back(run);

  first_parents.grow_to(index_of(run.first), no_vertex);
  for (auto child = index_of(run.first); child < std::min(run.end(), first_parents.size()); ++child)
    if (first_parents[child] == no_vertex)
      first_parents.set(child, run.parent);
    else
      may_share_children = true;
  first_parents.grow_to(run.end(), run.parent);
}

void SubsystemDraft::set_path(VertexId vertex, std::string_view path) {
  if (given_paths.size() <= index_of(vertex)) given_paths.resize(index_of(vertex) + 1);
  given_paths[index_of(vertex)] = {path_text.size(), path.size()};
  path_text += path;
}

std::string SubsystemDraft::path(const VertexTable& vertices, VertexId vertex) const {
  std::string tail;
  // The bound ends the climb in a cycle, which nothing has ruled out yet.
  for (std::size_t level = 0; vertex != no_vertex && level < limits::machine_depth; ++level) {
    if (const auto given = given_path(vertex); !given.empty()) return tail.insert(0, given);
    tail.insert(0, '/' + vertices.name(vertex));
    if (vertex == root) return tail;
    vertex = first_parent(vertex);
  }
  return {};
}

}  // namespace canopy
