// When the jobs of a log become ready: once they have arrived, are no longer held, and the jobs
// before them have ended.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>

#include "match/jobspec.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

// The submit times with the gaps between them divided by `load`, and cut at the horizon.
inline std::vector<Time> arrivals_under(const JobLog& log, double load) {
  const Time first = std::ranges::min(log.jobs, {}, &LoggedJob::submit).submit;
  std::vector<Time> arrivals(log.jobs.size());
  std::ranges::transform(log.jobs, arrivals.begin(), [&](const LoggedJob& job) {
    const double offset = double((job.submit - first).count()) / load;
    return first + Duration{Amount(std::min(offset, double((horizon - first).count())))};
  });
  return arrivals;
}

class Arrivals {
 public:
  Arrivals(const JobLog& log, std::span<const Time> times)
      : due_(log.jobs.size()), followers_(log.dependencies) {
    for (std::uint32_t job = 0; job < due_.size(); ++job) {
      const auto& jobspec = log.demands[log.jobs[job].demand].jobspec;
      const Duration hold = log.holds.empty() ? Duration{0} : log.holds[job];
      due_[job] = {std::max({times[job] + hold, jobspec ? jobspec->begin : epoch,
                             log.snapshot ? log.snapshot->now : epoch}),
                   job};
    }
    if (log.snapshot)
      std::erase_if(due_, [&](const auto& due) {
        return due.first >= horizon || log.snapshot->node_lists.contains(due.second);
      });
    if (!std::ranges::is_sorted(due_)) std::ranges::sort(due_);
    std::ranges::sort(followers_, {}, &Dependency::after);
    if (!followers_.empty()) awaited_.assign(due_.size(), 1);
    for (const Dependency& dependency : followers_) ++awaited_[dependency.job];
  }

  std::optional<Time> next() const {
    return next_ < due_.size() ? std::optional(due_[next_].first) : std::nullopt;
  }

  void note_ended(std::uint32_t job) {
    if (followers_.empty()) return;
    for (const Dependency& each : std::ranges::equal_range(followers_, job, {}, &Dependency::after))
      count_down(each.job);
  }

  // The jobs that have become ready since the last call. The list lasts until the next one.
  std::span<const std::uint32_t> take_ready(Time now) {
    for (; next_ < due_.size() && due_[next_].first <= now; ++next_) count_down(due_[next_].second);
    taken_.clear();
    std::swap(taken_, ready_);
    return taken_;
  }

 private:
  void count_down(std::uint32_t job) {
    if (awaited_.empty() || --awaited_[job] == 0) ready_.push_back(job);
  }

  std::vector<std::pair<Time, std::uint32_t>> due_;
  std::size_t next_ = 0;
  std::vector<Dependency> followers_;   // by `after`
  std::vector<std::uint32_t> awaited_;  // by job: its arrival and the ends that are still to come
  std::vector<std::uint32_t> ready_, taken_;
};

}  // namespace canopy::sim
