// Stops at the first resources that fit, and looks at the least used siblings first. A vertex's key
// in the look order is how much of one type was free beneath it when a job last listed it. So keys
// go stale, as Fluxion's do. The prune filters say which type counts.
#pragma once

#include "match/policies/by_id.hpp"
#include "match/policies/look_order.hpp"

namespace canopy {

class FirstFound : public ById {
 public:
  explicit FirstFound(Choices choices) : ById(choices) {}

  const LookOrder* look_order() const override { return &order_; }

  void note_machine(const Ledger& ledger, const Filters& filters,
                    std::span<const TreePosition> new_positions) override;
  void note_booked(const Ledger& ledger, const BookedJob& job) override;
  void note_matched_without_booking(const Ledger& ledger, const Plan& plan) override;
  void note_adopted(const Ledger& ledger, const Plan& plan) override;
  void note_leaving(const Tree& tree, TreePosition top) override;
  PolicyState state(const Tree& tree) const override;
  void restore(const Tree& tree, const PolicyFact& fact) override;

 private:
  template <class Visit>
  void for_each_keyed(const Tree& tree, const Claim& claim, Visit visit) const;
  void renew(const Ledger& ledger, const Claim& claim);
  void note_full(const Tree& tree, const Claim& claim);
  bool lists_tracked_beneath(const Ledger& ledger, TreePosition position) const;

  std::vector<std::optional<TypeId>> counted_types_;  // by the type of the inner vertex
  std::vector<bool> tracked_;                         // by type
  LookOrder order_;
};

}  // namespace canopy
