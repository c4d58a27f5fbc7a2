// A constraint, compiled into the set of positions that it leaves open.
#pragma once

#include <string>
#include <vector>

#include "resource/tree.hpp"

namespace canopy {

class NodeMask {
 public:
  NodeMask() = default;  // of everything
  NodeMask(const Tree& tree, std::span<const VertexId> admitted_nodes,
           std::span<const TreePosition> closed_gpus = {});

  // Only the nodes that `other` admits too.
  NodeMask within(const NodeMask& other) const;

  // Appends text that is equal only for equal masks.
  void append_key(std::string& key) const;

  bool admits_all() const { return admits_all_; }
  // The members that are admitted nodes, and those of other types that may have one beneath them.
  Mask admitted(BlockId block) const {
    return admits_all_ ? ~Mask{0} : members_in(admitted_, block);
  }

  // The GPUs that are of the wrong model, although their node is admitted.
  bool closes_gpus() const { return !closed_gpus_.empty(); }
  Mask closed_gpus(BlockId block) const { return members_in(closed_gpus_, block); }

 private:
  struct Row {
    BlockId block;
    Mask members;
  };

  static Mask members_in(const std::vector<Row>& rows, BlockId block) {
    const auto row = std::ranges::lower_bound(rows, block, {}, &Row::block);
    return row != rows.end() && row->block == block ? row->members : 0;
  }

  bool admits_all_ = true;
  std::vector<Row> admitted_, closed_gpus_;  // by rising block
};

}  // namespace canopy
