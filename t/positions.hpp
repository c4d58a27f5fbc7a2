// The positions of a tree as a list, which has no gaps.
#pragma once

#include "resource/tree.hpp"

namespace canopy {

inline std::vector<TreePosition> all_positions(const Tree& tree) {
  std::vector<TreePosition> all;
  tree.for_each_in(root_position, [&](TreePosition position) { all.push_back(position); });
  return all;
}

}  // namespace canopy
