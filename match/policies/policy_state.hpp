// What a matcher has learnt from the jobs so far, as plain data that can be stored.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "resource/error.hpp"
#include "resource/text/quote.hpp"
#include "resource/tree.hpp"

namespace canopy {

// One fact of a policy's own. Numbers that stand for vertices are positions in a tree without gaps,
// as a machine has that was just loaded.
struct PolicyFact {
  std::string kind;
  std::vector<std::string> words;
  std::vector<std::int64_t> numbers;

  static std::int64_t number_for(TreePosition position, const Tree& tree) {
    return std::int64_t(tree.ordinal(position));
  }
  InputError misfit() const {
    return InputError("the policy state " + quote(kind) + " does not fit this policy and machine");
  }
  // These throw misfit() if there is no such number, or no such position.
  std::int64_t number(std::size_t index) const {
    if (index >= numbers.size()) throw misfit();
    return numbers[index];
  }
  TreePosition position(std::size_t index, const Tree& tree) const {
    if (number(index) < 0 || number(index) >= tree.class_of(root_position).positions)
      throw misfit();
    std::size_t position = number(index);
    for (const Tree::Gap& gap : tree.gaps())
      if (index_of(gap.first) <= position) position = number(index) + gap.total;
    return TreePosition(position);
  }

  friend bool operator==(const PolicyFact&, const PolicyFact&) = default;
};

using PolicyState = std::vector<PolicyFact>;

}  // namespace canopy
