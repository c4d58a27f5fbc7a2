// Counts jobs by reason, and notes the ids of the first few.
#pragma once

#include <map>

#include "utils/sim/simulate.hpp"

namespace canopy::sim {

class JobTallies {
 public:
  // `tallies` is empty. It gets the reasons in the order in which they first come up.
  JobTallies(const JobLog& log, std::vector<JobTally>& tallies) : log_(log), tallies_(tallies) {}

  void count(std::size_t job, const std::string& reason) {
    const auto [position, is_new] = positions_.try_emplace(reason, tallies_.size());
    if (is_new) tallies_.push_back({{reason}});
    JobTally& tally = tallies_[position->second];
    if (++tally.count <= JobTally::most_ids)
      tally.ids.push_back(log_.names.empty() ? std::to_string(log_.jobs[job].id) : log_.names[job]);
  }

 private:
  const JobLog& log_;
  std::vector<JobTally>& tallies_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace canopy::sim
