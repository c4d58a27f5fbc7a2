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

Job& JobTable::add(Job job, const std::string& queue) {
  const auto [known, is_new] = kinds_by_key_.try_emplace({job.request.get(), job.entry.account});
  if (is_new) {
    if (unused_kinds_.empty()) {
      unused_kinds_.push_back(RequestKind(kinds_.size()));
      kinds_.emplace_back();
    }
    known->second = unused_kinds_.back();
    unused_kinds_.pop_back();
    kinds_[index_of(known->second)].request = job.request;
  }
  job.entry.kind = known->second;
  ++kinds_[index_of(job.entry.kind)].jobs;
  job.entry.line = lines_.try_emplace(queue, LineId(lines_.size())).first->second;
  const JobId id = job.entry.job;
  return jobs_.emplace(id, std::move(job)).first->second;
}

void JobTable::remove(JobId id) {
  const auto removed = jobs_.extract(id);
  const Waiting& entry = removed.mapped().entry;
  Kind& kind = kinds_[index_of(entry.kind)];
  if (--kind.jobs > 0) return;
  kinds_by_key_.erase({kind.request.get(), entry.account});
  kind.request.reset();
  unused_kinds_.push_back(entry.kind);
}

}  // namespace canopy
