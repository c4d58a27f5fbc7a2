#include "utils/kube/rules/node_table.hpp"

namespace canopy::kube {

NodeNumber NodeTable::number_of(const std::string& name) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  if (unused_.empty()) {
    unused_.push_back(NodeNumber(entries_.size()));
    entries_.emplace_back();
  }
  const NodeNumber number = numbers_[name] = unused_.back();
  unused_.pop_back();
  entries_[index_of(number)].name = name;
  return number;
}

void NodeTable::set(NodeNumber number, std::optional<Node> node) {
  std::optional<Node>& own = entries_[index_of(number)].node;
  node_count_ += std::size_t(node.has_value()) - std::size_t(own.has_value());
  own = std::move(node);
  domains_.clear();
}

void NodeTable::recycle() {
  if (numbers_.size() == node_count_) return;
  std::erase_if(numbers_, [&](const auto& known) {
    const bool is_unused = !at(known.second).node && at(known.second).residents.empty();
    if (is_unused) unused_.push_back(known.second);
    return is_unused;
  });
}

const NodeTable::Domains& NodeTable::domains(const std::string& key) const {
  constexpr std::size_t most_keys = 64;
  if (domains_.size() > most_keys) domains_.clear();
  const auto [known, is_new] = domains_.try_emplace(key);
  Domains& domains = known->second;
  if (is_new)
    for_each_node([&](NodeNumber number, const Node& node) {
      if (const std::string* value = node.domain(key)) domains[*value].push_back(number);
    });
  return domains;
}

}  // namespace canopy::kube
