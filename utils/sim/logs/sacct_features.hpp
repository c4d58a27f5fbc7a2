// The Constraints column of sacct, which has the syntax of `sbatch --constraint`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/time.hpp"

namespace canopy::sim::sacct {

// A feature, or a group of terms. Slurm joins terms strictly from left to right, so "a|b&c" asks
// for c and one of the others.
struct FeatureTerm {
  bool follows_or = false;  // else it follows '&', or is the first
  std::string name;         // empty for a group
  std::vector<FeatureTerm> group;
  bool in_brackets = false;  // the group is "[...]" and not "(...)"
  Amount count = 0;          // of nodes, as in "ib*4"; 0 if all nodes must pass
};

// "amd&ib", "[rack1|rack2]" or "[(knl&flat)*4&haswell*1]". Empty text has no terms, and text of
// another form gives nothing.
std::optional<std::vector<FeatureTerm>> parse_features(std::string_view text);

}  // namespace canopy::sim::sacct
