#include "resource/tree_builder.hpp"

#include <fmt/core.h>

#include <numeric>
#include <tuple>
#include <utility>

#include "resource/error.hpp"
#include "resource/headroom.hpp"
#include "resource/limits.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

// So many members of a block, at least 1, from that one on.
Mask members_in_a_row(unsigned first, std::size_t count) {
  return ~Mask{0} >> (block_width - count) << first;
}

}  // namespace

Tree::Builder::Builder(Tree& tree, const Graph& graph, Spare spare)
    : tree_(tree), graph_(graph), spare_(spare), node_type_(graph.node_type()) {
  intern_kinds();
  for (const SubtreeClass& known : tree.classes_) {
    set_key(graph.kind_id(tree.vertex(known.example)), known.ids_rise, known.uniq_ids_rise, false,
            known.parts);
    classes_.emplace(key_, SubtreeClassId(classes_.size()));
  }
  kinds_with_children_.assign(graph.kind_count(), true);
  grow_to(tree_.first_positions_, graph.id_limit(), nowhere);
}

void Tree::Builder::build() {
  const VertexId root = graph_.root(tree_.subsystem_);
  if (root == no_vertex)
    throw InputError(fmt::format("the machine has no root in the subsystem '{}'",
                                 graph_.subsystem_name(tree_.subsystem_)));
  kinds_with_children_ = graph_.kinds_with_children(tree_.subsystem_);
  if (graph_.may_share_children(tree_.subsystem_)) find_aliases(root);
  tree_.positions_.reserve(graph_.id_limit());
  tree_.branches_.reserve(graph_.id_limit() / 8);
  tree_.blocks_.reserve(graph_.id_limit() / 8);

  tree_.blocks_.push_back({nowhere, nowhere, 0, 0, 0});
  tree_.member_offsets_.push_back(std::uint32_t(root_position) - std::uint32_t(nowhere));
  add_position(root, 0, 0, false);
  lay_out(BlockId{0}, 1);
  count_gaps();
}

TreePosition Tree::Builder::add_subtree(VertexId vertex, TreePosition position, BlockBit at) {
  const Block& block = tree_.blocks_[index_of(at.block)];
  tree_.member_offsets_[block.first_member + at.bit] = index_of(position) - index_of(block.parent);
  next_ = index_of(position);
  add_position(vertex, index_of(at.block) * block_width + at.bit, block.depth, false);
  return TreePosition{next_};
}

// Kinds that differ only in their basename make the same subtree classes.
void Tree::Builder::intern_kinds() {
  std::map<std::tuple<TypeId, Amount, std::string_view, bool>, std::uint32_t> classes;
  tree_.scales_.assign(graph_.type_count(), 1);
  for (std::uint32_t i = 0; i < graph_.kind_count(); ++i) {
    const Kind& kind = graph_.kind(KindId(i));
    const auto key = std::tuple(kind.type, kind.size, std::string_view(kind.unit), kind.divisible);
    kind_classes_.push_back(classes.try_emplace(key, i).first->second);
    if (kind.divisible) tree_.scales_[index_of(kind.type)] = parts_per_unit;
  }
  plain_leaves_.resize(graph_.kind_count());
  last_ids_.resize(graph_.type_count());
}

// Vertices with several parents can unfold into exponentially many positions, so they are counted
// before any is made.
void Tree::Builder::find_aliases(VertexId root) {
  std::vector<std::uint32_t> counts(graph_.id_limit());
  count_positions(root, 0, counts);
}

std::size_t Tree::Builder::count_positions(VertexId vertex, unsigned depth,
                                           std::vector<std::uint32_t>& counts) {
  require_depth(vertex, depth);
  std::size_t positions = 1;
  for (const VertexId child : children(vertex)) {
    std::uint32_t& count = counts[index_of(child)];
    if (count != 0)
      tree_.aliases_[child];
    else
      count = is_leaf(child) ? 1 : count_positions(child, depth + 1, counts);
    positions += count;
  }
  if (positions > graph_.vertex_count() + limits::alias_positions)
    throw InputError(fmt::format(
        "vertices with several parents are reached by too many routes beneath {} (limit {})",
        graph_.name(vertex), limits::alias_positions));
  return positions;
}

void Tree::Builder::require_depth(VertexId vertex, unsigned depth) const {
  if (depth > limits::machine_depth)
    throw InputError(fmt::format("{} lies deeper than the limit of {} levels", graph_.name(vertex),
                                 limits::machine_depth));
}

void Tree::Builder::add_position(VertexId vertex, std::uint32_t block_bit, unsigned depth,
                                 bool parent_has_aliases) {
  const TreePosition position{next_++};
  TreePosition& first = tree_.first_positions_[index_of(vertex)];
  first = std::min(first, position);
  const bool has_aliases =
      parent_has_aliases || (!tree_.aliases_.empty() && tree_.aliases_.contains(vertex));
  if (has_aliases) tree_.aliases_[vertex].push_back(position);

  const KindId kind = graph_.kind_id(vertex);
  if (!is_leaf(vertex) || graph_.kind(kind).divisible) {
    tree_.positions_.set(index_of(position),
                         {vertex, block_bit, std::uint32_t(tree_.branches_.size())});
    return add_branch(position, depth, has_aliases);
  }
  std::optional<SubtreeClassId>& plain = plain_leaves_[index_of(kind)];
  if (!plain && !has_aliases) plain = intern_class(position, kind, {}, false);
  const SubtreeClassId subtree = has_aliases ? intern_class(position, kind, {}, true) : *plain;
  tree_.positions_.set(index_of(position), {vertex, block_bit, leaf_tag | std::uint32_t(subtree)});
}

// The same, at the end of the tree, for a run of leaves like one that has come before.
void Tree::Builder::add_plain_leaves(PositionRecord first, std::uint32_t count) {
  tree_.positions_.append(first, count);
  const std::uint32_t first_position = std::exchange(next_, next_ + count);
  const auto positions = tree_.first_positions_.begin() + index_of(first.vertex);
  for (std::uint32_t i = 0; i < count; ++i) positions[i] = TreePosition{first_position + i};
}

// How many children from that one on are a run of the graph's vertices.
std::uint32_t Tree::Builder::like_children(ChildRange children, std::size_t first) const {
  const auto numbers = children.base().subspan(first);
  const std::size_t most = std::min(numbers.size(), graph_.vertices().run_length(children[first]));
  std::uint32_t count = 1;
  while (count < most && numbers[count] == numbers[0] + count) ++count;
  return count;
}

void Tree::Builder::add_branch(TreePosition position, unsigned depth, bool has_aliases) {
  const VertexId vertex = tree_.vertex(position);
  require_depth(vertex, depth);
  const auto below = children(vertex);
  const auto is_node = [&](VertexId child) { return graph_.type(child) == node_type_; };
  const bool is_root = position == root_position;
  const bool has_spare = is_root ? !below.empty()
                                 : spare_ == Spare::beside_all_nodes && tree_.aliases_.empty() &&
                                       std::ranges::any_of(below, is_node);
  const BlockRange blocks = add_blocks(position, below.size(), depth + 1, has_spare);
  tree_.branches_.push_back({blocks});
  add_children(position, blocks, depth + 1, has_aliases);
  for (std::uint32_t block = blocks.first; block < blocks.end; ++block) {
    const std::size_t left = below.size() - std::size_t{block - blocks.first} * block_width;
    lay_out(BlockId{block}, left >= block_width ? ~Mask{0} : (Mask{1} << left) - 1);
  }
  // The root needs no spare positions, as the tree can grow at its end.
  if (has_spare && !is_root) {
    const std::uint32_t used = next_ - index_of(position);
    const TreePosition first{std::exchange(next_, next_ + used / 4 + 2 * used / below.size())};
    while (tree_.size() < next_) tree_.positions_.append({});
    add_gap(first, TreePosition{next_});
  }
  Branch& branch = tree_.branches_[tree_.branch(position)];
  branch.subtree = intern_class(position, graph_.kind_id(vertex), blocks, has_aliases);
  branch.end = TreePosition{next_};
  // Only where there are nodes can a graft come and change the offsets.
  const SubtreeClass& subtree = tree_.class_of(branch.subtree);
  if (!has_spare && !subtree.has_nodes && subtree.positions == 1 + below.size())
    share_offsets(blocks, below.size());
}

void Tree::Builder::add_children(TreePosition parent, BlockRange blocks, unsigned depth,
                                 bool has_aliases) {
  const auto below = children(tree_.vertex(parent));
  for (std::uint32_t i = 0, count = 0; i < below.size(); i += count) {
    const KindId kind = graph_.kind_id(below[i]);
    const auto plain = plain_leaves_[index_of(kind)];
    const bool are_plain = plain && !kinds_with_children_[index_of(kind)] && tree_.aliases_.empty();
    count = are_plain ? like_children(below, i) : 1;
    const auto offsets =
        tree_.member_offsets_.begin() + tree_.blocks_[blocks.first].first_member + i;
    std::iota(offsets, offsets + count, next_ - index_of(parent));
    const std::uint32_t block_bit = blocks.first * block_width + i;
    if (are_plain)
      add_plain_leaves({below[i], block_bit, leaf_tag | std::uint32_t(*plain)}, count);
    else
      add_position(below[i], block_bit, depth, has_aliases);
  }
}

// The members take one position each, and their offsets are the last that have been made.
void Tree::Builder::share_offsets(BlockRange blocks, std::size_t members) {
  const std::size_t own = tree_.member_offsets_.size() - members;
  if (members > shared_offsets_) {
    first_shared_offset_ = own;
    shared_offsets_ = members;
    return;
  }
  for (std::uint32_t block = blocks.first; block < blocks.end; ++block)
    tree_.blocks_[block].first_member -= own - first_shared_offset_;
  tree_.member_offsets_.resize(own);
}

// Spare blocks follow those in use, and have the same parent.
BlockRange Tree::Builder::add_blocks(TreePosition parent, std::size_t members, unsigned depth,
                                     bool has_spare) {
  const auto first = std::uint32_t(tree_.blocks_.size());
  if (members > 0) tree_.height_ = std::max(tree_.height_, depth + 1);
  const bool is_node = graph_.type(tree_.vertex(parent)) == node_type_;
  const TreePosition node = is_node ? parent : tree_.node_above(parent);
  const auto used = std::uint32_t((members + block_width - 1) / block_width);
  const std::size_t spare = has_spare ? 2 + used : 0;
  for (std::size_t block = 0; block < used + spare; ++block)
    tree_.blocks_.push_back({parent, node,
                             std::uint32_t(tree_.member_offsets_.size() + block * block_width), 0,
                             depth});
  grow_to(tree_.member_offsets_,
          tree_.member_offsets_.size() + (has_spare ? (used + spare) * block_width : members));
  spare_blocks_ += spare;
  if (tree_.blocks_.size() - spare_blocks_ > limits::inner_vertices)
    throw InputError(fmt::format("the machine has more inner vertices than the limit of {}",
                                 limits::inner_vertices));
  return {first, first + used};
}

void Tree::Builder::lay_out(BlockId block, Mask members) {
  groups_.clear();
  auto group = groups_.end();
  while (members != 0) {
    const unsigned bit = std::countr_zero(members);
    const TreePosition first = tree_.member(block, bit);
    const SubtreeClassId subtree = tree_.class_id(first);
    const Mask run = members & members_in_a_row(bit, tree_.run_length(first));
    members &= ~run;
    if (group == groups_.end() || group->subtree != subtree)
      group = std::ranges::find(groups_, subtree, &Group::subtree);
    if (group == groups_.end()) group = groups_.insert(group, {subtree, 0});
    group->members |= run;
  }
  set_layout(block, groups_);
}

void Tree::Builder::set_layout(BlockId block, const std::vector<Group>& groups) {
  const auto [layout, is_new] = tree_.layout_numbers_.try_emplace(groups, tree_.layouts_.size());
  if (is_new) tree_.layouts_.push_back(groups);
  tree_.blocks_[index_of(block)].layout = layout->second;
}

// Among the members that were there before, ids that rose still do, whichever have left.
void Tree::Builder::classify(TreePosition branch, BlockId first_with_new_members) {
  const SubtreeClass& old = tree_.class_of(branch);
  const BlockId first_unchecked =
      old.ids_rise && old.uniq_ids_rise ? first_with_new_members : from_the_start;
  tree_.branches_[tree_.branch(branch)].subtree = intern_class(
      branch, graph_.kind_id(tree_.vertex(branch)), tree_.blocks(branch), false, first_unchecked);
}

// It takes in the gaps that it covers or meets.
void Tree::Builder::add_gap(TreePosition first, TreePosition end) {
  std::vector<Gap>& gaps = tree_.gaps_;
  const auto from = std::ranges::lower_bound(gaps, first, {}, &Gap::end);
  const auto to = std::ranges::upper_bound(gaps, end, {}, &Gap::first);
  if (from < to) {
    first = std::min(first, from->first);
    end = std::max(end, to[-1].end);
  }
  gaps.insert(gaps.erase(from, to), {first, end});
}

void Tree::Builder::count_gaps() {
  std::uint32_t total = 0;
  for (Gap& gap : tree_.gaps_) gap.total = total += index_of(gap.end) - index_of(gap.first);
}

void Tree::Builder::set_key(KindId kind, bool ids_rise, bool uniq_ids_rise, bool has_aliases,
                            std::span<const SubtreeClass::Part> parts) {
  key_.assign({kind_classes_[index_of(kind)], ids_rise, uniq_ids_rise, has_aliases});
  for (const SubtreeClass::Part& part : parts)
    key_.insert(key_.end(), {index_of(part.subtree), part.count});
}

SubtreeClassId Tree::Builder::intern_class(TreePosition position, KindId kind, BlockRange blocks,
                                           bool has_aliases, BlockId first_unchecked) {
  gather_parts(blocks);
  const auto [ids_rise, uniq_ids_rise] =
      parts_.empty() ? std::pair(true, true) : child_order(blocks, first_unchecked);
  set_key(kind, ids_rise, uniq_ids_rise, has_aliases, parts_);
  const auto [known, is_new] = classes_.try_emplace(key_, SubtreeClassId(tree_.classes_.size()));
  if (is_new) {
    SubtreeClass subtree = make_class(graph_.kind(kind));
    subtree.ids_rise = ids_rise;
    subtree.uniq_ids_rise = uniq_ids_rise;
    subtree.multi_parent |= has_aliases;
    subtree.example = position;
    tree_.classes_.push_back(std::move(subtree));
  }
  return known->second;
}

void Tree::Builder::gather_parts(BlockRange blocks) {
  parts_.clear();
  for (std::uint32_t block = blocks.first; block < blocks.end; ++block)
    for (const Group& group : tree_.groups(BlockId(block)))
      parts_.push_back({group.subtree, std::uint32_t(std::popcount(group.members))});
  std::ranges::sort(parts_, {}, &SubtreeClass::Part::subtree);
  std::size_t kept = 0;
  for (const SubtreeClass::Part& part : parts_) {
    if (kept > 0 && parts_[kept - 1].subtree == part.subtree)
      parts_[kept - 1].count += part.count;
    else
      parts_[kept++] = part;
  }
  parts_.resize(kept);
}

// In a block that is known to be in order, only the last member of each class can matter.
std::pair<bool, bool> Tree::Builder::child_order(BlockRange blocks, BlockId first_unchecked) {
  const auto members_to_read = [&](BlockId block) {
    if (block >= first_unchecked) return tree_.members(block);
    Mask last_ones = 0;
    for (const Group& group : tree_.groups(block)) last_ones |= std::bit_floor(group.members);
    return last_ones;
  };
  constexpr auto none = std::numeric_limits<std::int64_t>::min();
  for (const SubtreeClass::Part& part : parts_)
    last_ids_[index_of(tree_.class_of(part.subtree).type)] = none;
  bool ids_rise = true, uniq_ids_rise = true;
  std::int64_t last_uniq_id = none;
  const VertexTable& vertices = graph_.vertices();
  for (std::uint32_t block = blocks.first; block < blocks.end; ++block)
    for (Mask members = members_to_read(BlockId{block}); members != 0;) {
      const unsigned bit = std::countr_zero(members);
      const TreePosition position = tree_.member(BlockId{block}, bit);
      const VertexId first = tree_.vertex(position);
      const std::size_t count =
          std::min<std::size_t>(tree_.run_length(position), vertices.run_length(first));
      const auto last = VertexId(index_of(first) + count - 1);
      members &= ~members_in_a_row(bit, count);
      ids_rise &= std::exchange(last_ids_[index_of(graph_.type(first))], vertices.id(last)) <
                  vertices.id(first);
      uniq_ids_rise &=
          std::exchange(last_uniq_id, vertices.uniq_id(last)) < vertices.uniq_id(first);
    }
  return {ids_rise, uniq_ids_rise};
}

SubtreeClass Tree::Builder::make_class(const Kind& kind) const {
  SubtreeClass subtree{
      .type = kind.type, .size = kind.size, .unit = kind.unit, .divisible = kind.divisible};
  add_checked(subtree.amount, kind.size, tree_.scale(kind.type), kind.type);
  subtree.parts = parts_;
  subtree.positions = 1;
  subtree.is_node = graph_.is_node_type(kind.type);
  std::map<TypeId, Amount> totals;
  for (const auto [id, count] : parts_) {
    const SubtreeClass& part = tree_.class_of(id);
    add_checked(totals[part.type], part.amount, count, part.type);
    for (const Total& total : part.totals)
      add_checked(totals[total.type], total.amount, count, total.type);
    subtree.positions += part.positions * count;
    subtree.nodes += (part.nodes + (part.is_node ? 1 : 0)) * count;
    subtree.multi_parent |= part.multi_parent;
  }
  subtree.has_nodes = subtree.nodes > 0;
  for (const auto& [type, amount] : totals) subtree.totals.push_back({type, amount});
  return subtree;
}

void Tree::Builder::add_checked(Amount& sum, Amount amount, Amount times, TypeId type) const {
  Amount product = 0;
  if (__builtin_mul_overflow(amount, times, &product) || __builtin_add_overflow(sum, product, &sum))
    throw InputError(fmt::format("the sizes of all vertices of type '{}' add up past 63 bits",
                                 graph_.type_name(type)));
}

}  // namespace canopy
