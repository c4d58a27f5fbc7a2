// What the readers and the writer of jobspecs and shapes share.
#pragma once

#include "match/jobspec.hpp"

namespace canopy {

class Value;

inline constexpr std::string_view default_slot_label = "default";

// What the entries above a list impose on it. The checks throw InputError, with the cause alone.
struct Nesting {
  std::size_t depth = 0;
  bool parent_is_slot = false;
  bool exclusive = false;

  Nesting inside(const JobspecEntry& entry) const {
    return {depth + 1, entry.is_slot(), exclusive || entry.is_slot() || entry.exclusive};
  }
  void check_depth() const;
  void check_nesting(const JobspecEntry& entry) const;
  // For an entry whose list has been read.
  void check_shared(const JobspecEntry& entry) const;
};

// The operator of a range. Throws InputError, with the cause alone.
char parse_count_operator(std::string_view text);

// Reads `attributes.system.constraints`. Throws InputError.
Constraint read_constraint(const Value& value);

// Both read `attributes.system`, and throw InputError.
std::optional<Topology> read_topology(const Value& system);
PlacementOptions read_placement_options(const Value& system);

}  // namespace canopy
