// Books jobs that are facts: those that others have placed, and those that outlast their booking.
//
// The ledger never holds a vertex twice. So such a job gets what has room, and is owed the rest. A
// node on which something is owed is overfull: it is down, and what its jobs free goes to the debt.
#pragma once

#include <map>
#include <set>

#include "match/schedule/cluster.hpp"

namespace canopy {

class Overfill {
 public:
  struct Demand {
    Booking booking;
    std::vector<Portion> portions;
  };

  // Replaces the job's booking, if it has one. Cancels the reservations in its way, and takes them
  // out of the set.
  Affected impose(Ledger& ledger, std::set<JobId>& reservations, JobId job, Demand demand);
  // All that a live job uses, whether booked or owed.
  Demand demand_of(const Ledger& ledger, JobId job) const;
  bool has_debts() const { return !debts_.empty(); }
  std::vector<TreePosition> nodes() const;

  // The jobs that are owed something on a node that this one uses.
  std::vector<JobId> creditors_beside(const Ledger& ledger, JobId job) const;
  // The job has given up all or some of its booking, and with it anything that it was owed. The
  // creditors are those from before.
  void note_released(Ledger& ledger, JobId job, std::span<const JobId> creditors);
  void note_reshaped(Ledger& ledger, std::span<const TreePosition> new_positions);
  // An overfull node stays down, and gets this status once it is not.
  void set_status(Ledger& ledger, VertexId vertex, Status status);

 private:
  struct Debt {
    Demand demand;
    std::vector<TreePosition> nodes;
  };
  struct Closure {
    int debts = 0;
    Status own_status = Status::up;
  };

  void settle(Ledger& ledger, std::span<const JobId> creditors);
  void close(Ledger& ledger, std::span<const TreePosition> nodes);
  void reopen(Ledger& ledger, std::span<const TreePosition> nodes);

  std::map<JobId, Debt> debts_;
  std::map<TreePosition, Closure> closed_;
};

}  // namespace canopy
