// Books the windows in which nodes take no job, so that every match and every bound sees them as it
// sees any other booking.
//
// A job that runs is a fact, and may reach into a window. The window then takes all the room that
// is left on that node, piece by piece, and is booked anew when the job changes.
#pragma once

#include <map>
#include <set>

#include "match/schedule/cluster.hpp"

namespace canopy {

class Maintenance {
 public:
  std::span<const MaintenanceWindow> windows() const { return windows_; }

  // Cancels the reservations in its way, and takes them out of the set.
  Affected add(Ledger& ledger, std::set<JobId>& reservations, MaintenanceWindow window);
  // For the ledger's time.
  void advance(Ledger& ledger);

  // A change to a job that runs comes between lift() and book(). Only the nodes that have windows
  // are listed.
  std::vector<TreePosition> nodes_under(const Tree& tree, const Plan& plan) const;
  std::vector<TreePosition> crowded_nodes_under(const Tree& tree, const Plan& plan) const;
  void lift(Ledger& ledger, std::span<const TreePosition> nodes);
  void book(Ledger& ledger, std::span<const TreePosition> nodes);
  // The same around a change of the machine.
  void lift_all(Ledger& ledger);
  void book_all(Ledger& ledger);

  // The next time at which a booking starts or ends, or else the horizon.
  Time next_edge() const;
  Amount held_now(const Ledger& ledger, TypeId type) const;
  // The windows that a booking of this class stands for.
  std::vector<Window> windows_of(const Ledger& ledger, JobId booking) const;

 private:
  struct Node {
    std::vector<Window> windows;  // as given
    std::vector<JobId> bookings;
    bool is_crowded = false;  // by a job
  };

  std::vector<TreePosition> note_on_nodes(const Ledger& ledger, const MaintenanceWindow& window);
  void book(Ledger& ledger, TreePosition position, Window window);
  void cancel(Ledger& ledger, JobId booking);

  std::vector<MaintenanceWindow> windows_;  // that have not ended
  std::map<TreePosition, Node> nodes_;
  std::map<JobId, TreePosition> booked_;
  std::set<std::pair<Time, JobId>> starts_, ends_;  // still to come
  std::set<JobId> under_way_;
  mutable std::map<TypeId, Amount> held_;  // by those under way
  std::int64_t bookings_made_ = 0;
};

}  // namespace canopy
