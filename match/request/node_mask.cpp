#include "match/request/node_mask.hpp"

#include "resource/text/number.hpp"

namespace canopy {

NodeMask::NodeMask(const Tree& tree, std::span<const VertexId> admitted_nodes,
                   std::span<const TreePosition> closed_gpus)
    : admits_all_(false) {
  // Siblings mostly come in a row, so that few rows are left to sort.
  std::vector<Row> unsorted;
  const auto merge = [](std::vector<Row>& rows, Row row) {
    if (rows.empty() || rows.back().block != row.block) rows.push_back({row.block, 0});
    rows.back().members |= row.members;
  };
  const auto add = [&](TreePosition position) {
    merge(unsorted, {tree.block_bit(position).block, tree.block_bit(position).mask()});
  };
  const auto move_to = [&](std::vector<Row>& rows) {
    std::ranges::sort(unsorted, {}, &Row::block);
    for (const Row row : unsorted) merge(rows, row);
    unsorted.clear();
  };
  unsorted.reserve(block_width);
  TreePosition last_parent = nowhere;
  for (const VertexId node : admitted_nodes)
    tree.for_each_position(node, [&](TreePosition position) {
      add(position);
      if (tree.parent(position) == last_parent) return;
      last_parent = tree.parent(position);
      for (TreePosition above = last_parent; above != nowhere; above = tree.parent(above))
        if (!tree.class_of(above).is_node) add(above);
    });
  move_to(admitted_);
  std::ranges::for_each(closed_gpus, add);
  move_to(closed_gpus_);
}

void NodeMask::append_key(std::string& key) const {
  for (const auto* rows : {&admitted_, &closed_gpus_}) {
    key += admits_all_ ? '*' : '/';
    for (const auto [block, members] : *rows) {
      append_integer(std::int64_t(block), key);
      key += ':';
      append_integer(std::int64_t(members), key);
      key += ' ';
    }
  }
}

NodeMask NodeMask::within(const NodeMask& other) const {
  NodeMask both;
  both.admits_all_ = false;
  both.closed_gpus_ = closed_gpus_;
  for (const auto [block, members] : other.admitted_)
    if (const Mask common = members & admitted(block)) both.admitted_.push_back({block, common});
  return both;
}

}  // namespace canopy
