#include "graphs/rv1/execution.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "resource/error.hpp"
#include "resource/text/idset.hpp"
#include "resource/text/json_writer.hpp"
#include "resource/text/quote.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

// Takes positions in print order. A core or GPU waits until the nearest node above it comes by.
class Collector {
 public:
  explicit Collector(const Listing& listing)
      : listing_(listing), graph_(listing.graph), tree_(listing.tree) {
    for (Children& children : waiting_) children.type = graph_.type_or_none(children.name);
  }

  void add(const ClaimRun& run) {
    const Claim& claim = run.claims.back();
    const TreePosition position = claim.place;
    const SubtreeClass& subtree = tree_.class_of(position);
    if (!subtree.is_node && !tree_.is_branch(position)) {
      const TreePosition first = run.claims.front().place;
      // Each step takes away the lowest stretch of members in a row.
      for (Mask left = run.members >> std::countr_zero(run.members); left != 0;
           left &= left + (left & -left)) {
        const int offset = std::countr_zero(left);
        add_leaves(TreePosition(index_of(first) + offset), std::countr_one(left >> offset));
      }
    } else {
      for (const Claim& each : run.claims) add_alone(each);
    }
    if (lists_children(claim, subtree)) last_listed_ = position;
  }

  Execution finish() && {
    auto& nodes = execution_.nodes;
    const auto order = [&](const Execution::Node& node) {
      return std::tuple(node.rank, tree_.vertex(node.position), node.group);
    };
    if (std::ranges::adjacent_find(nodes, std::greater_equal{}, &Execution::Node::rank) !=
        nodes.end()) {
      std::ranges::sort(nodes, {}, order);
      // A node with two parents can have come by twice.
      nodes.erase(std::ranges::unique(nodes, {}, order).begin(), nodes.end());
    }
    if (!nodes.empty() && nodes.front().rank < 0) refuse(nodes.front().position, "rank");
    return std::move(execution_);
  }

 private:
  // So many of a run of the tree.
  struct Siblings {
    TreePosition first;
    std::uint32_t count;
  };
  struct Children {
    std::string_view name;
    TypeId type = no_type;
    std::vector<Siblings> runs;
  };

  void add_alone(const Claim& claim) {
    if (claim.hold == Hold::whole) {
      add_whole(claim.place);
    } else if (claim.hold == Hold::held && stands_for_subtree(claim.place)) {
      forget_beneath(claim.place);
      add_usable(claim.place);
    } else {
      add_position(claim.place);
    }
  }

  bool lists_children(const Claim& claim, const SubtreeClass& subtree) const {
    return std::ranges::any_of(waiting_, [&](const Children& children) {
      return subtree.type == children.type ||
             (claim.hold == Hold::whole && subtree.total_index(children.type));
    });
  }

  bool stands_for_subtree(TreePosition position) const {
    return !listing_.is_find_result && tree_.is_branch(position) &&
           !tree_.is_beneath(last_listed_, position);
  }

  void add_position(TreePosition position) {
    if (tree_.class_of(position).is_node) return add_node(position, take_children(position));
    add_leaves(position, 1);
  }

  void add_leaves(TreePosition first, std::uint32_t count) {
    const TypeId type = tree_.type(first);
    for (Children& children : waiting_)
      if (type == children.type) children.runs.push_back({first, count});
  }

  void add_whole(TreePosition top) {
    const SubtreeClass& subtree = tree_.class_of(top);
    if (subtree.is_leaf()) return add_position(top);
    if (listing_.memo && !subtree.has_nodes && subtree.is_node)
      return add_whole_node(top, *listing_.memo);
    add_whole_beneath(top);
    add_position(top);
  }

  void add_whole_beneath(TreePosition top) {
    for (TreePosition child = tree_.next(top); child < tree_.end(top); child = tree_.after(child)) {
      if (tree_.is_branch(child) || tree_.class_of(child).is_node) {
        add_whole(child);
        continue;
      }
      const std::uint32_t count = tree_.run_length(child);
      add_leaves(child, count);
      child = TreePosition(index_of(child) + count - 1);
    }
  }

  void add_whole_node(TreePosition node, WholeNodeMemo& memo) {
    if (memo.by_branch.size() < tree_.branch_count())
      memo.by_branch.resize(tree_.branch_count(), WholeNodeMemo::unknown);
    std::uint32_t& index = memo.by_branch[tree_.branch(node)];
    if (index == WholeNodeMemo::unknown) {
      add_whole_beneath(node);
      const std::string& text = take_children(node);
      if (memo.children.empty() || memo.children.back() != text) memo.children.push_back(text);
      index = memo.children.size() - 1;
    }
    if (index == last_memo_) return add_to_last_group(node);
    add_node(node, memo.children[index]);
    if (!memo.children[index].empty()) last_memo_ = index;
  }

  // The subtree without what is down or fails the job's constraint.
  void add_usable(TreePosition top) {
    tree_.for_each_child(top, [&](TreePosition child) {
      if (is_usable(child)) add_usable(child);
    });
    add_position(top);
  }

  bool is_usable(TreePosition position) const {
    const VertexId vertex = tree_.vertex(position);
    if (graph_.status(vertex) == Status::down) return false;
    return !listing_.admits || !tree_.class_of(position).is_node || listing_.admits(vertex);
  }

  // In print order, what has come by so far and follows `top` in the tree lies beneath it.
  void forget_beneath(TreePosition top) {
    for (Children& children : waiting_)
      while (!children.runs.empty() && children.runs.back().first > top) children.runs.pop_back();
    auto& nodes = execution_.nodes;
    while (!nodes.empty() && nodes.back().position > top) nodes.pop_back();
  }

  // The node's `children` object, or an empty text if it has none.
  const std::string& take_children(TreePosition node) {
    text_.clear();
    JsonWriter json(text_, listing_.is_compact);
    json.object([&] {
      for (Children& children : waiting_) {
        take_ids(children.runs, node);
        // Flux wants the key `core` even for a rank that has only GPUs.
        if (listing_.grant && children.name == "gpu" && !ids_.empty() && text_ == "{")
          json.key("core").string("");
        if (!ids_.empty())
          json.key(children.name).plain_string([&](std::string& out) { ids_.append_to(out); });
      }
    });
    if (text_ == "{}") text_.clear();
    return text_;
  }

  void take_ids(std::vector<Siblings>& runs, TreePosition node) {
    const VertexTable& vertices = graph_.vertices();
    const auto own = std::ranges::lower_bound(runs, node, {}, &Siblings::first);
    ranges_.clear();
    for (const auto [first, count] : std::ranges::subrange(own, runs.end()))
      for (std::size_t done = 0, length = 0; done < count; done += length) {
        const auto vertex = VertexId(index_of(tree_.vertex(first)) + done);
        length = std::min(count - done, vertices.run_length(vertex));
        const std::int64_t id = vertices.id(vertex);
        if (id < 0) refuse(TreePosition(index_of(first) + done), "id");
        ranges_.push_back({id, id + std::int64_t(length - 1)});
      }
    runs.erase(own, runs.end());
    std::ranges::sort(ranges_, {}, &IdRange::first);
    ids_.clear();
    for (const IdRange range : ranges_) ids_.push_back(range);
  }

  void add_node(TreePosition node, const std::string& children) {
    if (children.empty()) return;
    auto& groups = execution_.groups;
    if (!last_group_ || last_group_->first != children)
      last_group_ = &*groups.try_emplace(children, groups.size()).first;
    last_memo_ = WholeNodeMemo::unknown;
    add_to_last_group(node);
  }

  void add_to_last_group(TreePosition node) {
    execution_.nodes.push_back(
        {graph_.vertices().rank(tree_.vertex(node)), node, last_group_->second});
  }

  [[noreturn]] void refuse(TreePosition position, const std::string& field) const {
    throw InputError(quote(graph_.name(tree_.vertex(position))) + " has no " + field +
                     ", which the R formats need");
  }

  const Listing& listing_;
  const Graph& graph_;
  const Tree& tree_;
  Execution execution_;
  std::array<Children, 2> waiting_{{{"core"}, {"gpu"}}};
  TreePosition last_listed_ = nowhere;  // the last claim that lists a core or a GPU
  const std::pair<const std::string, std::uint32_t>* last_group_ = nullptr;
  std::uint32_t last_memo_ = WholeNodeMemo::unknown;  // that has the text of that group
  std::vector<IdRange> ranges_;
  Idset ids_;
  std::string text_;
};

}  // namespace

Execution execution_of(const Listing& listing) {
  Collector collector(listing);
  for_each_run(listing.tree, listing.claims, [&](const ClaimRun& run) { collector.add(run); });
  return std::move(collector).finish();
}

}  // namespace canopy
