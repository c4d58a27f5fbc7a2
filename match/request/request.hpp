// A jobspec compiled for one machine.
#pragma once

#include <memory>

#include "match/jobspec.hpp"
#include "match/request/entry.hpp"
#include "match/request/node_mask.hpp"
#include "match/request/spanning.hpp"

namespace canopy {

struct Request {
  Jobspec jobspec;
  std::shared_ptr<const CompiledResources> resources;
  NodeMask node_mask;
  Spanning spanning{};
  Amount ranks_per_slot = 1;
};

}  // namespace canopy
