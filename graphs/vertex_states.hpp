// What the ledger has on each vertex, as the text of a dump.
#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "resource/ledger.hpp"

namespace canopy {

// It holds until the ledger changes.
class VertexStates {
 public:
  static constexpr std::array<std::string_view, 3> keys{"status", "bookings", "totals"};

  // `chosen` is by vertex, and only those can be asked about.
  VertexStates(const Ledger& ledger, const std::vector<bool>& chosen);

  // For each key in turn: "up", "1 held 0-3600; 2 0.5 3600-7200" and "core 4/32; gpu 0/4".
  std::array<std::string, keys.size()> of(VertexId vertex) const;

 private:
  std::string totals_of(VertexId vertex) const;

  const Ledger& ledger_;
  std::unordered_map<VertexId, std::string> bookings_;
  std::unordered_set<TreePosition> held_whole_;  // now, which their own planners do not show
};

}  // namespace canopy
