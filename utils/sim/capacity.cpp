#include "utils/sim/capacity.hpp"

#include <utility>

namespace canopy::sim {
namespace {

JobId id_for(std::uint32_t node) { return JobId{-1 - std::int64_t{node}}; }

}  // namespace

Capacity::Capacity(const Machine& machine, Scheduler& scheduler, const NodeNumbers& numbers)
    : machine_(machine),
      scheduler_(scheduler),
      numbers_(numbers),
      types_{machine.graph.core_type(), machine.graph.gpu_type()},
      lost_(machine.records.size()) {
  rewind();
}

// A node of half a CPU has a whole one in the graph, so it has lost something from the start.
void Capacity::rewind() {
  changes_ = machine_.changes;
  for (std::uint32_t node = 0; node < lost_.size(); ++node)
    set(node, machine_.records[node].cpus, machine_.records[node].gpus, epoch);
}

void Capacity::change_until(Time time, Time now) {
  for (; !changes_.empty() && changes_.front().time <= time; changes_ = changes_.subspan(1))
    set(changes_.front().node, changes_.front().cpus, changes_.front().gpus, now);
}

void Capacity::set(std::uint32_t node, Amount cpus, Amount gpus, Time now) {
  const Cluster& cluster = scheduler_.cluster();
  const TreePosition position = numbers_.nodes()[node];
  const SubtreeClass& subtree = cluster.tree().class_of(position);
  constexpr Amount parts_per_hundredth = parts_per_unit / hundredths_in_one;
  const Amounts lost{subtree.total(types_[0]) - cpus * parts_per_hundredth,
                     subtree.total(types_[1]) - gpus * parts_per_hundredth};
  const Amounts before = std::exchange(lost_[node], lost);
  if (lost == before) return;
  if (before != Amounts{}) scheduler_.handle(now, event::Ended{id_for(node)});
  event::Adopt loss{id_for(node)};
  for (std::size_t i = 0; i < types_.size(); ++i) {
    lost_in_all_[i] += lost[i] - before[i];
    if (lost[i] > 0) loss.portions.push_back({position, types_[i], lost[i]});
  }
  if (lost != Amounts{}) scheduler_.handle(now, std::move(loss));
}

Amount Capacity::withheld(TypeId type) const {
  const std::size_t i = std::ranges::find(types_, type) - types_.begin();
  if (i == types_.size() || lost_in_all_[i] == 0) return 0;
  const Cluster& cluster = scheduler_.cluster();
  Amount booked = lost_in_all_[i];
  for (const TreePosition position : cluster.overfull_nodes()) {
    const std::uint32_t node = numbers_.number_of(position);
    if (const Booking* loss = cluster.ledger().find(id_for(node)))
      booked += amount_held(cluster.tree(), loss->plan, type) - lost_[node][i];
  }
  return booked;
}

}  // namespace canopy::sim
