// The limits that bind a job, and how much of each is taken. A job that a limit holds back stands
// outside the queue, so it blocks nobody.
#pragma once

#include <array>
#include <set>

#include "match/schedule/backfill/queue.hpp"
#include "match/schedule/priority/associations.hpp"

namespace canopy {

// By Measure.
using Measures = std::array<double, std::size_t(Measure::seconds) + 1>;

// What some jobs have together, and those that wait for room in it.
struct Quota {
  struct Held {
    const Measures* size;
    const Limits* limits;  // those that bind it
  };

  Measures used{};
  std::map<AccountId, std::map<Waiting, Held>> held;
  bool is_full = false;  // it has held a job back, and nothing has been given back since
  bool is_loose = false;
};

// A job counts towards the quota even where a limit of higher standing takes the place of its own.
struct Bind {
  std::shared_ptr<Quota> quota;  // null for a limit on one job
  Limits limits;
  std::string scope;  // "of the account 'physics'"
};

class Quotas {
 public:
  using NamedQos = std::pair<std::string, const QosRules*>;

  // The partition's QOS comes first.
  std::vector<Bind> binds_for(const Owner& owner, const Association& association,
                              const PartitionRules& partition, std::span<const NamedQos> qos);
  void forget_unused();

  // These two give the title of a limit, or else nothing. The first is for one that will never
  // admit the job, or that refuses its submission.
  static std::string refusal(std::span<const Bind> binds, const Measures& job);
  static std::string obstacle(std::span<const Bind> binds, const Measures& job);

  void count_submitted(std::span<const Bind> binds, int step);
  void count_under_way(std::span<const Bind> binds, const Measures& job, int step);
  // Returns the quota that now holds the job back, or null if all have room.
  Quota* hold_if_full(std::span<const Bind> binds, const Waiting& entry, const Measures& job);
  static void let_go(Quota& quota, const Waiting& entry);

  bool has_loose() const { return !loose_.empty(); }
  // Lets go the jobs that may have room now.
  std::vector<JobId> take_loose();

 private:
  void loosen(std::span<const Bind> binds);

  // By their limits, and by the user or account that each counts for.
  std::map<std::pair<const Limits*, std::string>, std::weak_ptr<Quota>> quotas_;
  std::vector<std::shared_ptr<Quota>> loose_;
};

}  // namespace canopy
