// Tree::graft and Tree::cut, which change a tree in place. A subtree that leaves becomes a gap, and
// one that joins fills the gap behind its last sibling. Only their ancestors get new classes.
#include <map>

#include "resource/tree_builder.hpp"
#include "resource/tree_index.hpp"

namespace canopy {
namespace {

// The last block in use is never empty.
BlockBit last_child_of(const Tree& tree, TreePosition parent) {
  const BlockId block{tree.blocks(parent).end - 1};
  return {block, unsigned(std::bit_width(tree.members(block)) - 1)};
}

}  // namespace

class Tree::Editor {
 public:
  Editor(Tree& tree, const Graph& graph)
      : tree_(tree),
        builder_(tree, graph, Spare::at_the_root),
        old_classes_(tree.classes_.size()) {}

  void graft(TreePosition parent, VertexId child) {
    BlockBit at = last_child_of(tree_, parent);
    const TreePosition first = tree_.end(tree_.member(at.block, at.bit));
    Mask siblings = tree_.members(at.block);
    if (++at.bit == block_width) {
      at = {BlockId{tree_.branches_[tree_.branch(parent)].blocks.end++}, 0};
      siblings = 0;
    }
    const TreePosition end = builder_.add_subtree(child, first, at);
    fill_gap(first, end);
    tree_.branches_[tree_.branch(root_position)].end = TreePosition(tree_.size());
    builder_.lay_out(at.block, siblings | at.mask());
    note_change(parent, at.block);
  }

  void cut(TreePosition top) {
    const TreePosition parent = tree_.parent(top), end = tree_.end(top);
    const BlockBit at = tree_.block_bit(top);
    builder_.lay_out(at.block, tree_.members(at.block) & ~at.mask());
    BlockRange& blocks = tree_.branches_[tree_.branch(parent)].blocks;
    while (tree_.members(BlockId{blocks.end - 1}) == 0) --blocks.end;
    tree_.for_each_in(top, [&](TreePosition position) { vacate(position); });
    builder_.add_gap(top, end);
    note_change(parent);
  }

  void finish() {
    // The map goes by falling position, so a parent comes after its children.
    for (const auto& [position, first_with_new_members] : changed_) {
      builder_.classify(position, first_with_new_members);
      const BlockId block = tree_.block_bit(position).block;
      builder_.lay_out(block, tree_.members(block));
      if (position != root_position) note_change(tree_.parent(position));
    }
    builder_.count_gaps();
    drop_unused_classes();
    tree_.find_families();
    tree_.index_ = std::make_shared<TreeIndex>();
  }

 private:
  static constexpr SubtreeClassId unused{~0U};
  static constexpr BlockId no_block{~0U};  // it comes after all

  void note_change(TreePosition parent, BlockId with_new_member = no_block) {
    BlockId& first = changed_.try_emplace(parent, with_new_member).first->second;
    first = std::min(first, with_new_member);
  }

  // The gap may have begun earlier, with the spare places of the sibling before.
  void fill_gap(TreePosition first, TreePosition end) {
    const auto gap = std::ranges::upper_bound(tree_.gaps_, first, {}, &Gap::end);
    if (gap == tree_.gaps_.end()) return;
    const Gap whole = *gap;
    tree_.gaps_.erase(gap);
    if (whole.first < first) builder_.add_gap(whole.first, first);
    if (end < whole.end) builder_.add_gap(end, whole.end);
  }

  void vacate(TreePosition position) {
    for (std::size_t block = tree_.blocks(position).first;
         block < tree_.block_count() && tree_.blocks_[block].parent == position; ++block)
      tree_.blocks_[block].parent = nowhere;
    tree_.first_positions_[index_of(tree_.vertex(position))] = nowhere;
    tree_.positions_.set(index_of(position), {});
  }

  // Requests are compiled from the classes, which must tell of nothing that is gone. The others
  // keep their order, so parts still come before what they are part of.
  void drop_unused_classes() {
    new_ids_.assign(tree_.classes_.size(), unused);
    find_examples(root_position);
    std::uint32_t kept = 0;
    for (std::uint32_t id = 0; id < new_ids_.size(); ++id) {
      if (new_ids_[id] == unused) continue;
      for (SubtreeClass::Part& part : tree_.classes_[id].parts) part.subtree = moved(part.subtree);
      new_ids_[id] = SubtreeClassId{kept};
      if (kept != id) tree_.classes_[kept] = std::move(tree_.classes_[id]);
      if (kept++ != id && id < old_classes_) ++tree_.class_numbering_;
    }
    tree_.classes_.resize(kept);
    renumber(BlockId{0});
  }

  void find_examples(TreePosition position) {
    const SubtreeClassId id = tree_.class_id(position);
    new_ids_[index_of(id)] = id;
    tree_.classes_[index_of(id)].example = position;
    const BlockRange blocks = tree_.blocks(position);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i)
      for (const auto [subtree, members] : tree_.groups(BlockId{i}))
        if (moved(subtree) == unused)
          find_examples(tree_.member(BlockId{i}, std::countr_zero(members)));
  }

  // If a class keeps its id, so do all that lie in it, as theirs are lower.
  void renumber(BlockId block) {
    const auto has_moved = [&](const Group& group) {
      return moved(group.subtree) != group.subtree;
    };
    if (std::ranges::none_of(tree_.groups(block), has_moved)) return;
    std::vector<Group> groups(tree_.groups(block).begin(), tree_.groups(block).end());
    for (Group& group : groups) {
      for (Mask members = has_moved(group) ? group.members : 0; members != 0;)
        renumber(tree_.member(block, pop_lowest(members)), moved(group.subtree));
      group.subtree = moved(group.subtree);
    }
    builder_.set_layout(block, groups);
  }

  void renumber(TreePosition position, SubtreeClassId id) {
    if (tree_.is_branch(position)) {
      tree_.branches_[tree_.branch(position)].subtree = id;
    } else {
      PositionRecord leaf = tree_.positions_[index_of(position)];
      leaf.tag = leaf_tag | std::uint32_t(id);
      tree_.positions_.set(index_of(position), leaf);
    }
    const BlockRange blocks = tree_.blocks(position);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i) renumber(BlockId{i});
  }

  SubtreeClassId moved(SubtreeClassId id) const { return new_ids_[index_of(id)]; }

  Tree& tree_;
  Builder builder_;
  const std::size_t old_classes_;
  // Those beneath which something has changed, each with its first block that has new members.
  std::map<TreePosition, BlockId, std::greater<>> changed_;
  std::vector<SubtreeClassId> new_ids_;
};

// The last spare block stays unused, since it is the mark that the others have room for 64.
bool Tree::has_room(TreePosition parent, std::size_t children, std::size_t positions) const {
  if (class_of(parent).is_leaf()) return false;
  const BlockBit last = last_child_of(*this, parent);
  const std::size_t mark = index_of(last.block) + (last.bit + children) / block_width + 1;
  return mark < block_count() && blocks_[mark].parent == parent &&
         (parent == root_position ||
          index_of(end(member(last.block, last.bit))) + positions <= index_of(end(parent)));
}

void Tree::graft(const Graph& graph, std::span<const std::pair<TreePosition, VertexId>> children) {
  Editor editor(*this, graph);
  for (const auto& [parent, child] : children) editor.graft(parent, child);
  editor.finish();
}

void Tree::cut(const Graph& graph, std::span<const TreePosition> tops) {
  Editor editor(*this, graph);
  for (const TreePosition top : tops) editor.cut(top);
  editor.finish();
}

}  // namespace canopy
