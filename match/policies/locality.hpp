// High ids first, but the top entries take the front of the highest run of consecutive ids.
#pragma once

#include "match/policies/by_id.hpp"

namespace canopy {

class Locality : public ById {
 public:
  Locality() : ById({IdOrder::high_first}) {}

  bool ranks_by_runs() const override { return true; }
};

}  // namespace canopy
