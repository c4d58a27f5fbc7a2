// A task whose nodes the policy chooses itself: the rules say what each node can give.
#include "match/rules/bundles.hpp"
#include "match/rules/finder.hpp"
#include "match/rules/settle.hpp"
#include "resource/limits.hpp"

namespace canopy {
namespace {

class Offers final : public NodeOffers {
 public:
  Offers(Attempt& attempt, const Entry& task)
      : attempt_(attempt), tree_(attempt.tree), task_(task) {}

  TreePosition next_with_room(TreePosition from) override {
    if (index_of(from) >= tree_.size()) return nowhere;
    if (const TreePosition node = tree_.node_above(from); node != nowhere)
      return next_with_room(tree_.after(node));
    Mask from_here = ~Mask{0} << tree_.block_bit(from).bit;
    for (TreePosition position = from; position != nowhere; position = tree_.parent(position)) {
      const BlockId block = tree_.block_bit(position).block;
      if (position != from) from_here = ~Mask{1} << tree_.block_bit(position).bit;
      const TreePosition node =
          first_node_in({std::uint32_t(block), tree_.blocks(tree_.parent(block)).end}, from_here);
      if (node != nowhere) return node;
    }
    return nowhere;
  }

  Amount free_slots(TreePosition node, Amount enough) override {
    for (TreePosition position = node; position != nowhere; position = tree_.parent(position))
      if (task_.role_at(tree_, position) == Role::none ||
          !attempt_.eligibility.is_available(task_, position))
        return 0;
    const auto count =
        task_.is_slot ? attempt_.finder.count_beneath(attempt_, task_, node, enough) : std::nullopt;
    return std::min(count ? *count : weight_of(search({node, enough})), enough);
  }

  Amount idle_slots(TreePosition node, Amount enough) const override {
    return std::min(task_.idle_slots_of(tree_.class_id(node)), enough);
  }

  bool take_share(NodeShare share, Selection& selection) {
    if (last_search_.node != share.node || last_search_.slots < share.slots) search(share);
    CandidateList candidates = rank(task_, attempt_.found(task_));
    return take(attempt_, candidates, share.slots, selection);
  }

 private:
  std::span<const Candidate> search(NodeShare share) {
    last_search_ = share;
    attempt_.found(task_).clear();
    attempt_.finder.find_in_node(attempt_, {&task_, {share.slots}}, share.node);
    return attempt_.found(task_);
  }

  TreePosition first_node_in(BlockRange blocks, Mask of_first_block) {
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
      Mask members = attempt_.finder.worth_visiting(task_, BlockId(i));
      for (members &= i == blocks.first ? of_first_block : members; members != 0;) {
        const TreePosition position = tree_.member(BlockId(i), pop_lowest(members));
        if (tree_.type(position) == attempt_.search.node_type) return position;
        if (const TreePosition node = first_node_in(tree_.blocks(position), ~Mask{0});
            node != nowhere)
          return node;
      }
    }
    return nowhere;
  }

  Attempt& attempt_;
  const Tree& tree_;
  const Entry& task_;
  NodeShare last_search_{nowhere, 0};  // whose candidates are still at hand
};

}  // namespace

std::optional<Picks> settle_task(Attempt& attempt, const Entry& task) {
  Offers offers(attempt, task);
  const auto share_out = [&](Amount slots) {
    return attempt.search.context.policy.share_out(attempt.ranker.job(), offers, slots);
  };
  std::vector<NodeShare> shares = share_out(task.least);
  if (shares.empty()) return std::nullopt;
  const Amount most = std::min(task.target, Amount(limits::slots_on_a_host * attempt.tree.size()));
  largest_that(task.least, most, [&](Amount cap) {
    std::vector<NodeShare> more = share_out(*task.amount_within(cap));
    if (more.empty()) return false;
    shares = std::move(more);
    return true;
  });
  Selection selection;
  for (const NodeShare share : shares)
    if (!offers.take_share(share, selection)) return std::nullopt;
  return selection.picks;
}

}  // namespace canopy
