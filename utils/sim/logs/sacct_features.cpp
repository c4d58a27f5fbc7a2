#include "utils/sim/logs/sacct_features.hpp"

#include "resource/limits.hpp"
#include "resource/text/number.hpp"
#include "resource/text/split.hpp"

namespace canopy::sim::sacct {
namespace {

// Each call takes what it has read from the front of the text, and returns false at a fault.
class FeatureParser {
 public:
  explicit FeatureParser(std::string_view text) : rest_(text) {}

  bool read_all(std::vector<FeatureTerm>& terms) { return read_terms(terms, 0) && rest_.empty(); }

 private:
  bool take(char mark) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_word() {
    rest_ = trimmed(rest_);
    const std::string_view word = rest_.substr(0, rest_.find_first_of("&,|*()[] \t\n"));
    rest_.remove_prefix(word.size());
    return word;
  }

  bool read_terms(std::vector<FeatureTerm>& terms, std::size_t depth) {
    if (depth > limits::jobspec_depth) return false;
    for (bool follows_or = false;;) {
      if (!read_term(terms.emplace_back(FeatureTerm{follows_or}), depth)) return false;
      follows_or = take('|');
      if (!follows_or && !take('&') && !take(',')) return true;
    }
  }

  bool read_term(FeatureTerm& term, std::size_t depth) {
    term.in_brackets = take('[');
    if (term.in_brackets || take('(')) {
      if (!read_terms(term.group, depth + 1) || !take(term.in_brackets ? ']' : ')')) return false;
    } else {
      term.name = take_word();
      if (term.name.empty()) return false;
    }
    if (!take('*')) return true;
    term.count = parse_digits(take_word()).value_or(0);
    return term.count > 0 && term.count <= Amount{limits::log_count};
  }

  std::string_view rest_;
};

}  // namespace

std::optional<std::vector<FeatureTerm>> parse_features(std::string_view text) {
  std::vector<FeatureTerm> terms;
  if (text.empty() || FeatureParser(text).read_all(terms)) return terms;
  return std::nullopt;
}

}  // namespace canopy::sim::sacct
