#include "utils/sim/stranded_gpus.hpp"

#include "resource/free_amounts.hpp"

namespace canopy::sim {

StrandedGpus::StrandedGpus(const Cluster& cluster, const NodeNumbers& numbers,
                           const Requests& requests, const JobLog& log)
    : ledger_(cluster.ledger()), numbers_(numbers) {
  if (ledger_.graph().gpu_type() == no_type) return;
  std::vector<Amount> jobs_by_kind(requests.kinds().size());
  for (const LoggedJob& job : log.jobs) ++jobs_by_kind[requests.kind_of(job)];
  std::map<GpuShape, Amount> jobs_by_shape;
  for (std::size_t kind = 0; kind < jobs_by_kind.size(); ++kind)
    if (const RequestHandle& request = requests.kinds()[kind].request)
      if (const GpuShape shape = GpuShape::of(ledger_, footprint_of(request));
          shape.gpus > 0 && cluster.is_satisfiable(request))
        jobs_by_shape[shape] += jobs_by_kind[kind];
  for (const auto& [shape, jobs] : jobs_by_shape) shapes_.emplace_back(jobs, shape);

  constexpr std::size_t most_shapes = 32;
  std::ranges::sort(shapes_, std::greater{});
  if (shapes_.size() > most_shapes) shapes_.resize(most_shapes);
  for (const auto& [jobs, shape] : shapes_) jobs_ += jobs;
  by_node_.resize(numbers.nodes().size());
}

void StrandedGpus::note_changed(NodeRun nodes) {
  if (counts()) changed_.push_back(nodes);
}

double StrandedGpus::now() {
  for (const NodeRun run : changed_)
    for (std::uint32_t node = run.first_node; node < run.first_node + run.nodes; ++node) {
      sum_ -= by_node_[node];
      sum_ += by_node_[node] = stranded_in(numbers_.nodes()[node]);
    }
  changed_.clear();
  return sum_ == 0 ? 0 : double(sum_) / double(jobs_) / parts_per_unit;
}

// A node that is too small for a job even when it is idle has lost nothing to that job.
Amount StrandedGpus::stranded_in(TreePosition node) const {
  const GpuRoom room = GpuRoom::of(ledger_, node, ledger_.now());
  const Amount free = room.free_gpus();
  if (free == 0 || !is_open_at(ledger_, node, ledger_.now())) return 0;
  const GpuRoom idle = GpuRoom::of(ledger_, node, horizon);
  Amount stranded = 0;
  for (const auto& [jobs, shape] : shapes_) {
    const auto suits = [&, &shape = shape](const GpuRoom& each) {
      return each.fits_but_for_share(shape) && each.free_gpus() >= shape.gpus;
    };
    Amount useless = 0;
    if (!suits(room))
      useless = suits(idle) ? free : 0;
    else if (!room.is_pooled)
      for (const Amount hole : room.holes)
        useless += hole < std::min(shape.gpus, parts_per_unit) ? hole : 0;
    stranded += jobs * useless;
  }
  return stranded;
}

}  // namespace canopy::sim
