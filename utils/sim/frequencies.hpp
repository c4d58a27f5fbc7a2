// A model of nodes whose frequency follows their jobs: how long the jobs then take, and how much
// energy the nodes draw.
#pragma once

#include <functional>

#include "utils/sim/machine.hpp"
#include "utils/sim/node_numbers.hpp"

namespace canopy::sim {

class Frequencies {
 public:
  // Is told a job's end whenever that may have moved.
  using EndsAt = std::function<void(JobId job, Time end)>;

  // Throws InputError if a node lacks one of the figures.
  Frequencies(const Machine& machine, const Cluster& cluster, const NodeNumbers& numbers,
              Time origin, EndsAt ends_at);

  // In MHz. Durations are seconds at this speed.
  Amount full_speed() const { return full_speed_; }
  // Starts a booked job. Returns the frequency that it asks of the node.
  Amount start(Time now, JobId job, std::uint32_t node, Duration duration, Amount target);
  void stop(Time now, JobId job, std::uint32_t node);
  double joules_until(Time end);

 private:
  struct Run {
    JobId job;
    Amount cycles_left, request;
    double cores;
  };
  struct Node {
    Amount mhz, max_mhz;
    double cores, idle_watts, max_watts;
    Time since;
    std::vector<Run> runs;
  };

  void catch_up(Node& node, Time now);
  void retune(Node& node);

  const Cluster& cluster_;
  const NodeNumbers& numbers_;
  EndsAt ends_at_;
  TypeId core_;
  std::vector<Node> nodes_;
  Amount full_speed_ = 0;
  double joules_ = 0;
};

}  // namespace canopy::sim
