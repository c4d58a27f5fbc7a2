#include "utils/kube/objects/selector.hpp"

#include <algorithm>

#include "resource/text/names.hpp"
#include "resource/text/number.hpp"

namespace canopy::kube {

Selector Selector::of_labels(const Value& selector) {
  Selector result;
  result.matches_nothing_ = selector.is_null();
  result.require_labels(field(selector, "matchLabels"));
  result.read_rules(field(selector, "matchExpressions"), false);
  return result;
}

Selector Selector::of_node_term(const Value& term) {
  Selector result;
  result.read_rules(field(term, "matchExpressions"), false);
  result.read_rules(field(term, "matchFields"), true);
  result.matches_nothing_ = result.rules_.empty();
  return result;
}

void Selector::require_labels(const Value& labels) {
  for (const Value& label : members_of(labels))
    require_one_of(label.key(), {std::string(text_of(label))});
}

void Selector::require_one_of(std::string_view key, std::vector<std::string> values) {
  rules_.push_back({std::string(key), Operator::in, std::move(values)});
}

void Selector::read_rules(const Value& rules, bool are_of_name) {
  struct Row {
    std::string_view name;
    Operator op;
  };
  constexpr Row operators[] = {
      {"In", Operator::in},         {"NotIn", Operator::not_in},
      {"Exists", Operator::exists}, {"DoesNotExist", Operator::does_not_exist},
      {"Gt", Operator::greater},    {"Lt", Operator::less}};
  for (const Value& rule : items_of(rules)) {
    if (are_of_name && text_at(rule, "key") != "metadata.name")
      rule.fail("matchFields can ask only about metadata.name");
    rules_.push_back({std::string(text_at(rule, "key")),
                      row_named(operators, text_at(rule, "operator"), "operator").op,
                      texts_of(field(rule, "values")), are_of_name});
  }
}

bool Selector::Rule::holds_for(std::optional<std::string_view> value) const {
  if (op == Operator::exists || op == Operator::does_not_exist)
    return value.has_value() == (op == Operator::exists);
  if (op == Operator::in || op == Operator::not_in)
    return (value && std::ranges::find(values, *value) != values.end()) == (op == Operator::in);
  const auto own = parse_integer(value.value_or(""));
  const auto bound = values.size() == 1 ? parse_integer(values.front()) : std::nullopt;
  return own && bound && (op == Operator::greater ? own > bound : own < bound);
}

bool Selector::matches(const Labels& labels, std::string_view name) const {
  return !matches_nothing_ && std::ranges::all_of(rules_, [&](const Rule& rule) {
    if (rule.is_of_name) return rule.holds_for(name);
    const auto label = labels.find(rule.key);
    return label == labels.end() ? rule.holds_for(std::nullopt) : rule.holds_for(label->second);
  });
}

const std::vector<std::string>* Selector::values_of(std::string_view key) const {
  for (const Rule& rule : rules_)
    if (rule.op == Operator::in && !rule.is_of_name && rule.key == key) return &rule.values;
  return nullptr;
}

NodeTerms NodeTerms::of(const Value& selector) {
  if (selector.is_null()) return {};
  NodeTerms result;
  result.terms.clear();
  for (const Value& term : items_at(selector, "nodeSelectorTerms"))
    result.terms.push_back(Selector::of_node_term(term));
  return result;
}

bool NodeTerms::match(const Labels& labels, std::string_view name) const {
  return std::ranges::any_of(terms,
                             [&](const Selector& term) { return term.matches(labels, name); });
}

}  // namespace canopy::kube
