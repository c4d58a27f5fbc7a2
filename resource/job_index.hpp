// Which jobs lie where. A job has an entry for each node that it uses, and for each vertex above or
// beside the nodes that it holds.
#pragma once

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "resource/ledger.hpp"

namespace canopy {

class JobIndex {
 public:
  JobIndex(const Tree& tree, const std::unordered_map<JobId, Booking>& bookings);

  // The claims are all of the job's, or some of them with their ancestors.
  void add(const Tree& tree, JobId job, std::span<const Claim> claims);
  void remove(const Tree& tree, JobId job, std::span<const Claim> claims);

  // By rising id, the jobs that hold anything at, beneath or above the position, and any others on
  // its node.
  std::vector<JobId> jobs_around(const Tree& tree, TreePosition top) const;

 private:
  using Bucket = std::vector<std::pair<TreePosition, JobId>>;  // in no order
  static constexpr std::size_t positions_in_a_bucket = 512;

  Bucket& bucket_of(TreePosition position);

  std::vector<Bucket> buckets_;
};

}  // namespace canopy
