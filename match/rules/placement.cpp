// From the vertices that were picked to all that the job holds and shares.
#include "match/rules/settle.hpp"
#include "resource/aggregate_planners.hpp"

namespace canopy {
namespace {

class PlacementBuilder {
 public:
  explicit PlacementBuilder(const Attempt& attempt)
      : search_(attempt.search),
        tree_(attempt.tree),
        scratch_(attempt.scratch),
        eligibility_(attempt.eligibility),
        window_(eligibility_.availability().window()) {}

  std::optional<Placement> build(Picks picks) && {
    claims_.reserve(std::min<std::size_t>(scratch_.picks.size(), 4096));
    add(picks);
    if (claims_.empty()) return std::nullopt;
    // Picks are linked last first, which spares a policy of rising ids the sort.
    if (claims_.front().place > claims_.back().place) std::ranges::reverse(claims_);
    placement_.plan = {window_.value_or(Window{}), arrange_claims(tree_, std::move(claims_))};
    drop_later_aliases(tree_, placement_.plan.claims);
    std::ranges::sort(placement_.labels);
    if (search_.context.lists_slots) {
      add_slots(picks);
      std::ranges::reverse(placement_.slots);
    }
    return std::move(placement_);
  }

 private:
  void add(Picks picks) {
    for (; picks != Picks::none; picks = scratch_.pick(picks).next) {
      const Pick& pick = scratch_.pick(picks);
      if (pick.inner != Picks::none) add(pick.inner);
      if (!pick.entry->is_slot) add_vertex(pick);
    }
  }

  // Of nested slots, the innermost are the ones that ranks run in.
  void add_slots(Picks picks) {
    for (; picks != Picks::none; picks = scratch_.pick(picks).next) {
      const Pick& pick = scratch_.pick(picks);
      const std::size_t known = placement_.slots.size();
      add_slots(pick.inner);
      if (!pick.entry->is_slot || placement_.slots.size() > known) continue;
      std::vector<Claim>& contents = placement_.slots.emplace_back().claims;
      add_contents(pick.inner, contents);
      std::ranges::sort(contents, {}, &Claim::place);
    }
  }

  // A vertex with nothing chosen in it stands for all that it contains.
  void add_contents(Picks picks, std::vector<Claim>& contents) const {
    for (; picks != Picks::none; picks = scratch_.pick(picks).next) {
      const Pick& pick = scratch_.pick(picks);
      const bool is_whole = pick.inner == Picks::none || pick.entry->is_whole;
      contents.push_back({pick.position,
                          pick.part > 0 ? Hold::part
                          : is_whole    ? Hold::whole
                                        : Hold::held,
                          pick.part});
      if (!is_whole) add_contents(pick.inner, contents);
    }
  }

  // A shared vertex needs no claim here: it is listed only as an ancestor of something held.
  void add_vertex(const Pick& pick) {
    const Entry& entry = *pick.entry;
    if (!entry.label.empty()) placement_.labels.emplace_back(pick.position, entry.label);
    if (pick.position == root_position)
      placement_.root_amount =
          entry.amount_within(entry.weight(tree_.class_of(root_position))).value_or(1) /
          entry.per_count;

    if (const TreePosition node = whole_node_at(pick.position); node != nowhere) {
      if (node != last_whole_node_) add_whole(last_whole_node_ = node);
    } else if (pick.part > 0) {
      if (entry.is_exclusive) claims_.push_back({pick.position, Hold::part, pick.part});
    } else if (entry.is_whole && !entry.takes_leaves) {
      add_whole(pick.position);
    } else if (entry.is_exclusive) {
      claims_.emplace_back(pick.position, Hold::held);
    }
  }

  // The topmost node at or above the position that the policy gives out whole.
  TreePosition whole_node_at(TreePosition position) const {
    if (search_.whole_type == no_type) return nowhere;
    TreePosition node = tree_.type(position) == search_.whole_type ? position : nowhere;
    for (position = tree_.node_above(position); position != nowhere;
         position = tree_.node_above(position))
      node = position;
    return node;
  }

  // One claim holds the subtree, unless the job must leave out some of it.
  void add_whole(TreePosition top) {
    const SubtreeClass& subtree = tree_.class_of(top);
    const bool has_gaps =
        subtree.multi_parent || (subtree.has_nodes && !search_.context.node_mask.admits_all()) ||
        (window_ && search_.context.ledger.planners().has_down_beneath(tree_, top));
    claims_.push_back({top, has_gaps || subtree.is_leaf() ? Hold::held : Hold::whole});
    if (!has_gaps) return;
    // Another job can have reached a child through its other parent.
    tree_.for_each_child(top, [&](TreePosition child) {
      if (eligibility_.is_open_to_any_gpu_model(child) &&
          !eligibility_.availability().is_in_use(child))
        add_whole(child);
    });
  }

  const Search& search_;
  const Tree& tree_;
  const Scratch& scratch_;
  const Eligibility& eligibility_;
  const MatchWindow& window_;
  Placement placement_;
  std::vector<Claim> claims_;
  TreePosition last_whole_node_ = nowhere;
};

}  // namespace

std::optional<Placement> make_placement(const Attempt& attempt, Picks picks) {
  return PlacementBuilder(attempt).build(picks);
}

}  // namespace canopy
