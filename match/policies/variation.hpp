// The best performance class first, with like classes kept together in a slot.
#pragma once

#include <charconv>

#include "match/policies/nodes.hpp"

namespace canopy {

class Variation : public Policy {
 public:
  Variation() : Policy(KeyTraits{}) {}

  bool cuts_worst_first() const override { return true; }

  Key key(const RankContext& job, TreePosition position) const override {
    return 1 + class_of(property_of(job.ledger, position, "perf_class"));
  }

 private:
  static int class_of(const std::string* text) {
    constexpr int worst_class = 9999;
    if (!text) return worst_class;
    int number = worst_class;
    std::from_chars(text->data(), text->data() + text->size(), number);
    return number < 0 || number > worst_class ? worst_class : number;
  }
};

}  // namespace canopy
