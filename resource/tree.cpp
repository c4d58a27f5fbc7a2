#include "resource/tree.hpp"

#include <boost/container/flat_map.hpp>

#include "resource/tree_builder.hpp"
#include "resource/tree_index.hpp"

namespace canopy {

Tree::Tree(const Graph& graph, SubsystemId subsystem, Spare spare)
    : subsystem_(subsystem), index_(std::make_shared<TreeIndex>()) {
  Builder(*this, graph, spare).build();
  find_families();
}

void Tree::find_families() {
  using Key = std::tuple<TypeId, std::string_view, bool, bool, std::vector<std::uint32_t>>;
  std::map<Key, std::uint32_t> numbers;
  families_.clear();
  for (SubtreeClass& member : classes_) {
    boost::container::flat_map<std::uint32_t, std::uint32_t> counts;  // of the children, by family
    for (const auto [part, count] : member.parts) counts[class_of(part).family] += count;
    Key key{member.type, member.unit, member.divisible, member.amount == 0, {}};
    for (const auto& [family, count] : counts) std::get<4>(key).push_back(family);
    member.id = SubtreeClassId(&member - classes_.data());
    member.least_amount = member.amount;
    member.family = numbers.try_emplace(std::move(key), families_.size()).first->second;
    if (member.family == families_.size()) {
      std::vector<SubtreeClass::Part>& parts = families_.emplace_back(member).parts;
      parts.clear();
      for (const auto& [family, count] : counts) parts.push_back({families_[family].id, count});
    }

    SubtreeClass& family = families_[member.family];
    family.amount = std::max(family.amount, member.amount);
    family.least_amount = std::min(family.least_amount, member.amount);
    for (std::size_t i = 0; i < family.totals.size(); ++i)
      family.totals[i].amount = std::max(family.totals[i].amount, member.totals[i].amount);
    for (SubtreeClass::Part& part : family.parts)
      part.count = std::max(part.count, counts[class_of(part.subtree).family]);
  }
}

std::size_t Tree::ordinal(TreePosition position) const {
  const auto later = std::ranges::upper_bound(gaps_, position, {}, &Gap::end);
  return index_of(position) - (later == gaps_.begin() ? 0 : later[-1].total);
}

std::span<const TreePosition> Tree::aliases(TreePosition position) const {
  if (aliases_.empty()) return {};
  const auto found = aliases_.find(vertex(position));
  return found == aliases_.end() ? std::span<const TreePosition>{} : found->second;
}

std::vector<TreePosition> Tree::topmost(std::span<const VertexId> vertices) const {
  std::vector<TreePosition> all, tops;
  for (const VertexId vertex : vertices) all.push_back(position_of(vertex));
  std::ranges::sort(all);
  for (const TreePosition position : all)
    if (position != nowhere && (tops.empty() || position >= end(tops.back())))
      tops.push_back(position);
  return tops;
}

}  // namespace canopy
