// A set of keys, kept as runs of consecutive ones, for a policy that ranks by runs.
#pragma once

#include <span>
#include <vector>

#include "match/rules/candidate.hpp"

namespace canopy {

class KeyRuns {
 public:
  KeyRuns() = default;
  explicit KeyRuns(std::span<const Candidate> candidates);

  // Adds the other's keys, each moved by `shift`. It is quickest if they all come after these.
  void add(const KeyRuns& other, Key shift = 0);
  // The first key of the run that has this key or else follows it; worst_key if there is none.
  Key start_of(Key key) const {
    const auto run = std::ranges::lower_bound(runs_, key, {}, &Run::last);
    return run == runs_.end() ? worst_key : run->first;
  }
  std::size_t heap_bytes() const { return runs_.capacity() * sizeof(Run); }

 private:
  struct Run {
    Key first, last;
  };

  void join_from(std::size_t first);

  std::vector<Run> runs_;  // rising, with a gap between any two
};

}  // namespace canopy
