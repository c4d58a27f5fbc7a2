#include "match/request/islands.hpp"

#include "match/jobspec.hpp"
#include "match/policies/nodes.hpp"

namespace canopy {

namespace {

// Only the vertices above nodes are read, so a machine that is all one costs little.
void find_islands(const Ledger& ledger, TreePosition parent, std::vector<TreePosition>& tops) {
  const Tree& tree = ledger.tree();
  const BlockRange blocks = tree.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
    for (auto [subtree, members] : tree.groups(BlockId{i}))
      while (members != 0 && tree.class_of(subtree).has_nodes) {
        const TreePosition child = tree.member(BlockId{i}, pop_lowest(members));
        if (has_property(ledger.graph().properties(tree.vertex(child)), "island=isolated"))
          tops.push_back(child);
        else
          find_islands(ledger, child, tops);
      }
}

}  // namespace

Islands::Islands(const Ledger& ledger) {
  const Tree& tree = ledger.tree();
  std::vector<TreePosition> tops;
  find_islands(ledger, nowhere, tops);
  if (tops.empty()) return;
  std::ranges::sort(tops);
  std::vector<std::vector<VertexId>> groups(1 + tops.size());  // first the nodes in no island
  for (TreePosition position = root_position; index_of(position) < tree.size();) {
    const SubtreeClass& subtree = tree.class_of(position);
    if (subtree.is_node) {
      const auto later = std::ranges::upper_bound(tops, position);
      const bool is_in_one = later != tops.begin() && position < tree.end(later[-1]);
      groups[is_in_one ? later - tops.begin() : 0].push_back(tree.vertex(position));
    }
    position = subtree.has_nodes ? tree.next(position) : tree.after(position);
  }
  std::ranges::rotate(groups, groups.begin() + 1);
  if (groups.back().empty()) groups.pop_back();
  if (groups.size() > 1)
    for (const std::vector<VertexId>& nodes : groups) islands_.emplace_back(tree, nodes);
}

bool Islands::are_spanned_by(const Ledger& ledger, const Plan& plan) const {
  if (islands_.empty()) return false;
  const std::vector<TreePosition> nodes = nodes_of(ledger, plan);
  return std::ranges::none_of(islands_, [&](const NodeMask& island) {
    return std::ranges::all_of(nodes, [&](TreePosition node) {
      const BlockBit at = ledger.tree().block_bit(node);
      return (island.admitted(at.block) & at.mask()) != 0;
    });
  });
}

}  // namespace canopy
