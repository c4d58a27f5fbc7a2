// Jobspecs in a short form: some("node", 2, {slot(1, {some("core", 4)})}).
#pragma once

#include "match/jobspec.hpp"

namespace canopy {

using Entries = std::vector<JobspecEntry>;

inline JobspecEntry some(std::string type, Count count, Entries with = {}) {
  return {.type = std::move(type), .count = std::move(count), .with = std::move(with)};
}

inline JobspecEntry some(std::string type, Amount count = 1, Entries with = {}) {
  return some(std::move(type), Count(count), std::move(with));
}

template <class Number>
JobspecEntry slot(Number count, Entries with) {
  return some("slot", std::move(count), std::move(with));
}

inline JobspecEntry exclusive(JobspecEntry entry) {
  entry.exclusive = true;
  return entry;
}

inline Count between(Amount least, Amount most) { return Count(Count::Range{least, most}); }

inline Jobspec job(Entries resources, Duration duration = Duration{100},
                   Constraint constraint = {}) {
  return {"job.yaml", std::move(resources), duration, std::nullopt, std::move(constraint)};
}

}  // namespace canopy
