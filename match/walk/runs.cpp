#include "match/walk/runs.hpp"

#include "match/walk/depth_first.hpp"
#include "match/walk/exact_kind.hpp"

namespace canopy {
namespace {

// It goes backwards, since ids mostly rise and the highest have the lowest keys.
class KeyCollector {
 public:
  KeyCollector(Attempt& attempt, Pruner& pruner, SubtreeMemo<KeyRuns>& memo,
               const CandidateQuery& query)
      : tree_(attempt.tree),
        pruner_(pruner),
        memo_(memo),
        entry_(*query.entry),
        visitor_(attempt, pruner, {&query, 1}) {}

  void add_beneath(TreePosition parent, KeyRuns& keys) {
    const BlockRange blocks = tree_.blocks(parent);
    for (std::uint32_t i = blocks.end; i-- > blocks.first;)
      keys.add(memo_.find_or_count(BlockId(i), [&] { return keys_in(BlockId(i)); }));
  }

 private:
  KeyRuns keys_in(BlockId block) {
    KeyRuns keys;
    for (Mask members = pruner_.eligible(entry_, block); members != 0;) {
      const BlockBit at{block, pop_highest(members)};
      const TreePosition member = tree_.member(block, at.bit);
      if (entry_.role_at(tree_, member) == Role::wanted || !pruner_.is_large(member))
        keys.add(memo_.find_or_count(at, [&] { return keys_at(member); }));
      else if (visitor_.may_enter(entry_, member))
        add_beneath(member, keys);
    }
    return keys;
  }

  KeyRuns keys_at(TreePosition top) {
    return visitor_.sum_up(top, [](std::span<const Candidate> found) { return KeyRuns(found); });
  }

  const Tree& tree_;
  Pruner& pruner_;
  SubtreeMemo<KeyRuns>& memo_;
  const Entry& entry_;
  DepthFirstVisitor visitor_;
};

}  // namespace

bool note_all_keys(Attempt& attempt, Pruner& pruner, const CandidateQuery& query) {
  // A later try may drop an entry's candidates before it notes their keys.
  auto kind = attempt.which == Try::greedy ? exact_kind(attempt, query) : std::nullopt;
  if (!kind) return false;
  attempt.search.context.node_mask.append_key(*kind);
  KeyRuns keys;
  KeyCollector(attempt, pruner, pruner.memo<KeyRuns>(attempt, std::move(*kind)), query)
      .add_beneath(nowhere, keys);
  attempt.ranker.note_keys(*query.entry, keys);
  return true;
}

}  // namespace canopy
