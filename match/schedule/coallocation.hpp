// Matches a job that has several layouts, each of one or more jobspecs that start together. A list
// of partitions gives layouts, and a heterogeneous job has parts.
#pragma once

#include "match/schedule/request_cache.hpp"

namespace canopy {

class Coallocator {
 public:
  // The ledger holds trial bookings during a call, and is as before afterwards. If it `verifies`, a
  // match that differs from the exhaustive search throws VerificationError.
  Coallocator(Ledger& ledger, Matcher& matcher, bool verifies)
      : ledger_(ledger), matcher_(matcher), verifies_(verifies) {}

  // One plan covers all parts of the layout that starts first.
  std::optional<Placement> match(std::span<const CompiledLayout> layouts, const Timing& timing,
                                 When when);
  bool is_satisfiable(std::span<const CompiledLayout> layouts);

 private:
  std::optional<Placement> match_part(const Request& request, const Timing& timing, When when);
  std::optional<Placement> match_together(const CompiledLayout& layout, Timing timing, Time before);
  std::optional<Placement> match_at(const CompiledLayout& layout, const Timing& timing);
  std::size_t match_in_order(std::span<const CompiledPart* const> order, const Timing& timing,
                             Plan& plan);
  bool fit_an_idle_machine(const CompiledLayout& layout);

  Ledger& ledger_;
  Matcher& matcher_;
  bool verifies_;
};

}  // namespace canopy
