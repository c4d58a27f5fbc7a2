#include "match/policies/continuous.hpp"

#include <utility>

#include "match/jobspec.hpp"
#include "match/policies/nodes.hpp"

namespace canopy {

class RankPlacement::Search {
 public:
  Search(const RankPlacement& policy, const RankContext& job, NodeOffers& offers, Amount slots)
      : policy_(policy),
        ledger_(job.ledger),
        tree_(ledger_.tree()),
        offers_(offers),
        slots_(slots) {
    const PlacementOptions& options = job.options;
    if (!options.colocate) return;
    const auto tagged = policy.tagged_nodes_.find({*options.colocate, options.partition});
    if (tagged != policy.tagged_nodes_.end())
      colocated_with_ = &tagged->second;
    else
      avoids_tagged_ = options.exclusive_tag && has_untagged_node(options.partition);
  }

  std::vector<NodeShare> run() {
    for (const Lap lap : {Lap{policy_.cursor_, nowhere}, Lap{root_position, policy_.cursor_}})
      for (TreePosition first = next_eligible(lap.from); first < lap.end;) {
        const TreePosition resume = policy_.scatters_ ? try_scattered(first) : try_run(first);
        if (left_ == 0) return std::move(shares_);
        first = next_eligible(resume);
      }
    return {};
  }

 private:
  // The search runs from the cursor to the end of the machine, and then up to the cursor.
  struct Lap {
    TreePosition from, end;
  };

  // Both tries return the position from which the next first node is sought.
  TreePosition try_run(TreePosition first) {
    if (!start_at(first)) return tree_.after(first);
    while (left_ > 0) {
      const TreePosition node = next_node(tree_.after(shares_.back().node));
      // A run that starts between the first node and this one would break here too.
      if (node == nowhere || !is_eligible(node) || partition_of(node) != partition_of(first))
        return node;
      const Amount due = offers_.idle_slots(node, left_);
      if (due == 0 || offers_.free_slots(node, due) < due) return node;
      give(node, due);
    }
    return nowhere;
  }

  TreePosition try_scattered(TreePosition first) {
    const auto partition = partition_of(first);
    if (short_partitions_.contains(partition) || !start_at(first)) return tree_.after(first);
    const auto fill = [&](Lap lap) {
      for (TreePosition from = lap.from; left_ > 0;) {
        const TreePosition node = next_eligible(from);
        if (node >= lap.end) return;
        if (partition_of(node) == partition) give(node, offers_.free_slots(node, left_));
        from = tree_.after(node);
      }
    };
    if (first >= policy_.cursor_) fill({tree_.after(first), nowhere});
    fill({first >= policy_.cursor_ ? root_position : tree_.after(first), policy_.cursor_});
    if (left_ > 0) short_partitions_.insert(partition);
    return tree_.after(first);
  }

  bool start_at(TreePosition first) {
    shares_.clear();
    left_ = slots_;
    give(first, offers_.free_slots(first, left_));
    return !shares_.empty();
  }

  void give(TreePosition node, Amount slots) {
    if (slots > 0) shares_.push_back({node, slots});
    left_ -= slots;
  }

  bool is_eligible(TreePosition node) const {
    return colocated_with_ ? colocated_with_->contains(node)
                           : !(avoids_tagged_ && policy_.ever_tagged_.contains(node));
  }

  TreePosition next_eligible(TreePosition from) const {
    if (colocated_with_) {
      const auto node = colocated_with_->lower_bound(from);
      return node == colocated_with_->end() ? nowhere : *node;
    }
    TreePosition node = offers_.next_with_room(from);
    while (node != nowhere && !is_eligible(node)) node = offers_.next_with_room(tree_.after(node));
    return node;
  }

  TreePosition next_node(TreePosition from) const {
    while (index_of(from) < tree_.size() && tree_.type(from) != node_type_)
      from = tree_.class_of(from).has_nodes ? tree_.next(from) : tree_.after(from);
    return index_of(from) < tree_.size() ? from : nowhere;
  }

  std::optional<std::string_view> partition_of(TreePosition node) const {
    const std::string* partition = property_of(ledger_, node, "partition");
    return partition ? std::optional<std::string_view>(*partition) : std::nullopt;
  }

  bool has_untagged_node(const std::optional<std::string>& partition) const {
    for (TreePosition node = next_node(root_position); node != nowhere;
         node = next_node(tree_.after(node)))
      if (!policy_.ever_tagged_.contains(node) &&
          (!partition ||
           is_in_partition(ledger_.graph().properties(tree_.vertex(node)), *partition)))
        return true;
    return false;
  }

  const RankPlacement& policy_;
  const Ledger& ledger_;
  const Tree& tree_;
  NodeOffers& offers_;
  const TypeId node_type_ = ledger_.graph().node_type();
  const Amount slots_;
  const std::set<TreePosition>* colocated_with_ = nullptr;
  bool avoids_tagged_ = false;

  std::vector<NodeShare> shares_;
  Amount left_ = slots_;
  std::set<std::optional<std::string_view>> short_partitions_;
};

std::vector<NodeShare> RankPlacement::share_out(const RankContext& job, NodeOffers& offers,
                                                Amount slots) const {
  return Search(*this, job, offers, slots).run();
}

void RankPlacement::note_booked(const Ledger& ledger, const BookedJob& job) {
  const std::vector<TreePosition> nodes = nodes_of(ledger, ledger.find(job.id)->plan);
  if (nodes.empty()) return;
  const auto past_cursor = std::ranges::lower_bound(nodes, cursor_);
  const bool has_wrapped = scatters_ && past_cursor != nodes.begin();
  cursor_ = has_wrapped ? *std::prev(past_cursor) : nodes.back();
  if (!job.options.colocate) return;
  tagged_nodes_[{*job.options.colocate, job.options.partition}] = {nodes.begin(), nodes.end()};
  ever_tagged_.insert(nodes.begin(), nodes.end());
}

void RankPlacement::note_machine(const Ledger& /*ledger*/, const Filters& /*filters*/,
                                 std::span<const TreePosition> new_positions) {
  if (!new_positions.empty()) move_to(new_positions);
  // A tag whose nodes are all gone starts anew.
  std::erase_if(tagged_nodes_, [](const auto& tagged) { return tagged.second.empty(); });
}

void RankPlacement::move_to(std::span<const TreePosition> new_positions) {
  const auto move = [&](std::set<TreePosition>& nodes) {
    for (const TreePosition node : std::exchange(nodes, {}))
      if (new_positions[index_of(node)] != nowhere) nodes.insert(new_positions[index_of(node)]);
  };
  const auto rest = new_positions.subspan(index_of(cursor_));
  const auto kept =
      std::ranges::find_if(rest, [](TreePosition position) { return position != nowhere; });
  cursor_ = kept == rest.end() ? root_position : *kept;
  for (auto& [tag, nodes] : tagged_nodes_) move(nodes);
  move(ever_tagged_);
}

void RankPlacement::note_leaving(const Tree& tree, TreePosition top) {
  const auto forget = [&](std::set<TreePosition>& nodes) {
    nodes.erase(nodes.lower_bound(top), nodes.lower_bound(tree.end(top)));
  };
  if (cursor_ == top || tree.is_beneath(cursor_, top))
    cursor_ = index_of(tree.after(top)) < tree.size() ? tree.after(top) : root_position;
  for (auto& [tag, nodes] : tagged_nodes_) forget(nodes);
  forget(ever_tagged_);
}

PolicyState RankPlacement::state(const Tree& tree) const {
  const auto numbers_of = [&](const std::set<TreePosition>& nodes) {
    std::vector<std::int64_t> numbers;
    numbers.reserve(nodes.size());
    for (const TreePosition node : nodes) numbers.push_back(PolicyFact::number_for(node, tree));
    return numbers;
  };
  PolicyState state{{"cursor", {}, {PolicyFact::number_for(cursor_, tree)}},
                    {"ever-tagged", {}, numbers_of(ever_tagged_)}};
  for (const auto& [tag, nodes] : tagged_nodes_) {
    state.push_back({"tag", {tag.first}, numbers_of(nodes)});
    if (tag.second) state.back().words.push_back(*tag.second);
  }
  return state;
}

void RankPlacement::restore(const Tree& tree, const PolicyFact& fact) {
  std::set<TreePosition> nodes;
  for (std::size_t i = 0; i < fact.numbers.size(); ++i) nodes.insert(fact.position(i, tree));
  const auto& words = fact.words;
  if (fact.kind == "cursor")
    cursor_ = fact.position(0, tree);
  else if (fact.kind == "ever-tagged")
    ever_tagged_ = std::move(nodes);
  else if (fact.kind == "tag" && (words.size() == 1 || words.size() == 2))
    tagged_nodes_[{words[0], words.size() == 2 ? std::optional(words[1]) : std::nullopt}] =
        std::move(nodes);
  else
    throw fact.misfit();
}

}  // namespace canopy
