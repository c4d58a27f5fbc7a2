#include "match/walk/best_first.hpp"

#include "match/walk/depth_first.hpp"
#include "match/walk/exact_kind.hpp"

namespace canopy {
namespace {

// For some slots, counting gives no useful bound: a booking can make one with a range smaller and
// so better, a count knows nothing of choices and competition, and it knows no keys of ranked
// nodes. For those, the best key that each host has given is remembered. Returns null for other
// entries.
SubtreeMemo<Key>* best_keys_for(Attempt& attempt, Pruner& pruner, const CandidateQuery& query) {
  const Entry& slot = *query.entry;
  const auto has_range = [](const Entry& inner) { return !inner.count.is_fixed(); };
  const auto hosts_above_nodes = [&] {
    return std::ranges::any_of(slot.fitted_classes(attempt.tree), [&](const SubtreeClass& subtree) {
      return subtree.has_nodes && slot.fit(subtree).role == Role::wanted;
    });
  };
  const auto is_hard_to_count = [&] {
    return slot.is_or_slot() || slot.with.competes ||
           std::ranges::any_of(slot.with.entries, has_range);
  };
  const bool is_needed = slot.is_slot && (attempt.ranker.traits().ranks_nodes ? hosts_above_nodes()
                                                                              : is_hard_to_count());
  auto kind = is_needed ? exact_kind(attempt, query) : std::nullopt;
  if (!kind) return nullptr;
  // Inside a node that is admitted, a constraint can bar only GPUs.
  const NodeMask& node_mask = attempt.search.context.node_mask;
  if (node_mask.closes_gpus() || hosts_above_nodes()) node_mask.append_key(*kind);
  return &pruner.memo<Key>(attempt, std::move(*kind));
}

// A heap holds blocks and vertices under a bound on their keys, and candidates under their own.
// When a candidate is on top, nothing unseen can beat it. Ties go by position, as in a full walk.
class BestFirst {
 public:
  BestFirst(Attempt& attempt, Pruner& pruner, PruneCache& cache, const CandidateQuery& query)
      : attempt_(attempt),
        tree_(attempt.tree),
        ranker_(attempt.ranker),
        pruner_(pruner),
        cache_(cache),
        query_(query),
        entry_(*query.entry),
        visitor_(attempt, pruner, {&query, 1}),
        best_keys_(best_keys_for(attempt, pruner, query)) {
    heap_.reserve(2 * block_width);
  }

  void run(TreePosition scope) {
    push_blocks(scope, true);
    QuotaCounter counter(query_.quota, 0);
    std::vector<Candidate> winners;
    while (!heap_.empty() && !counter.is_met()) {
      std::pop_heap(heap_.begin(), heap_.end(), std::greater{});
      const Item item = heap_.back();
      heap_.pop_back();
      if (item.kind == Kind::block) {
        const TreePosition parent = tree_.parent(BlockId(item.index));
        if (parent == scope || enters(parent)) open_block(BlockId(item.index));
      } else if (item.kind == Kind::vertex) {
        open_vertex(item.position);
      } else {
        winners.push_back(attempt_.found(entry_)[item.index]);
        counter.add(winners.back().weight);
      }
    }
    attempt_.found(entry_).assign(winners.begin(), winners.end());
  }

 private:
  enum class Kind : std::uint8_t { block, vertex, candidate };
  struct Item {
    Key key;
    TreePosition position;
    Kind kind;
    std::uint32_t index;  // of the block, or of the candidate

    friend bool operator>(const Item& a, const Item& b) {
      return a.key != b.key
                 ? a.key > b.key
                 : std::tie(a.position, a.kind, a.index) > std::tie(b.position, b.kind, b.index);
    }
  };

  void push(Item item) {
    if (entry_.ranks_by_runs) item.key = ranker_.key_of_run(entry_, item.key);
    if (item.key == worst_key) return;
    heap_.push_back(item);
    std::push_heap(heap_.begin(), heap_.end(), std::greater{});
  }

  // Returns the bound on all that lies beneath.
  Key push_blocks(TreePosition parent, bool is_eligible) {
    Key bound = worst_key;
    const BlockRange blocks = tree_.blocks(parent);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
      const Key key = block_bound(BlockId(i));
      if (is_eligible) push({key, tree_.member(BlockId(i), 0), Kind::block, i});
      bound = std::min(bound, key);
    }
    return bound;
  }

  Key known_bound(BlockId block) const {
    if (!best_keys_) return cache_.bound(block);
    const Key* known = best_keys_->find(block);
    return known ? *known : unknown_key;
  }
  void keep_bound(BlockId block, Key bound) {
    if (best_keys_)
      best_keys_->keep(block, bound);
    else
      cache_.set_bound(block, bound);
  }

  Key block_bound(BlockId block) {
    const Key known = known_bound(block);
    if (known != unknown_key) return known;
    if (keeps_node_keys_) return best_node_key(block);
    return pruner_.key_floors().of_entry(ranker_.job(), attempt_.search.context.policy, entry_,
                                         block);
  }

  // A booking changes one key of a block, and the least of them costs far less than the heap.
  Key best_node_key(BlockId block) {
    const Mask unpruned = cache_.unpruned(entry_, block);
    Key bound = worst_key;
    for (auto [id, members] : tree_.groups(block)) {
      if ((members &= unpruned) != 0 && !has_lasting_key(tree_.class_of(id))) return unknown_key;
      while (members != 0)
        bound = std::min(bound, lasting_key(tree_.member(block, pop_lowest(members))));
    }
    keep_bound(block, bound);
    return bound;
  }
  bool has_lasting_key(const SubtreeClass& subtree) const {
    return keeps_node_keys_ && subtree.type == attempt_.search.node_type && !subtree.is_leaf() &&
           !subtree.has_nodes;
  }
  Key lasting_key(TreePosition node) {
    const Key known = cache_.bound(node);
    return known != unknown_key ? known : learn_key(node);
  }
  Key learn_key(TreePosition node) {
    if (prunes(node)) return worst_key;
    cache_.set_bound(node, ranker_.key_of(node));
    return cache_.bound(node);
  }

  bool prunes(TreePosition position) {
    const bool is_full =
        !tree_.class_of(position).multi_parent && !cache_.availability().has_room(entry_, position);
    if (is_full) cache_.prune(tree_.block_bit(position));
    return is_full;
  }

  // The block's new bound must hold for every entry of the kind, so it covers the members that only
  // this window or this constraint rules out.
  void open_block(BlockId block) {
    const Mask eligible = pruner_.eligible(entry_, block);
    // On the idle machine, a bound that is known can hardly be bettered.
    const bool learns = !pruner_.is_for_later() || block_bound(block) == unknown_key;
    const bool renews_bound =
        learns && cache_.bounds_last() && !(keeps_node_keys_ && known_bound(block) != unknown_key);
    const Mask unpruned = renews_bound ? cache_.unpruned(entry_, block) : eligible;
    if (eligible == 0 && unpruned != 0 && known_bound(block) != unknown_key) return;
    // For a new kind of request, most of the best blocks are full, which the heap is slow to find.
    const bool is_new = cache_.is_new();
    attempt_.search.effort.weighed += std::popcount(unpruned);
    Ranker::SiblingKeys keys(ranker_);
    Key bound = worst_key;
    for (Mask left = unpruned; left != 0;) {
      const unsigned bit = pop_lowest(left);
      const TreePosition position = tree_.member(block, bit);
      const bool is_eligible = (eligible >> bit & 1) != 0;
      if (is_ancestor(position) && !is_ranked_as_one(position)) {
        bound = std::min(bound, push_blocks(position, is_eligible));
      } else if (!is_new || !prunes(position)) {
        const Key key = entry_.is_slot || ranks_nodes_ ? vertex_bound(position) : keys.of(position);
        // At the start of a reservation few have room, and the heap costs more than the test.
        if (is_eligible && (learns || visitor_.has_room(entry_, position)))
          push({key, position, Kind::vertex, 0});
        bound = std::min(bound, key);
      }
    }
    if (renews_bound) keep_bound(block, bound);
  }

  bool is_ancestor(TreePosition position) const {
    return entry_.role_at(tree_, position) == Role::ancestor;
  }
  // Where only nodes have keys, a node takes the place of the vertices in it.
  bool is_ranked_as_one(TreePosition position) const {
    return tree_.type(position) == attempt_.search.node_type && ranker_.is_tie_beneath(position);
  }

  bool enters(TreePosition position) {
    ++attempt_.search.effort.entered;
    if (visitor_.may_enter(entry_, position)) return true;
    note_nothing_at(position);
    return false;
  }

  // Where keys are kept, only this would raise a bound that rests on a node which is full.
  void note_nothing_at(TreePosition position) {
    pruner_.note_nothing_at(entry_, position);
    const BlockBit at = tree_.block_bit(position);
    if (keeps_node_keys_ && (cache_.pruned(at.block) & at.mask()) != 0)
      for (; position != nowhere; position = tree_.parent(position))
        cache_.set_bound(tree_.block_bit(position).block, unknown_key);
  }

  // For a slot, or under a policy that ranks nodes. Any other vertex has a key of its own.
  Key vertex_bound(TreePosition position) {
    if (best_keys_)
      if (const Key* known = best_keys_->find(tree_.block_bit(position))) return *known;
    if (ranks_nodes_) {
      // What lies in a node that has nodes in it can change its key unseen.
      const bool has_own_key = tree_.type(position) == attempt_.search.node_type;
      if (entry_.is_slot && !has_own_key) return unknown_key;
      if (has_lasting_key(tree_.class_of(position))) return lasting_key(position);
      return has_own_key || ranker_.node_at(position) == nowhere ? ranker_.key_of(position)
                                                                 : unknown_key;
    }
    if (cache_.bound(position) == unknown_key) cache_.set_bound(position, host_bound(position));
    return cache_.bound(position);
  }

  Key host_bound(TreePosition host) const {
    return best_slot_key(cache_.availability(), ranker_.job(), attempt_.search.context.policy,
                         entry_, host);
  }

  void open_vertex(TreePosition position) {
    // Bookings leave a host's bound too low, and a better one may send it to the back at once.
    if (bounds_hosts_) {
      const Key known = cache_.bound(position), bound = host_bound(position);
      cache_.set_bound(position, bound);
      if (known < bound) {
        push({bound, position, Kind::vertex, 0});
        return;
      }
    }
    if (!enters(position)) return;
    const std::vector<Candidate>& found = attempt_.found(entry_);
    const auto known = std::uint32_t(found.size());
    if (is_ancestor(position))
      visitor_.descend(position);
    else
      examine(attempt_, query_, position);
    if (best_keys_ && (!ranks_nodes_ || ranker_.node_at(position) == nowhere))
      best_keys_->keep(tree_.block_bit(position), best_key_of(std::span(found).subspan(known)));
    if (found.size() == known) note_nothing_at(position);
    for (std::uint32_t i = known; i < found.size(); ++i)
      push({found[i].key, position, Kind::candidate, i});
  }

  Attempt& attempt_;
  const Tree& tree_;
  Ranker& ranker_;
  Pruner& pruner_;
  PruneCache& cache_;
  const CandidateQuery& query_;
  const Entry& entry_;
  DepthFirstVisitor visitor_;
  SubtreeMemo<Key>* const best_keys_;
  const bool ranks_nodes_ = ranker_.traits().ranks_nodes;
  const bool bounds_hosts_ = entry_.is_slot && !ranks_nodes_;
  // Other keys cost less to work out again than to keep.
  const bool keeps_node_keys_ = ranker_.traits().weighs_footprint && cache_.bounds_last();
  std::vector<Item> heap_;
};

}  // namespace

void find_best_first(Attempt& attempt, Pruner& pruner, PruneCache& cache,
                     const CandidateQuery& query, TreePosition scope) {
  BestFirst(attempt, pruner, cache, query).run(scope);
}

}  // namespace canopy
