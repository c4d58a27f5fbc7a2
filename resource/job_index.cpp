#include "resource/job_index.hpp"

#include <algorithm>

namespace canopy {
namespace {

// Backwards, a vertex comes before those beneath it, so the inside of a node can be skipped.
template <class Visit>
void for_each_entry(const Tree& tree, std::span<const Claim> claims, Visit visit) {
  for (auto end = claims.end(); end != claims.begin();) {
    const Claim& claim = *--end;
    const bool has_nodes = tree.class_of(claim.place).has_nodes;
    if (!has_nodes || claim.hold != Hold::shared) visit(claim.place);
    if (!has_nodes)
      end = std::ranges::lower_bound(claims.begin(), end, claim.place, {}, &Claim::place);
  }
}

// If it stood alone, g++ would take it for a function without effect and drop the call.
[[gnu::always_inline]] inline void prefetch(std::span<const Claim> claims) {
  constexpr std::size_t claims_in_a_line = 4, most_fetched = 128;
  for (std::size_t i = 0; i < std::min(claims.size(), most_fetched); i += claims_in_a_line)
    __builtin_prefetch(&claims[i]);
}

}  // namespace

// Most of the time would go into waiting for old jobs to come from memory. The map's own order
// is a chain, of which only one link can be on its way at a time, so this goes by buckets.
JobIndex::JobIndex(const Tree& tree, const std::unordered_map<JobId, Booking>& bookings) {
  std::vector<std::pair<JobId, std::span<const Claim>>> jobs;
  jobs.reserve(bookings.size());
  for (std::size_t i = 0; i < bookings.bucket_count(); ++i)
    for (auto job = bookings.begin(i); job != bookings.end(i); ++job)
      jobs.emplace_back(job->first, job->second.plan.claims);
  constexpr std::size_t lead = 4;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (i + lead < jobs.size()) prefetch(jobs[i + lead].second);
    add(tree, jobs[i].first, jobs[i].second);
  }
}

JobIndex::Bucket& JobIndex::bucket_of(TreePosition position) {
  const std::size_t index = index_of(position) / positions_in_a_bucket;
  if (index >= buckets_.size()) buckets_.resize(index + 1);
  if (buckets_[index].capacity() == 0) buckets_[index].reserve(8);
  return buckets_[index];
}

void JobIndex::add(const Tree& tree, JobId job, std::span<const Claim> claims) {
  for_each_entry(tree, claims,
                 [&](TreePosition position) { bucket_of(position).emplace_back(position, job); });
}

void JobIndex::remove(const Tree& tree, JobId job, std::span<const Claim> claims) {
  for_each_entry(tree, claims, [&](TreePosition position) {
    std::erase(bucket_of(position), std::pair(position, job));
  });
}

std::vector<JobId> JobIndex::jobs_around(const Tree& tree, TreePosition top) const {
  std::vector<JobId> jobs;
  const auto add_between = [&](TreePosition first, TreePosition end) {
    for (std::size_t index = index_of(first) / positions_in_a_bucket;
         index < buckets_.size() && index * positions_in_a_bucket < index_of(end); ++index)
      for (const auto& [position, job] : buckets_[index])
        if (first <= position && position < end) jobs.push_back(job);
  };
  add_between(top, tree.end(top));
  for (TreePosition above = tree.parent(top); above != nowhere; above = tree.parent(above))
    add_between(above, TreePosition(index_of(above) + 1));
  std::ranges::sort(jobs);
  jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
  return jobs;
}

}  // namespace canopy
