// The self-checks of --verify: each fast answer is held against one that takes no shortcut.
#pragma once

#include <optional>
#include <stdexcept>

#include "match/matcher.hpp"

namespace canopy {

// A fault in Canopy itself, not in its input.
struct VerificationError : std::logic_error {
  using logic_error::logic_error;
};

// Each throws VerificationError, which names the vertex where there is one.
void verify_totals(const Ledger& ledger);
void verify_placement(const Ledger& ledger, const std::optional<Placement>& fast,
                      const std::optional<Placement>& exhaustive);
void verify_satisfiability(bool fast, bool exhaustive);

}  // namespace canopy
