#include "match/schedule/job_table.hpp"

#include <fmt/core.h>

#include "resource/error.hpp"

namespace canopy {

Job& JobTable::operator[](JobId id) {
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) throw InputError(fmt::format("there is no job {}", number_of(id)));
  return found->second;
}

void JobTable::require_new(JobId id) const {
  if (jobs_.contains(id)) throw InputError(fmt::format("job {} is still live", number_of(id)));
}

// A kind outlives its last job, as more like it will come. Those without jobs go when they are
// most.
RequestKind JobTable::kind_of(const Job& job) {
  const KindKey key{job.request.get(), job.composer ? job.composer->kind() : 0};
  if (const auto known = kinds_by_key_.find(key); known != kinds_by_key_.end())
    return known->second;
  constexpr std::size_t few_kinds = 256;
  if (kinds_by_key_.size() > few_kinds + 2 * jobs_.size())
    std::erase_if(kinds_by_key_, [&](const auto& known) {
      Kind& kind = kinds_[index_of(known.second)];
      if (kind.jobs > 0) return false;
      kind.request.reset();
      unused_kinds_.push_back(known.second);
      return true;
    });
  if (unused_kinds_.empty()) {
    unused_kinds_.push_back(RequestKind(kinds_.size()));
    kinds_.emplace_back();
  }
  const RequestKind kind = kinds_by_key_[key] = unused_kinds_.back();
  unused_kinds_.pop_back();
  kinds_[index_of(kind)].request = job.request;
  return kind;
}

Job& JobTable::add(Job&& job, const std::string& queue) {
  job.entry.kind = kind_of(job);
  ++kinds_[index_of(job.entry.kind)].jobs;
  if (!queue.empty())
    job.entry.line = lines_.try_emplace(queue, LineId(1 + lines_.size())).first->second;
  const JobId id = job.entry.job;
  return jobs_.emplace(id, std::move(job)).first->second;
}

void JobTable::remove(JobId id) { --kinds_[index_of(jobs_.extract(id).mapped().entry.kind)].jobs; }

}  // namespace canopy
