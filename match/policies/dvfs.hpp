// The node that can reach the job's frequency, and that already runs closest to it. A node runs at
// the highest request of its jobs, and keeps its last frequency when it is empty.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "match/policies/policy.hpp"

namespace canopy {

class Dvfs : public Policy {
 public:
  Dvfs()
      : Policy({.keys_follow = KeysFollow::own_bookings,
                .ranks_nodes = true,
                .weighs_frequency = true}) {}

  // In MHz. A job that names no frequency asks for each node's highest.
  Amount frequency(const Ledger& ledger, TreePosition node) const;
  static Amount request(const Ledger& ledger, TreePosition node, std::optional<Amount> target);

  Key key(const RankContext& job, TreePosition node) const override;
  std::vector<TreePosition> take_rekeyed_nodes() override { return std::exchange(rekeyed_, {}); }
  void note_booked(const Ledger& ledger, const BookedJob& job) override;
  void note_released(const Ledger& ledger, JobId job, std::span<const TreePosition> tops) override;
  void note_machine(const Ledger& ledger, const Filters& filters,
                    std::span<const TreePosition> new_positions) override;
  void note_leaving(const Tree& tree, TreePosition top) override;
  PolicyState state(const Tree& tree) const override;
  void restore(const Tree& tree, const PolicyFact& fact) override;

 private:
  struct Node {
    std::map<JobId, Amount> requests;
    std::optional<Amount> last_mhz;  // the request of the job that left last
  };

  Amount frequency_at(const Ledger& ledger, TreePosition node, Time time) const;

  std::map<TreePosition, Node> nodes_;
  std::set<std::pair<JobId, TreePosition>> uses_;  // one for each request
  std::vector<TreePosition> rekeyed_;
};

}  // namespace canopy
