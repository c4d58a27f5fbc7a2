// What the readers of all job formats do alike: share demands, count what is left out or changed,
// and put the jobs in order.
#pragma once

#include <unordered_map>

#include "utils/sim/logs/lines.hpp"
#include "utils/sim/logs/records.hpp"

namespace canopy::sim {

class LogBuilder {
 public:
  explicit LogBuilder(const LineReader& lines) : lines_(lines) { log_.file = lines.file(); }

  // For the parts that only some formats have.
  JobLog& log() { return log_; }

  // The place in JobLog::demands of this demand, or of an equal one.
  std::uint32_t share(const Demand& demand);
  // The same in JobLog::owners.
  std::uint32_t share_owner(std::string_view user, std::string_view account,
                            std::string_view partition = {}, std::string_view qos = {});
  // A run time below a second counts as one.
  void add(LoggedJob job);
  // The same for a job that ends at its estimate at the latest. An estimate of 0 or less is none.
  void add_within_estimate(LoggedJob job);
  void leave_out(std::string_view reason);
  void note_changed(std::string_view reason);

  // Throws InputError if two jobs have the same id.
  void sort_by_id();
  // Throws InputError if there is no job.
  JobLog finish();

 private:
  struct Hash {
    std::size_t operator()(const Demand& demand) const;
  };

  const LineReader& lines_;
  JobLog log_;
  std::unordered_map<Demand, std::uint32_t, Hash> shared_;
  std::unordered_map<std::string, std::uint32_t>
      owners_;  // by their names, each with a NUL after it
  std::string owner_key_;
};

}  // namespace canopy::sim
