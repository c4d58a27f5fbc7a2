// Which job an overfull node evicts (--victim-order), in one table. The smallest key goes first.
#pragma once

#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

struct VictimOrder {
  std::string_view name, summary;
  double (*key)(const Demand& demand, Duration duration);  // null if nothing is evicted
};

inline constexpr VictimOrder victim_orders[] = {
    {"none", "jobs run to their end", nullptr},
    {"shortest", "the shortest run time",
     [](const Demand& /*demand*/, Duration duration) { return double(duration.count()); }},
    {"smallest", "the least CPUs and GPUs times run time",
     [](const Demand& demand, Duration duration) {
       return double(demand.cpus + demand.gpus) * double(duration.count());
     }},
    {"most-gpus", "the most GPUs for each instance",
     [](const Demand& demand, Duration /*duration*/) { return -double(demand.gpus); }},
};

}  // namespace canopy::sim
