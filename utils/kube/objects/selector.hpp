// Label selectors, and the terms of node selectors.
#pragma once

#include "utils/kube/objects/fields.hpp"

namespace canopy::kube {

inline constexpr std::string_view hostname_label = "kubernetes.io/hostname";

// The default matches everything. Readers throw InputError for an operator that they do not know.
class Selector {
 public:
  // One that is missing matches nothing.
  static Selector of_labels(const Value& selector);
  // One without rules matches nothing.
  static Selector of_node_term(const Value& term);

  // Each of these narrows it.
  void require_labels(const Value& labels);
  void require_one_of(std::string_view key, std::vector<std::string> values);

  // The name is what a node's matchFields ask about.
  bool matches(const Labels& labels, std::string_view name = {}) const;
  // The values of which the label must have one, if it says so.
  const std::vector<std::string>* values_of(std::string_view key) const;

  friend bool operator==(const Selector&, const Selector&) = default;

 private:
  enum class Operator : std::uint8_t { in, not_in, exists, does_not_exist, greater, less };
  struct Rule {
    std::string key;
    Operator op;
    std::vector<std::string> values;
    bool is_of_name = false;

    bool holds_for(std::optional<std::string_view> value) const;
    friend bool operator==(const Rule&, const Rule&) = default;
  };

  void read_rules(const Value& rules, bool are_of_name);

  std::vector<Rule> rules_;
  bool matches_nothing_ = false;
};

// A node passes if any term matches it. The default lets every node pass.
struct NodeTerms {
  // From a map with nodeSelectorTerms, which may be missing.
  static NodeTerms of(const Value& selector);

  bool match(const Labels& labels, std::string_view name) const;
  friend bool operator==(const NodeTerms&, const NodeTerms&) = default;

  std::vector<Selector> terms{1};
};

}  // namespace canopy::kube
