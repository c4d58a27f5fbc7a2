#include "resource/tree.hpp"

#include <fmt/core.h>

#include <boost/container_hash/hash.hpp>
#include <map>
#include <tuple>
#include <utility>

#include "resource/error.hpp"
#include "resource/limits.hpp"
#include "resource/tree_index.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {

class Tree::Builder {
 public:
  Builder(Tree& tree, const Graph& graph) : tree_(tree), graph_(graph) {}

  void build() {
    const VertexId root = graph_.root(tree_.subsystem_);
    if (root == no_vertex)
      throw InputError(fmt::format("the machine has no root in the subsystem '{}'",
                                   graph_.subsystem_name(tree_.subsystem_)));
    intern_kinds();
    reserve_positions(root);
    tree_.blocks_.push_back({nowhere, nowhere, 0, 0, 0});
    tree_.members_.push_back(root_position);
    add_position(root, 0, 0, false);
    lay_out(0, 1);
  }

 private:
  using Key = std::vector<std::uint64_t>;
  template <class Id>
  using Interned = std::unordered_map<Key, Id, boost::hash<Key>>;

  ChildRange children(VertexId vertex) const { return graph_.children(tree_.subsystem_, vertex); }

  // Kinds that differ only in their basename make the same subtree classes.
  void intern_kinds() {
    std::map<std::tuple<TypeId, Amount, std::string_view, bool>, std::uint32_t> classes;
    tree_.scales_.assign(graph_.type_count(), 1);
    for (std::uint32_t i = 0; i < graph_.kind_count(); ++i) {
      const Kind& kind = graph_.kind(KindId(i));
      const auto key =
          std::tuple(kind.type, kind.size, std::string_view(kind.unit), kind.divisible);
      kind_classes_.push_back(classes.try_emplace(key, i).first->second);
      if (kind.divisible) tree_.scales_[index_of(kind.type)] = parts_per_unit;
    }
    plain_leaves_.resize(graph_.kind_count());
    last_ids_.resize(graph_.type_count());
    node_type_ = graph_.type_or_none("node");
  }

  // Vertices with several parents can unfold into exponentially many positions, so they are counted
  // before any is made.
  void reserve_positions(VertexId root) {
    std::vector<std::uint32_t> counts(graph_.vertex_count());
    const std::size_t positions = count_positions(root, 0, counts);
    tree_.positions_.reserve(positions);
    tree_.members_.reserve(positions);
    counts = {};
    tree_.first_positions_.assign(graph_.vertex_count(), nowhere);
  }

  std::size_t count_positions(VertexId vertex, unsigned depth, std::vector<std::uint32_t>& counts) {
    require_depth(vertex, depth);
    std::size_t positions = 1;
    for (const VertexId child : children(vertex)) {
      std::uint32_t& count = counts[index_of(child)];
      if (count != 0)
        tree_.aliases_[child];
      else
        count = children(child).empty() ? 1 : count_positions(child, depth + 1, counts);
      positions += count;
    }
    if (positions > graph_.vertex_count() + limits::alias_positions)
      throw InputError(fmt::format(
          "vertices with several parents are reached by too many routes beneath {} (limit {})",
          graph_.name(vertex), limits::alias_positions));
    return positions;
  }

  void require_depth(VertexId vertex, unsigned depth) const {
    if (depth > limits::machine_depth)
      throw InputError(fmt::format("{} lies deeper than the limit of {} levels",
                                   graph_.name(vertex), limits::machine_depth));
  }

  void add_position(VertexId vertex, std::uint32_t block_bit, unsigned depth,
                    bool parent_has_aliases) {
    const TreePosition position{std::uint32_t(tree_.positions_.size())};
    TreePosition& first = tree_.first_positions_[index_of(vertex)];
    first = std::min(first, position);
    const bool has_aliases =
        parent_has_aliases || (!tree_.aliases_.empty() && tree_.aliases_.contains(vertex));
    if (has_aliases) tree_.aliases_[vertex].push_back(position);

    const auto below = children(vertex);
    const KindId kind = graph_.kind_id(vertex);
    if (below.empty() && !graph_.kind(kind).divisible) {
      std::optional<SubtreeClassId>& plain = plain_leaves_[index_of(kind)];
      if (!plain && !has_aliases) plain = intern_class(position, kind, {}, false);
      const SubtreeClassId subtree = has_aliases ? intern_class(position, kind, {}, true) : *plain;
      tree_.positions_.push_back({vertex, block_bit, leaf_tag | std::uint32_t(subtree)});
      return;
    }
    require_depth(vertex, depth);
    const auto branch = std::uint32_t(tree_.branches_.size());
    tree_.positions_.push_back({vertex, block_bit, branch});
    const BlockRange blocks = add_blocks(position, below.size(), depth + 1);
    tree_.branches_.push_back({blocks, SubtreeClassId{}});

    const std::size_t first_member = tree_.members_.size();
    tree_.members_.resize(first_member + below.size());
    for (std::uint32_t i = 0; i < below.size(); ++i) {
      tree_.members_[first_member + i] = TreePosition(tree_.positions_.size());
      add_position(below[i], blocks.first * block_width + i, depth + 1, has_aliases);
    }
    for (std::uint32_t block = blocks.first; block < blocks.end; ++block)
      lay_out(block, std::min<std::size_t>(below.size() - (block - blocks.first) * block_width,
                                           block_width));
    tree_.branches_[branch].subtree = intern_class(position, kind, blocks, has_aliases);
  }

  BlockRange add_blocks(TreePosition parent, std::size_t members, unsigned depth) {
    const auto first = std::uint32_t(tree_.blocks_.size());
    if (members > 0) tree_.height_ = std::max(tree_.height_, depth + 1);
    const bool is_node = graph_.type(tree_.vertex(parent)) == node_type_;
    const TreePosition node = is_node ? parent : tree_.node_above(parent);
    for (std::size_t done = 0; done < members; done += block_width)
      tree_.blocks_.push_back(
          {parent, node, std::uint32_t(tree_.members_.size() + done), 0, depth});
    if (tree_.blocks_.size() > limits::inner_vertices)
      throw InputError(fmt::format("the machine has more inner vertices than the limit of {}",
                                   limits::inner_vertices));
    return {first, std::uint32_t(tree_.blocks_.size())};
  }

  void lay_out(std::uint32_t block, std::size_t members) {
    groups_.clear();
    auto group = groups_.end();
    for (unsigned bit = 0; bit < members; ++bit) {
      const SubtreeClassId subtree = tree_.class_id(tree_.member(BlockId(block), bit));
      if (group == groups_.end() || group->subtree != subtree)
        group = std::ranges::find(groups_, subtree, &Group::subtree);
      if (group == groups_.end()) group = groups_.insert(group, {subtree, 0});
      group->members |= Mask{1} << bit;
    }
    key_.clear();
    for (const Group& each : groups_)
      key_.insert(key_.end(), {index_of(each.subtree), each.members});
    const auto [layout, is_new] = layouts_.try_emplace(key_, tree_.layouts_.size());
    if (is_new) tree_.layouts_.push_back(groups_);
    tree_.blocks_[block].layout = layout->second;
  }

  SubtreeClassId intern_class(TreePosition position, KindId kind, BlockRange blocks,
                              bool has_aliases) {
    gather_parts(blocks);
    const auto [ids_rise, uniq_ids_rise] =
        parts_.empty() ? std::pair(true, true) : child_order(tree_.vertex(position));
    key_.assign({kind_classes_[index_of(kind)], ids_rise, uniq_ids_rise, has_aliases});
    for (const SubtreeClass::Part& part : parts_)
      key_.insert(key_.end(), {index_of(part.subtree), part.count});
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

  void gather_parts(BlockRange blocks) {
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

  std::pair<bool, bool> child_order(VertexId parent) {
    constexpr auto none = std::numeric_limits<std::int64_t>::min();
    for (const SubtreeClass::Part& part : parts_)
      last_ids_[index_of(tree_.class_of(part.subtree).type)] = none;
    bool ids_rise = true, uniq_ids_rise = true;
    std::int64_t last_uniq_id = none;
    for (const VertexId child : children(parent)) {
      const std::int64_t id = graph_.vertices().id(child),
                         uniq_id = graph_.vertices().uniq_id(child);
      ids_rise &= std::exchange(last_ids_[index_of(graph_.type(child))], id) < id;
      uniq_ids_rise &= std::exchange(last_uniq_id, uniq_id) < uniq_id;
    }
    return {ids_rise, uniq_ids_rise};
  }

  SubtreeClass make_class(const Kind& kind) const {
    SubtreeClass subtree{
        .type = kind.type, .size = kind.size, .unit = kind.unit, .divisible = kind.divisible};
    add_checked(subtree.amount, kind.size, tree_.scale(kind.type), kind.type);
    subtree.parts = parts_;
    subtree.positions = 1;
    std::map<TypeId, Amount> totals;
    for (const auto [id, count] : parts_) {
      const SubtreeClass& part = tree_.class_of(id);
      add_checked(totals[part.type], part.amount, count, part.type);
      for (const Total& total : part.totals)
        add_checked(totals[total.type], total.amount, count, total.type);
      subtree.positions += part.positions * count;
      subtree.has_nodes |= part.has_nodes || graph_.is_node_type(part.type);
      subtree.multi_parent |= part.multi_parent;
    }
    for (const auto& [type, amount] : totals) subtree.totals.push_back({type, amount});
    return subtree;
  }

  void add_checked(Amount& sum, Amount amount, Amount times, TypeId type) const {
    Amount product = 0;
    if (__builtin_mul_overflow(amount, times, &product) ||
        __builtin_add_overflow(sum, product, &sum))
      throw InputError(fmt::format("the sizes of all vertices of type '{}' add up past 63 bits",
                                   graph_.type_name(type)));
  }

  Tree& tree_;
  const Graph& graph_;
  TypeId node_type_ = no_type;
  std::vector<std::uint32_t> kind_classes_;
  std::vector<std::optional<SubtreeClassId>> plain_leaves_;  // by kind
  Interned<SubtreeClassId> classes_;
  Interned<std::uint32_t> layouts_;

  // Scratch, which no call keeps across the recursion.
  Key key_;
  std::vector<Group> groups_;
  std::vector<SubtreeClass::Part> parts_;
  std::vector<std::int64_t> last_ids_;  // by type
};

Tree::Tree(const Graph& graph, SubsystemId subsystem)
    : subsystem_(subsystem), index_(std::make_shared<TreeIndex>()) {
  Builder(*this, graph).build();
}

std::span<const TreePosition> Tree::aliases(TreePosition position) const {
  if (aliases_.empty()) return {};
  const auto found = aliases_.find(vertex(position));
  return found == aliases_.end() ? std::span<const TreePosition>{} : found->second;
}

}  // namespace canopy
