// Waiting jobs, in one ordered lane for each account. The offsets of accounts can change without a
// job being touched, and the first of all is found among the firsts of the lanes.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "match/schedule/backfill/queue.hpp"

namespace canopy {

class JobsByAccount {
 public:
  bool empty() const { return firsts_.empty(); }

  void add(const Waiting& job) {
    const std::size_t i = lane_of(job);
    if (i == firsts_.size()) firsts_.push_back(job);
    if (i == lanes_.size()) lanes_.emplace_back();
    lanes_[i].insert(lanes_[i].end(), job);
    if (job < firsts_[i]) firsts_[i] = job;
  }

  void remove(const Waiting& job) {
    const std::size_t i = lane_of(job);
    std::set<Waiting>& lane = lanes_[i];
    lane.erase(firsts_[i].job == job.job ? lane.begin() : lane.find(job));
    if (!lane.empty()) {
      firsts_[i] = *lane.begin();
      return;
    }
    firsts_[i] = firsts_.back();
    firsts_.pop_back();
    if (i < firsts_.size()) lane.swap(lanes_[firsts_.size()]);
  }

  // There must be one.
  const Waiting& first(Precedence precedes) const {
    return *std::ranges::min_element(firsts_, precedes);
  }

  // Null if all are longer. The jobs of its own account up to `passed` are not read again. The
  // result lasts until that job is removed.
  const Waiting* first_within(Duration longest, Precedence precedes, const Waiting* passed) const {
    const Waiting* best = nullptr;
    for (std::size_t i = 0; i < firsts_.size(); ++i) {
      if (best && precedes(*best, firsts_[i])) continue;
      const std::set<Waiting>& lane = lanes_[i];
      const bool resumes = passed && passed->account == firsts_[i].account;
      const auto found =
          std::find_if(resumes ? lane.upper_bound(*passed) : lane.begin(), lane.end(),
                       [&](const Waiting& job) { return job.estimate <= longest; });
      if (found != lane.end() && (!best || precedes(*found, *best))) best = &*found;
    }
    return best;
  }

  Duration shortest() const {
    Duration least = Duration::max();
    for (std::size_t i = 0; i < firsts_.size(); ++i)
      for (const Waiting& job : lanes_[i]) least = std::min(least, job.estimate);
    return least;
  }

 private:
  std::size_t lane_of(const Waiting& job) const {
    return std::ranges::find(firsts_, job.account, &Waiting::account) - firsts_.begin();
  }

  std::vector<Waiting> firsts_;
  std::vector<std::set<Waiting>> lanes_;  // those past the firsts are empty
};

}  // namespace canopy
