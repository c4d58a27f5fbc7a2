// Why jobs wait at one moment: a limit, maintenance, a shortage, or the jobs before them.
#pragma once

#include <map>

#include "match/schedule/scheduler.hpp"
#include "utils/sim/requests.hpp"

namespace canopy::sim {

// It holds until the scheduler changes.
class WaitReasons {
 public:
  WaitReasons(Scheduler& scheduler, const Requests& requests, const JobLog& log)
      : scheduler_(scheduler), requests_(requests), log_(log) {}

  std::string of(std::uint32_t job);

 private:
  Scheduler& scheduler_;
  const Requests& requests_;
  const JobLog& log_;
  std::map<std::pair<std::size_t, Duration>, std::string> known_;  // by kind and estimate
};

}  // namespace canopy::sim
