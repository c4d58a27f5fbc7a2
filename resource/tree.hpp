// The dominant subsystem as matching sees it: a tree numbered in depth-first order, so that a
// subtree is a run of positions. A vertex with two parents has two positions, which are aliases.
//
// Once vertices have joined or left, there can be gaps: positions that no vertex has. So step from
// one position to the next with next() and after(), and not by adding 1.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "resource/graph.hpp"

namespace canopy {

enum class TreePosition : std::uint32_t {};
inline constexpr TreePosition root_position{0};
// The parent of the root.
inline constexpr TreePosition nowhere{~0U};

enum class SubtreeClassId : std::uint32_t {};

// Siblings stand in blocks of up to 64, and a set of them is a mask over their block.
enum class BlockId : std::uint32_t {};
using Mask = std::uint64_t;
inline constexpr unsigned block_width = 64;

// Where a position stands among its siblings.
struct BlockBit {
  BlockId block;
  unsigned bit;

  Mask mask() const { return Mask{1} << bit; }
};

// The children of one vertex fill consecutive blocks.
struct BlockRange {
  std::uint32_t first = 0, end = 0;
};

struct Total {
  TypeId type;
  Amount amount;
};

// What subtrees of the same shape have in common. Most machines have only a handful of classes, so
// a question about shape is answered once for each class, not once for each vertex.
struct SubtreeClass {
  struct Part {
    SubtreeClassId subtree;
    std::uint32_t count;
  };

  SubtreeClassId id;
  std::uint32_t family;  // in Tree::families
  TypeId type;
  Amount size;
  std::string unit;
  bool divisible;
  Amount amount;              // the size, times Tree::scale of the type
  Amount least_amount;        // the same, except in a family
  std::vector<Part> parts;    // the children, by class; their classes have lower ids
  std::vector<Total> totals;  // of every type strictly beneath, by rising type
  std::uint32_t positions;    // in the subtree, its top included
  std::uint32_t nodes;        // nodes and storage nodes strictly beneath
  bool ids_rise;              // among the children of each type, strictly, in tree order
  bool uniq_ids_rise;         // among all children
  bool is_node;               // its type is node or storage_node
  bool has_nodes;             // such a vertex lies strictly beneath
  bool multi_parent;          // the top or a vertex beneath it has aliases
  TreePosition example;

  bool is_leaf() const { return parts.empty(); }
  std::optional<std::size_t> total_index(TypeId wanted) const {
    for (std::size_t i = 0; i < totals.size(); ++i)
      if (totals[i].type == wanted) return i;
    return std::nullopt;
  }
  Amount total(TypeId wanted) const {
    const auto index = total_index(wanted);
    return index ? totals[*index].amount : 0;
  }
};

// The members of a block that have one subtree class.
struct Group {
  SubtreeClassId subtree;
  Mask members;

  friend auto operator<=>(const Group&, const Group&) = default;
};

// Where a tree keeps spare places for vertices that may join. The root always has some.
enum class Spare : std::uint8_t { at_the_root, beside_all_nodes };

class TreeIndex;

class Tree {
 public:
  // Throws InputError if the subsystem has no root or the tree passes a limit.
  Tree(const Graph& graph, SubsystemId subsystem, Spare spare = Spare::at_the_root);

  SubsystemId subsystem() const { return subsystem_; }
  std::size_t size() const { return positions_.size(); }  // gaps included
  unsigned height() const { return height_; }             // the number of levels

  VertexId vertex(TreePosition position) const { return positions_[index_of(position)].vertex; }
  TreePosition parent(TreePosition position) const { return parent(block_bit(position).block); }
  unsigned depth(TreePosition position) const {
    return blocks_[index_of(block_bit(position).block)].depth;
  }
  // One past the run of positions that belong to the subtree, gaps included.
  TreePosition end(TreePosition position) const {
    return is_branch(position) ? branches_[branch(position)].end
                               : TreePosition(index_of(position) + 1);
  }
  // The next position in depth-first order, and the first that follows the subtree. Past the last
  // vertex, both give the end of the root.
  TreePosition next(TreePosition position) const {
    return skip_gap(TreePosition(index_of(position) + 1));
  }
  TreePosition after(TreePosition position) const { return skip_gap(end(position)); }
  // The number that the position would have in a tree without gaps.
  std::size_t ordinal(TreePosition position) const;
  bool is_beneath(TreePosition position, TreePosition top) const {
    return top < position && position < end(top);
  }
  // The lowest position whose subtree holds both, the first of which must not be the later.
  TreePosition common_top(TreePosition first, TreePosition last) const {
    while (last >= end(first)) first = parent(first);
    return first;
  }
  // The nearest `node` strictly above, or nowhere.
  TreePosition node_above(TreePosition position) const {
    return blocks_[index_of(block_bit(position).block)].node;
  }

  // The vertex's first position, or nowhere if it lies outside the tree.
  TreePosition position_of(VertexId vertex) const { return first_positions_[index_of(vertex)]; }
  // The positions of those that lie in the tree and beneath none of the others, in tree order.
  std::vector<TreePosition> topmost(std::span<const VertexId> vertices) const;
  // All positions of a vertex that has several, in tree order; otherwise empty.
  std::span<const TreePosition> aliases(TreePosition position) const;

  // For the library's own searches by name, rank and property.
  TreeIndex& index() const { return *index_; }

  template <class Visit>
  void for_each_position(VertexId vertex, Visit visit) const {
    const TreePosition first = position_of(vertex);
    if (first == nowhere) return;
    const auto all = aliases(first);
    std::ranges::for_each(all.empty() ? std::span(&first, 1) : all, visit);
  }

  SubtreeClassId class_id(TreePosition position) const {
    const std::uint32_t tag = positions_[index_of(position)].tag;
    return tag & leaf_tag ? SubtreeClassId(tag & ~leaf_tag) : branches_[tag].subtree;
  }
  const SubtreeClass& class_of(SubtreeClassId subtree) const { return classes_[index_of(subtree)]; }
  const SubtreeClass& class_of(TreePosition position) const { return class_of(class_id(position)); }
  std::span<const SubtreeClass> classes() const { return classes_; }
  // Classes that differ only in sizes and counts are of one family. Even a machine of unlike nodes
  // has few, so they answer the questions of which types lie where. Each is given as a class with
  // the largest amounts and counts among its members, and with one part for each family in it.
  std::span<const SubtreeClass> families() const { return families_; }
  TypeId type(TreePosition position) const { return class_of(position).type; }
  // Amounts of a type count thousandths if any vertex of the type is divisible.
  Amount scale(TypeId type) const { return scales_[index_of(type)]; }

  // Inner vertices and divisible pools are branches: the positions that need a planner of their
  // own.
  std::size_t branch_count() const { return branches_.size(); }
  bool is_branch(TreePosition position) const {
    return !(positions_[index_of(position)].tag & leaf_tag);
  }
  std::uint32_t branch(TreePosition position) const { return positions_[index_of(position)].tag; }
  const SubtreeClass& branch_class(std::uint32_t branch) const {
    return class_of(branches_[branch].subtree);
  }

  // How many positions from this one on, at least 1, are known to be leaves of one class in one
  // block, whose vertices have numbers in a row. What holds for the first mostly holds for all.
  std::uint32_t run_length(TreePosition position) const {
    return std::min<std::uint32_t>(positions_.run_length(index_of(position)),
                                   block_width - block_bit(position).bit);
  }

  std::size_t block_count() const { return blocks_.size(); }
  BlockBit block_bit(TreePosition position) const {
    const std::uint32_t block_bit = positions_[index_of(position)].block_bit;
    return {BlockId(block_bit / block_width), block_bit % block_width};
  }
  // The blocks of the children. Those of `nowhere` hold the root alone.
  BlockRange blocks(TreePosition position) const {
    if (position == nowhere) return {0, 1};
    return is_branch(position) ? branches_[branch(position)].blocks : BlockRange{};
  }
  TreePosition parent(BlockId block) const { return blocks_[index_of(block)].parent; }
  TreePosition member(BlockId block, unsigned bit) const {
    const Block& own = blocks_[index_of(block)];
    return TreePosition{std::uint32_t(own.parent) + member_offsets_[own.first_member + bit]};
  }
  std::span<const Group> groups(BlockId block) const {
    return layouts_[blocks_[index_of(block)].layout];
  }
  Mask members(BlockId block) const {
    Mask all = 0;
    for (const Group& group : groups(block)) all |= group.members;
    return all;
  }
  // The members that are of the type, and those that have it somewhere beneath them.
  std::pair<Mask, Mask> members_of_and_above(BlockId block, TypeId type) const {
    Mask of_the_type = 0, above_it = 0;
    for (const auto [id, members] : groups(block)) {
      of_the_type |= class_of(id).type == type ? members : 0;
      above_it |= class_of(id).total_index(type) ? members : 0;
    }
    return {of_the_type, above_it};
  }

  template <class Visit>
  void for_each_child(TreePosition position, Visit visit) const {
    for (TreePosition child = next(position), last = end(position); child < last;
         child = after(child))
      visit(child);
  }
  // Visits the top and all beneath it, in depth-first order.
  template <class Visit>
  void for_each_in(TreePosition top, Visit visit) const {
    for (const TreePosition last = end(top); top < last; top = next(top)) visit(top);
  }

  // Positions that no vertex has.
  struct Gap {
    TreePosition first, end;
    std::uint32_t total = 0;  // the length of this gap and of all before it
  };
  std::span<const Gap> gaps() const { return gaps_; }  // rising, and no two meet

  // Changes in place, which leave all other vertices their positions. The graph has changed
  // already, no vertex has two parents, and every parent keeps the same types beneath it.
  bool has_room(TreePosition parent, std::size_t children, std::size_t positions) const;
  void graft(const Graph& graph, std::span<const std::pair<TreePosition, VertexId>> children);
  void cut(const Graph& graph, std::span<const TreePosition> tops);
  // Goes up when such a change gives another id to the class of a subtree that it did not touch.
  std::uint64_t class_numbering() const { return class_numbering_; }

 private:
  class Builder;
  class Editor;
  static constexpr std::uint32_t leaf_tag = 1U << 31;

  struct PositionRecord {
    VertexId vertex = no_vertex;  // in a gap
    std::uint32_t block_bit = 0;
    std::uint32_t tag = leaf_tag;  // the index of its branch, or leaf_tag and its subtree class

    PositionRecord after(std::size_t steps) const {
      return {VertexId(index_of(vertex) + steps), std::uint32_t(block_bit + steps), tag};
    }
    friend bool operator==(const PositionRecord&, const PositionRecord&) = default;
  };
  struct Branch {
    BlockRange blocks;
    SubtreeClassId subtree;
    TreePosition end;
  };
  struct Block {
    TreePosition parent, node;  // a block that has left has no parent
    std::uint32_t first_member, layout, depth;
  };

  void find_families();
  TreePosition skip_gap(TreePosition position) const {
    const bool is_in_gap = index_of(position) < size() && vertex(position) == no_vertex;
    return is_in_gap ? std::ranges::upper_bound(gaps_, position, {}, &Gap::end)->end : position;
  }

  SubsystemId subsystem_;
  unsigned height_ = 1;
  RunArray<PositionRecord> positions_;
  std::vector<TreePosition> first_positions_;
  // How far the members of blocks lie behind their parents. Parents of cores and the like share
  // them.
  std::vector<std::uint32_t> member_offsets_;
  std::vector<Branch> branches_;
  std::vector<Block> blocks_;
  std::vector<SubtreeClass> classes_, families_;
  std::vector<std::vector<Group>> layouts_;
  std::map<std::vector<Group>, std::uint32_t> layout_numbers_;
  std::vector<Gap> gaps_;
  std::uint64_t class_numbering_ = 0;
  std::vector<Amount> scales_;
  std::unordered_map<VertexId, std::vector<TreePosition>> aliases_;
  std::shared_ptr<TreeIndex> index_;
};

// The number of the lowest member of a mask, which it takes out.
inline unsigned pop_lowest(Mask& mask) {
  const unsigned bit = std::countr_zero(mask);
  mask &= mask - 1;
  return bit;
}

inline unsigned pop_highest(Mask& mask) {
  const unsigned bit = block_width - 1 - std::countl_zero(mask);
  mask ^= Mask{1} << bit;
  return bit;
}

}  // namespace canopy
