#include "resource/job_index.hpp"

#include <algorithm>
#include <limits>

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

}  // namespace

JobIndex::JobIndex(const Tree& tree, const std::unordered_map<JobId, Booking>& bookings) {
  std::vector<std::pair<TreePosition, JobId>> entries;
  for (const auto& [job, booking] : bookings)
    for_each_entry(tree, booking.plan.claims,
                   [&, id = job](TreePosition position) { entries.emplace_back(position, id); });
  std::ranges::sort(entries);
  entries_.insert(entries.begin(), entries.end());
}

void JobIndex::add(const Tree& tree, JobId job, std::span<const Claim> claims) {
  for_each_entry(tree, claims, [&](TreePosition position) { entries_.emplace(position, job); });
}

void JobIndex::remove(const Tree& tree, JobId job, std::span<const Claim> claims) {
  for_each_entry(tree, claims, [&](TreePosition position) { entries_.erase({position, job}); });
}

std::vector<JobId> JobIndex::jobs_around(const Tree& tree, TreePosition top) const {
  std::vector<JobId> jobs;
  const auto add_between = [&](TreePosition first, TreePosition end) {
    for (auto entry =
             entries_.lower_bound({first, JobId{std::numeric_limits<std::int64_t>::min()}});
         entry != entries_.end() && entry->first < end; ++entry)
      jobs.push_back(entry->second);
  };
  add_between(top, tree.end(top));
  for (TreePosition above = tree.parent(top); above != nowhere; above = tree.parent(above))
    add_between(above, TreePosition(index_of(above) + 1));
  std::ranges::sort(jobs);
  jobs.erase(std::unique(jobs.begin(), jobs.end()), jobs.end());
  return jobs;
}

}  // namespace canopy
