// The syntax of a `find` expression. There is no precedence: "a or b and c" is "(a or b) and c".
#pragma once

#include <string_view>
#include <vector>

namespace canopy {

// A term, or a series of expressions of which each is joined to all those before it.
struct FindExpression {
  std::string_view key, value;  // of a term; views of the text
  std::vector<FindExpression> series;
  bool joined_by_or = false;
};

// Throws InputError. Keys and values are not checked.
FindExpression parse_find_expression(std::string_view text);

}  // namespace canopy
