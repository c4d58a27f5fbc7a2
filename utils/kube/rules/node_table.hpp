// The nodes by number, with the pods on each. A node that is missing keeps its number while pods
// name it, since they hold their room if it comes back.
#pragma once

#include <map>

#include "utils/kube/rules/tracked_pod.hpp"

namespace canopy::kube {

class NodeTable {
 public:
  using Domains = std::map<std::string, std::vector<NodeNumber>, std::less<>>;

  // All numbers lie below this.
  std::size_t size() const { return entries_.size(); }
  std::size_t node_count() const { return node_count_; }
  // Gives a new name a number.
  NodeNumber number_of(const std::string& name);
  const std::string& name(NodeNumber number) const { return at(number).name; }
  // Null if it is missing.
  const Node* node(NodeNumber number) const {
    return at(number).node ? &*at(number).node : nullptr;
  }
  void set(NodeNumber number, std::optional<Node> node);
  // The numbers of missing nodes without pods go to others. Nobody may still hold one.
  void recycle();

  template <class Visit>
  void for_each_node(Visit visit) const {
    for (std::uint32_t i = 0; i < entries_.size(); ++i)
      if (entries_[i].node) visit(NodeNumber{i}, *entries_[i].node);
  }
  // The nodes for each value of a label. It lasts until the next call.
  const Domains& domains(const std::string& key) const;
  // Null if the pod's node is missing, or lacks the label.
  const std::string* domain_of(const TrackedPod& pod, std::string_view key) const {
    return node(pod.place) ? node(pod.place)->domain(key) : nullptr;
  }

  std::span<TrackedPod* const> residents(NodeNumber number) const { return at(number).residents; }
  void add_resident(TrackedPod& pod) { entries_[index_of(pod.place)].residents.push_back(&pod); }
  void remove_resident(const TrackedPod& pod) {
    std::erase(entries_[index_of(pod.place)].residents, &pod);
  }

 private:
  struct Entry {
    std::string name;
    std::optional<Node> node;
    std::vector<TrackedPod*> residents;
  };
  const Entry& at(NodeNumber number) const { return entries_[index_of(number)]; }

  std::vector<Entry> entries_;
  std::unordered_map<std::string, NodeNumber> numbers_;
  std::vector<NodeNumber> unused_;
  std::size_t node_count_ = 0;
  mutable std::map<std::string, Domains> domains_;
};

}  // namespace canopy::kube
