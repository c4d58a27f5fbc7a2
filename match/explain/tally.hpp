// The counts of a census for a part of the machine. Added in tree order, they give those of the
// whole.
#pragma once

#include <algorithm>
#include <tuple>

#include "match/explain/census.hpp"
#include "resource/graph.hpp"

namespace canopy {

struct Tally {
  void add_candidates(TypeId of_type, Amount count) {
    if (count > 0) type = candidates == 0 || type == of_type ? of_type : no_type;
    candidates += count;
  }

  void add(const Reason& reason) {
    const auto key = [](const Reason& each) {
      return std::tuple(each.cause, each.where, std::string_view(each.resource),
                        std::string_view(each.objection), each.figures ? each.figures->needed : 0);
    };
    const auto same = std::ranges::find(reasons, key(reason), key);
    if (same == reasons.end()) return reasons.push_back(reason);
    same->count += reason.count;
    if (same->figures) same->figures->most = std::max(same->figures->most, reason.figures->most);
  }

  void add(const Tally& other) {
    add_candidates(other.type, other.candidates);
    fitting += other.fitting;
    for (const Reason& reason : other.reasons) add(reason);
  }

  std::size_t heap_bytes() const { return reasons.capacity() * sizeof(Reason); }

  TypeId type = no_type;  // of the candidates, if all have the same
  Amount candidates = 0, fitting = 0;
  std::vector<Reason> reasons;  // in the order first met
};

}  // namespace canopy
