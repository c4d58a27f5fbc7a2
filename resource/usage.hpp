// How much of each type beneath a vertex is held, as `find` reports it and JGF prints it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "resource/tree.hpp"

namespace canopy {

struct TypeUsage {
  std::string type;
  Amount used, total;
};

// Each list is sorted by type.
using UsageByPosition = std::map<TreePosition, std::vector<TypeUsage>>;

}  // namespace canopy
