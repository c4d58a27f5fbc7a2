// Asks the policy for the keys of vertices, during one try.
#pragma once

#include <utility>

#include "match/rules/availability.hpp"
#include "match/rules/key_runs.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {

class Ranker {
 public:
  Ranker(const Search& search, const MatchWindow& window)
      : search_(search),
        policy_(search.context.policy),
        job_{search.context.ledger, search.context.options, window ? window->start : horizon,
             search.context.footprint} {}

  const RankContext& job() const { return job_; }
  const Policy::KeyTraits& traits() const { return policy_.key_traits(); }

  Key key_of(TreePosition position) {
    if (!traits().ranks_nodes) return policy_.key(job_, position);
    const TreePosition node = node_at(position);
    if (node == nowhere) return 0;
    if (std::exchange(last_node_, node) != node) last_key_ = policy_.key(job_, node);
    return last_key_;
  }

  // The same for siblings in turn. Under an order by ids, only the first has to ask the policy.
  class SiblingKeys {
   public:
    explicit SiblingKeys(Ranker& ranker) : ranker_(ranker) {}

    Key of(TreePosition position) {
      if (order_ == IdOrder::none) return ranker_.key_of(position);
      const Key id = vertices_.id(tree_.vertex(position));
      const Key term = order_ == IdOrder::low_first ? id : -id;
      if (std::exchange(is_first_, false)) common_ = ranker_.key_of(position) - term;
      return common_ + term;
    }

   private:
    Ranker& ranker_;
    const Tree& tree_ = ranker_.search_.tree;
    const VertexTable& vertices_ = ranker_.job_.ledger.graph().vertices();
    const IdOrder order_ = ranker_.traits().id_order;
    bool is_first_ = true;
    Key common_ = 0;
  };

  // A slot has the sum of the keys in it, unless it lies in a node that has a key for all.
  Key key_of_slot(TreePosition host, Key sum) {
    return traits().ranks_nodes && node_at(host) != nowhere ? key_of(host) : sum;
  }

  Key key_of_part(TreePosition pool, Amount room, Amount part) const {
    return policy_.key_of_part(job_, pool, room, part);
  }

  // Whether all that lies beneath the scope has the same key.
  bool is_tie_beneath(TreePosition scope) const {
    return traits().ranks_nodes && scope != nowhere && !search_.tree.class_of(scope).has_nodes;
  }

  // The nearest `node` at or above the position, or nowhere.
  TreePosition node_at(TreePosition position) const {
    const Tree& tree = search_.tree;
    return tree.type(position) == search_.node_type ? position : tree.node_above(position);
  }

  // Under a policy that ranks by runs, the keys of one top entry join the runs of those before it.
  void note_keys(const Entry& entry, const KeyRuns& keys) { runs_.add(keys, shift_of(entry)); }
  // The key that stands for the run of this one, once all the entry's keys have been noted. A bound
  // on keys gives a bound on those of their runs.
  Key key_of_run(const Entry& entry, Key key) const {
    const Key start = runs_.start_of(key + shift_of(entry));
    return start == worst_key ? start : start - shift_of(entry);
  }
  void rank_by_runs(const Entry& entry, std::span<Candidate> candidates) const {
    for (Candidate& candidate : candidates) candidate.key = key_of_run(entry, candidate.key);
  }

 private:
  // As in Fluxion, a slot counts as better by one than its vertices are together, so its key is
  // lower by one. That can join it to an earlier entry's run.
  static Key shift_of(const Entry& entry) { return entry.is_slot ? -1 : 0; }

  const Search& search_;
  const Policy& policy_;
  const RankContext job_;
  TreePosition last_node_ = nowhere;
  Key last_key_ = 0;
  KeyRuns runs_;
};

}  // namespace canopy
