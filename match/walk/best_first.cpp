#include "match/walk/best_first.hpp"

#include "match/walk/depth_first.hpp"
#include "match/walk/key_bounds.hpp"

namespace canopy {
namespace {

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
        bounds_(attempt, pruner, cache, query) {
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
    if (query_.ranks_by_runs) item.key = ranker_.key_of_run(entry_, item.key);
    if (item.key == worst_key) return;
    heap_.push_back(item);
    std::push_heap(heap_.begin(), heap_.end(), std::greater{});
  }

  // Returns the bound on all that lies beneath.
  Key push_blocks(TreePosition parent, bool is_eligible) {
    Key bound = worst_key;
    const BlockRange blocks = tree_.blocks(parent);
    for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
      const Key key = bounds_.of_block(BlockId(i));
      if (is_eligible) push({key, tree_.member(BlockId(i), 0), Kind::block, i});
      bound = std::min(bound, key);
    }
    return bound;
  }

  // The block's new bound must hold for every entry of the kind, so it covers the members that only
  // this window or this constraint rules out.
  void open_block(BlockId block) {
    const Mask eligible = pruner_.eligible(entry_, block);
    // On the idle machine, a bound that is known can hardly be bettered.
    const bool learns = !pruner_.is_for_later() || bounds_.of_block(block) == unknown_key;
    const bool renews_bound = learns && bounds_.is_worth_renewing(block);
    const Mask unpruned = renews_bound ? cache_.unpruned(entry_, block) : eligible;
    if (eligible == 0 && unpruned != 0 && bounds_.is_known(block)) return;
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
      } else if (!is_new || !cache_.prunes(entry_, position)) {
        const Key key = bounds_.of_vertex(position, keys);
        // At the start of a reservation few have room, and the heap costs more than the test.
        if (is_eligible && (learns || visitor_.has_room(entry_, position)))
          push({key, position, Kind::vertex, 0});
        bound = std::min(bound, key);
      }
    }
    if (renews_bound) bounds_.keep(block, bound);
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

  void note_nothing_at(TreePosition position) {
    pruner_.note_nothing_at(entry_, position);
    bounds_.note_nothing_at(position);
  }

  void open_vertex(TreePosition position) {
    if (const auto raised = bounds_.raise(position))
      return push({*raised, position, Kind::vertex, 0});
    if (!enters(position)) return;
    const std::vector<Candidate>& found = attempt_.found(entry_);
    const auto known = std::uint32_t(found.size());
    if (is_ancestor(position))
      visitor_.descend(position);
    else
      examine(attempt_, query_, position);
    bounds_.note_found(position, std::span(found).subspan(known));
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
  KeyBounds bounds_;
  std::vector<Item> heap_;
};

}  // namespace

void find_best_first(Attempt& attempt, Pruner& pruner, PruneCache& cache,
                     const CandidateQuery& query, TreePosition scope) {
  BestFirst(attempt, pruner, cache, query).run(scope);
}

}  // namespace canopy
