// The node and the GPU on which a job adds least to the GPUs that are likely to go to waste. What
// is likely is learnt from the jobs booked so far.
#pragma once

#include "match/policies/gpu_waste.hpp"

namespace canopy {

class LeastWaste : public Policy {
 public:
  LeastWaste()
      : Policy({.keys_follow = KeysFollow::own_bookings,
                .ranks_nodes = true,
                .weighs_footprint = true}) {}

  Key key(const RankContext& job, TreePosition node) const override;
  Key key_of_part(const RankContext& job, TreePosition pool, Amount room,
                  Amount part) const override;
  std::uint64_t key_version() const override { return reviews_; }

  void note_booked(const Ledger& ledger, const BookedJob& job) override;
  void note_machine(const Ledger& ledger, const Filters& filters,
                    std::span<const TreePosition> new_positions) override;
  PolicyState state(const Tree& /*tree*/) const override { return mix_.state(); }
  void restore(const Tree& tree, const PolicyFact& fact) override;

 private:
  const GpuWaste& waste_at(const Ledger& ledger, TreePosition node) const;
  void note_reviewed();

  JobMix mix_;
  std::uint64_t reviews_ = 0;

  // These follow from the mix and the machine, and are filled on demand.
  mutable std::vector<GpuWaste> wastes_;
  mutable std::map<JobMix::ConstraintBits, std::uint32_t> numbers_;  // in wastes_, from 1
  mutable std::vector<std::uint32_t> numbers_by_branch_;
  mutable std::uint64_t property_changes_ = 0;
  // All that the key of an idle node depends on: its class, its place in wastes_ and the job.
  using IdleCase = std::tuple<SubtreeClassId, std::ptrdiff_t, GpuShape, bool>;
  mutable std::optional<IdleCase> last_idle_;
  mutable Key last_idle_key_ = 0;
};

}  // namespace canopy
