#include "utils/kube/rules/neighbours.hpp"

#include <algorithm>

namespace canopy::kube {

void Neighbours::add(const TrackedPod& pod) {
  for (auto& [signature, selection] : selections_)
    if (selects(selection.term, pod)) selection.pods.insert(&pod);
  for (const PodTerm& term : pod.footprint->anti_affinity) {
    TermWithPods& barrier = barriers_[term.signature];
    if (barrier.pods.empty()) barrier.term = term;
    barrier.pods.insert(&pod);
  }
}

void Neighbours::remove(const TrackedPod& pod) {
  for (auto& [signature, selection] : selections_) selection.pods.erase(&pod);
  for (const PodTerm& term : pod.footprint->anti_affinity) {
    Pods& pods = barriers_[term.signature].pods;
    pods.erase(&pod);
    if (pods.empty()) barriers_.erase(term.signature);
  }
}

bool Neighbours::set_namespace(const std::string& name, std::optional<Labels> labels) {
  if (labels == namespaces_[name]) return false;
  selections_.clear();
  if (labels)
    namespaces_[name] = std::move(*labels);
  else
    namespaces_.erase(name);
  return true;
}

bool Neighbours::selects(const PodTerm& term, const Pod& pod) const {
  if (!term.pods.matches(pod.footprint->labels)) return false;
  if (std::ranges::count(term.namespaces, pod.name_space) > 0) return true;
  const auto known = namespaces_.find(pod.name_space);
  return known == namespaces_.end() ? term.namespace_selector.matches({})
                                    : term.namespace_selector.matches(known->second);
}

const Neighbours::Pods& Neighbours::selected_by(const PodTerm& term) const {
  if (const auto known = selections_.find(term.signature); known != selections_.end())
    return known->second.pods;
  // Each that is kept costs every pod that comes or goes a little.
  constexpr std::size_t most_selections = 128;
  if (selections_.size() == most_selections) selections_.clear();
  Pods& pods = (selections_[term.signature] = {term, {}}).pods;
  for (std::uint32_t number = 0; number < nodes_.size(); ++number)
    for (const TrackedPod* pod : nodes_.residents(NodeNumber{number}))
      if (selects(term, *pod)) pods.insert(pod);
  return pods;
}

}  // namespace canopy::kube
