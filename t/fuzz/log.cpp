// A job log or a node list that is accepted keeps the promises of records.hpp.
#include <sys/mman.h>
#include <unistd.h>

#include <cassert>

#include "t/fuzz/fuzz.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {
namespace {

// The readers take a path.
std::string file_in_memory(const std::string& text) {
  static const int file = ::memfd_create("input", 0);
  const bool written =
      ::ftruncate(file, 0) == 0 && ::pwrite(file, text.data(), text.size(), 0) == std::ssize(text);
  assert(written);
  return "/proc/self/fd/" + std::to_string(file);
}

void check_jobs(const JobLog& log) {
  assert(!log.jobs.empty());
  assert(log.names.empty() || log.names.size() == log.jobs.size());
  assert(log.priority.empty() || log.priority.size() == log.jobs.size());
  for (const LoggedJob& job : log.jobs) {
    assert(job.submit >= epoch && job.submit <= horizon && job.duration >= Duration{1});
    const Demand& demand = log.demands.at(job.demand);
    assert(demand.instances > 0 && demand.cpus >= 0 && demand.gpus >= 0 && demand.memory >= 0);
  }
  for (const auto [job, after] : log.dependencies)
    assert(job < log.jobs.size() && after < log.jobs.size());
}

void check_file(const std::string& path, std::string_view target) {
  if (target == "nodes") {
    for (const NodeRecord& node : read_nodes(path).rows)
      assert(node.cpus > 0 && !node.name.empty());
  } else if (target == "capacity") {
    const NodeRecord nodes[] = {{"a", 800, 200}, {"b", 400}};
    for (const CapacityChange& change : read_capacity(path, nodes).rows)
      assert(change.cpus <= nodes[change.node].cpus && change.gpus <= nodes[change.node].gpus);
  } else {
    check_jobs(read_jobs(path));
  }
}

}  // namespace
}  // namespace canopy::sim

void canopy::fuzz::try_input(const std::string& text) {
  sim::check_file(sim::file_in_memory(text), CANOPY_FUZZ_TARGET);
}
