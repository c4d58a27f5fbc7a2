// From what the jobs of a log ask for to requests that the scheduler takes.
#pragma once

#include <vector>

#include "match/schedule/cluster.hpp"
#include "utils/sim/machine.hpp"

namespace canopy::sim {

// What all jobs that are placed alike share.
struct JobKind {
  RequestHandle request;  // null if the job has no layout
  JobLayout first_layout;
  std::string refusal;   // why it has none: "in the partition 'x', which the machine lacks"
  bool is_gang = false;  // several of its instances may share a node
};

class Requests {
 public:
  // Throws InputError for a jobspec that is invalid on this machine, or that holds nothing.
  Requests(const Machine& machine, const Cluster& cluster, const JobLog& log,
           const Options& options);

  std::span<const JobKind> kinds() const { return kinds_; }
  std::size_t kind_of(const LoggedJob& job) const { return kinds_of_demands_[job.demand]; }
  const JobKind& operator[](const LoggedJob& job) const { return kinds_[kind_of(job)]; }
  // Where the request departs from the log: "whose partition the machine does not know".
  std::span<const std::string> approximations(const LoggedJob& job) const {
    return approximations_[job.demand];
  }

 private:
  void add_kind(const Cluster& cluster, std::vector<JobLayout> layouts, std::string refusal,
                bool is_gang);

  std::vector<std::vector<std::string>> approximations_;  // by demand
  std::vector<std::size_t> kinds_of_demands_;
  std::vector<JobKind> kinds_;
};

// Whether the log has jobs whose instances may share a node, so that slots must be listed.
bool has_gangs(const JobLog& log);

}  // namespace canopy::sim
