// What a matcher has learnt from the jobs so far, as plain data that can be stored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "resource/error.hpp"
#include "resource/text/quote.hpp"
#include "resource/tree.hpp"

namespace canopy {

// One fact of a policy's own. Numbers that stand for vertices are positions of the ledger's tree.
struct PolicyFact {
  std::string kind;
  std::vector<std::string> words;
  std::vector<std::int64_t> numbers;

  InputError misfit() const {
    return InputError("the policy state " + quote(kind) + " does not fit this policy and machine");
  }
  // These throw misfit() if there is no such number, or no such position.
  std::int64_t number(std::size_t index) const {
    if (index >= numbers.size()) throw misfit();
    return numbers[index];
  }
  TreePosition position(std::size_t index, const Tree& tree) const {
    if (number(index) < 0 || std::size_t(number(index)) >= tree.size()) throw misfit();
    return TreePosition(number(index));
  }

  friend bool operator==(const PolicyFact&, const PolicyFact&) = default;
};

using PolicyState = std::vector<PolicyFact>;

}  // namespace canopy
