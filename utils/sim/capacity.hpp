// Capacity that changes over time. To the scheduler, what a node has lost is a job of someone
// else's that never ends. So the matcher, its policies and the totals need no other notion of it.
#pragma once

#include <array>

#include "match/schedule/scheduler.hpp"
#include "utils/sim/machine.hpp"
#include "utils/sim/node_numbers.hpp"

namespace canopy::sim {

class Capacity {
 public:
  Capacity(const Machine& machine, Scheduler& scheduler, const NodeNumbers& numbers);

  // The horizon if there is none.
  Time next_change() const { return changes_.empty() ? horizon : changes_.front().time; }
  // Makes, at `now`, the changes that are due by `time`.
  void change_until(Time time, Time now);
  // Goes back to the state before the first change.
  void rewind();

  // What is booked for the losses, in the tree's scale. An overfull node still owes some.
  Amount withheld(TypeId type) const;

 private:
  // CPUs and GPUs, in thousandths.
  using Amounts = std::array<Amount, 2>;

  void set(std::uint32_t node, Amount cpus, Amount gpus, Time now);

  const Machine& machine_;
  Scheduler& scheduler_;
  const NodeNumbers& numbers_;
  std::array<TypeId, 2> types_;
  std::span<const CapacityChange> changes_;  // those still to come
  std::vector<Amounts> lost_;                // by node
  Amounts lost_in_all_{};
};

}  // namespace canopy::sim
