// The mix of GPU jobs that have been booked, and how hard each kind presses on what is left.
#pragma once

#include <map>
#include <string>

#include "match/policies/gpu_room.hpp"

namespace canopy {

class JobMix {
 public:
  // What the last review found out about the jobs of one shape and constraint. A pressure is their
  // share of all GPUs asked for, over the share of the unused GPUs that can serve them.
  struct Finding {
    std::int64_t jobs = 0;
    std::int64_t model_pressure = 0;  // in millionths, on the nodes that pass the constraint
    std::int64_t wide_pressure = 0;   // on those that also have room, if it takes several GPUs
  };
  static constexpr double full_pressure = 1e6;

  // The constraints that a node passes, as a bit for each.
  using ConstraintBits = std::uint64_t;

  // Now and then this reviews the mix, and then returns true.
  bool count(const Ledger& ledger, const BookedJob& job);

  ConstraintBits constraints_passed_by(const Ledger& ledger, TreePosition node) const;
  // Calls visit(shape, finding) for the reviewed jobs that would take a node that passes those.
  template <class Visit>
  void for_each_of(ConstraintBits passed, Visit visit) const {
    for (const auto& [kind, tally] : tallies_)
      if (tally.finding.jobs > 0 && (tally.needs & ~passed) == 0) visit(kind.first, tally.finding);
  }

  PolicyState state() const;
  void restore(const PolicyFact& fact);

 private:
  using Kind = std::pair<GpuShape, std::string>;  // with the text of the constraint, if any
  struct Tally {
    Constraint constraint;
    std::int64_t jobs = 0;
    Finding finding{};
    ConstraintBits needs = 0;  // its constraint's bit, if that has one
  };

  void forget_the_rare();
  void give_bit(const std::string& text, Tally& tally);
  void review(const Ledger& ledger);

  std::map<Kind, Tally> tallies_;
  std::vector<std::pair<std::string, Constraint>> constraints_;  // by bit
  std::int64_t bookings_ = 0;
};

}  // namespace canopy
