#include "match/find/expression.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) { advance(); }

  FindExpression parse() {
    FindExpression expression = parse_series();
    if (!word_.empty()) throw InputError("the expression has a ')' without a '('");
    return expression;
  }

 private:
  FindExpression parse_series() {
    FindExpression expression;
    expression.series.push_back(parse_term());
    while (!word_.empty() && word_ != ")") {
      const bool by_or = accept("or");
      if (!by_or) accept("and");
      expression.series.emplace_back(parse_term()).joined_by_or = by_or;
    }
    return expression;
  }

  FindExpression parse_term() {
    if (accept("(")) {
      FindExpression inner = parse_series();
      if (!accept(")")) throw InputError("the expression has a '(' without a ')'");
      return inner;
    }
    const auto [key, value] = cut_at(word_, '=');
    if (key.empty() || !value || value->empty())
      throw InputError("expected KEY=VALUE, got " +
                       (word_.empty() ? "the end of the expression" : quote(word_)));
    advance();
    return {.key = key, .value = *value};
  }

  bool accept(std::string_view word) {
    if (word_ != word) return false;
    advance();
    return true;
  }

  void advance() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    // A parenthesis is a word by itself.
    word_ = rest_.substr(0, std::max<std::size_t>(rest_.find_first_of(" \t()"), 1));
    rest_.remove_prefix(word_.size());
    if (!word_.empty() && ++words_ > limits::find_words)
      throw InputError(
          fmt::format("the expression passes the limit of {} words", limits::find_words));
  }

  std::string_view word_, rest_;  // the word is empty at the end
  std::size_t words_ = 0;
};

}  // namespace

FindExpression parse_find_expression(std::string_view text) { return Parser(text).parse(); }

}  // namespace canopy
