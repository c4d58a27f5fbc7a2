#include "utils/sim/forecast.hpp"

#include "resource/text/hostlist.hpp"

namespace canopy::sim {

Seating seat_on(const Cluster& cluster, const JobKind& kind, const std::string& node_list) {
  const Hostlist hosts(node_list);
  JobLayout layout = kind.first_layout;
  if (hosts.size() > 0)
    for (JobPart& part : layout) part.jobspec.constraint = Constraint::hosts(hosts);
  if (!layout.empty())
    if (auto placement =
            cluster.find(cluster.request({std::move(layout)}), {Duration{1}}, When::now))
      return {std::move(placement->plan.claims)};

  Seating seating{.is_exact = false};
  const Graph& graph = cluster.graph();
  const HostSet listed(hosts);
  graph.for_each_vertex([&](VertexId vertex) {
    if (graph.type(vertex) == graph.node_type() && listed.contains(graph.name(vertex)))
      seating.claims.push_back({cluster.tree().position_of(vertex), Hold::whole});
  });
  return seating;
}

}  // namespace canopy::sim
