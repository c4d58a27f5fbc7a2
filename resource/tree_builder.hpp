// Gives the vertices of a graph their positions, blocks and classes in a Tree.
#pragma once

#include <boost/container_hash/hash.hpp>

#include "resource/tree.hpp"

namespace canopy {

class Tree::Builder {
 public:
  // The tree is empty, or is to be changed in place.
  Builder(Tree& tree, const Graph& graph, Spare spare);

  void build();
  // Lays out the vertex and all beneath it from this position on. Returns where they end.
  TreePosition add_subtree(VertexId vertex, TreePosition position, BlockBit at);
  // Both follow a change among the members, whose own classes must be up to date.
  void lay_out(BlockId block, Mask members);
  // No member has joined the branch before that block.
  void classify(TreePosition branch, BlockId first_with_new_members);
  // Equal layouts are stored once.
  void set_layout(BlockId block, const std::vector<Group>& groups);
  void add_gap(TreePosition first, TreePosition end);
  void count_gaps();

 private:
  using Key = std::vector<std::uint64_t>;
  static constexpr BlockId from_the_start{0};

  ChildRange children(VertexId vertex) const { return graph_.children(tree_.subsystem_, vertex); }
  // The kind alone tells that of nearly all vertices.
  bool is_leaf(VertexId vertex) const {
    return !kinds_with_children_[index_of(graph_.kind_id(vertex))] || children(vertex).empty();
  }
  std::uint32_t like_children(ChildRange children, std::size_t first) const;
  void intern_kinds();
  void find_aliases(VertexId root);
  std::size_t count_positions(VertexId vertex, unsigned depth, std::vector<std::uint32_t>& counts);
  void require_depth(VertexId vertex, unsigned depth) const;
  void add_position(VertexId vertex, std::uint32_t block_bit, unsigned depth,
                    bool parent_has_aliases);
  void add_plain_leaves(PositionRecord first, std::uint32_t count);
  void add_branch(TreePosition position, unsigned depth, bool has_aliases);
  void add_children(TreePosition parent, BlockRange blocks, unsigned depth, bool has_aliases);
  void share_offsets(BlockRange blocks, std::size_t members);
  BlockRange add_blocks(TreePosition parent, std::size_t members, unsigned depth, bool has_spare);
  void set_key(KindId kind, bool ids_rise, bool uniq_ids_rise, bool has_aliases,
               std::span<const SubtreeClass::Part> parts);
  SubtreeClassId intern_class(TreePosition position, KindId kind, BlockRange blocks,
                              bool has_aliases, BlockId first_unchecked = from_the_start);
  void gather_parts(BlockRange blocks);
  std::pair<bool, bool> child_order(BlockRange blocks, BlockId first_unchecked);
  SubtreeClass make_class(const Kind& kind) const;
  void add_checked(Amount& sum, Amount amount, Amount times, TypeId type) const;

  Tree& tree_;
  const Graph& graph_;
  const Spare spare_;
  const TypeId node_type_;
  std::uint32_t next_ = 0;  // the position that the next vertex gets
  std::size_t spare_blocks_ = 0;
  // Where the offsets 1, 2, 3 and so on stand in the tree, and how far they go.
  std::uint32_t first_shared_offset_ = 0, shared_offsets_ = 0;
  std::vector<char> kinds_with_children_;
  std::vector<std::uint32_t> kind_classes_;
  std::vector<std::optional<SubtreeClassId>> plain_leaves_;  // by kind
  std::unordered_map<Key, SubtreeClassId, boost::hash<Key>> classes_;

  // Scratch, which no call keeps across the recursion.
  Key key_;
  std::vector<Group> groups_;
  std::vector<SubtreeClass::Part> parts_;
  std::vector<std::int64_t> last_ids_;  // by type
};

}  // namespace canopy
