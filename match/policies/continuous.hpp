// The ranks of a task go to a run of neighbouring nodes or, scattered, to any nodes, starting from
// a cursor that rests where the last task ended. Tags keep tasks together or apart.
#pragma once

#include <map>
#include <set>

#include "match/policies/by_id.hpp"

namespace canopy {

class RankPlacement : public ById {
 public:
  bool places_ranks() const override { return true; }
  bool places_in_runs() const override { return !scatters_; }
  std::vector<NodeShare> share_out(const RankContext& job, NodeOffers& offers,
                                   Amount slots) const override;
  void note_booked(const Ledger& ledger, const BookedJob& job) override;
  void note_machine(const Ledger& ledger, const Filters& filters,
                    std::span<const TreePosition> new_positions) override;
  void note_leaving(const Tree& tree, TreePosition top) override;
  PolicyState state(const Tree& tree) const override;
  void restore(const Tree& tree, const PolicyFact& fact) override;

 protected:
  explicit RankPlacement(bool scatters)
      : ById({.order = IdOrder::low_first, .node_centric = true}), scatters_(scatters) {}

 private:
  class Search;

  void move_to(std::span<const TreePosition> new_positions);
  // A tag, and the partition if the task names one.
  using Tag = std::pair<std::string, std::optional<std::string>>;

  bool scatters_;
  TreePosition cursor_ = root_position;
  std::map<Tag, std::set<TreePosition>> tagged_nodes_;  // the nodes of each tag's latest task
  std::set<TreePosition> ever_tagged_;
};

struct Continuous : RankPlacement {
  Continuous() : RankPlacement(false) {}
};

struct Scattered : RankPlacement {
  Scattered() : RankPlacement(true) {}
};

}  // namespace canopy
