#include "match/rules/key_runs.hpp"

namespace canopy {

KeyRuns::KeyRuns(std::span<const Candidate> candidates) {
  runs_.reserve(candidates.size());
  for (const Candidate& candidate : candidates) runs_.push_back({candidate.key, candidate.key});
  std::ranges::sort(runs_, {}, &Run::first);
  join_from(0);
  runs_.shrink_to_fit();
}

void KeyRuns::add(const KeyRuns& other, Key shift) {
  if (other.runs_.empty()) return;
  const std::ptrdiff_t known = std::ssize(runs_);
  const std::ptrdiff_t untouched =
      std::ranges::lower_bound(runs_, other.runs_.front().first + shift - 1, {}, &Run::last) -
      runs_.begin();
  for (const Run run : other.runs_) runs_.push_back({run.first + shift, run.last + shift});
  std::ranges::inplace_merge(runs_.begin() + untouched, runs_.begin() + known, runs_.end(), {},
                             &Run::first);
  join_from(untouched);
}

// Joins the runs that meet or overlap. They are in the order of their first keys.
void KeyRuns::join_from(std::size_t first) {
  std::size_t kept = first;
  for (std::size_t i = first; i < runs_.size(); ++i) {
    if (kept > first && runs_[i].first <= runs_[kept - 1].last + 1)
      runs_[kept - 1].last = std::max(runs_[kept - 1].last, runs_[i].last);
    else
      runs_[kept++] = runs_[i];
  }
  runs_.resize(kept);
}

}  // namespace canopy
