// A run that begins in the middle: with the jobs that run at the moment of a log, and those that
// wait.
#include "resource/text/hostlist.hpp"
#include "utils/sim/simulation.hpp"

namespace canopy::sim {
namespace {

struct Seating {
  std::vector<Claim> claims;
  bool is_exact = true;  // otherwise it is all of those listed nodes that the machine has
};

// A log names a job's nodes but not its cores, so the job is matched among those nodes.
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

}  // namespace

// Jobs on few nodes have the least choice, so they are seated first.
void Simulation::begin_forecast() {
  const Snapshot& snapshot = *log_.snapshot;
  gauges_.begin_at(now_ = snapshot.now);
  scheduler_.pass(now_);
  std::multimap<Amount, std::uint32_t> by_width;
  for (const auto& [job, nodes] : snapshot.node_lists)
    by_width.emplace(log_.demands[log_.jobs[job].demand].instances, job);
  for (const auto& [width, job] : by_width) {
    const LoggedJob& logged = log_.jobs[job];
    Seating seating = seat_on(cluster_, requests_[logged], snapshot.node_lists.at(job));
    if (!seating.is_exact) roughly_seated_.insert(job);
    const Time start = logged.submit + Duration{logged.recorded_wait};
    const Time end = std::clamp(start + logged.estimate, now_ + Duration{1}, horizon);
    scheduler_.handle(now_, event::Adopt{JobId{job},
                                         std::move(seating.claims),
                                         {},
                                         end,
                                         site_.owner_of(log_, logged),
                                         size_of(log_.demands[logged.demand])});
    note_started({JobId{job}}, start);
    set_end(job, end);
  }
  for (const MaintenanceWindow& window : site_.maintenance) scheduler_.handle(now_, window);
  step();
  WaitReasons reasons = wait_reasons();
  for (std::uint32_t job = 0; job < states_.size(); ++job)
    if (!snapshot.node_lists.contains(job))
      outcome_.forecast.push_back({job, states_[job] == State::waiting   ? reasons.of(job)
                                        : states_[job] == State::running ? "nothing"
                                                                         : "its begin time"});
}

}  // namespace canopy::sim
