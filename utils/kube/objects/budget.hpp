// What scheduling needs of a PodDisruptionBudget.
#pragma once

#include <set>

#include "utils/kube/objects/selector.hpp"

namespace canopy::kube {

struct DisruptionBudget {
  std::string name_space;
  Selector pods;
  std::int64_t allowed;  // of further disruptions
  // The uids of the pods that are being evicted since, which its status shows only later.
  std::set<std::string> spent{};
};

// Throws InputError.
inline DisruptionBudget read_budget(const Value& object) {
  return {std::string(text_at(object, "metadata", "namespace")),
          Selector::of_labels(field(object, "spec", "selector")),
          integer_of(field(object, "status", "disruptionsAllowed"))};
}

}  // namespace canopy::kube
