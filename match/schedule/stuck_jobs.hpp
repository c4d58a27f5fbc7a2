// The jobs that fit at no time in sight. They stand outside the queue, and hold nobody up.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "match/schedule/backfill/queue.hpp"

namespace canopy {

class StuckJobs {
 public:
  // Whether one of its kind is stuck with an estimate at most as long, which spares it the search.
  bool has_one_like(const Waiting& job) const {
    const auto kind = shortest_.find(job.kind);
    return kind != shortest_.end() && kind->second <= job.estimate;
  }
  void add(const Waiting& job) {
    if (!has_one_like(job)) shortest_[job.kind] = job.estimate;
    jobs_.insert(job.job);
  }
  // The number of its kind may go to another once the job is gone.
  void remove(const Waiting& job) {
    jobs_.erase(job.job);
    shortest_.erase(job.kind);
  }

  // They may fit now, and are to be tried again.
  void loosen() { are_loose_ = !jobs_.empty(); }
  bool are_loose() const { return are_loose_; }
  std::set<JobId> take_all() { return std::exchange(*this, {}).jobs_; }

 private:
  std::set<JobId> jobs_;
  std::map<RequestKind, Duration> shortest_;
  bool are_loose_ = false;
};

}  // namespace canopy
