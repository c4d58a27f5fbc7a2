// The state of every position of a subtree at this moment, and what any set of subtrees within it
// adds up to.
#pragma once

#include <array>
#include <map>
#include <numeric>
#include <span>
#include <vector>

#include "resource/ledger.hpp"
#include "resource/text/idset.hpp"

namespace canopy::picture {

// In rising order of strength: a position is in the strongest state that applies to it.
enum class State : std::uint8_t {
  free,
  reserved,  // nothing of it is in use, and some or all is booked for later
  shared,    // some of it is in use
  held,      // nothing of it is left for another job
  down,
};
inline constexpr std::array all_states{State::held, State::shared, State::reserved, State::down,
                                       State::free};

// The amount of one type in each state, in the scale of the Tree.
class StateTotals {
 public:
  Amount& operator[](State state) { return amounts_[index_of(state)]; }
  Amount operator[](State state) const { return amounts_[index_of(state)]; }
  Amount total() const { return std::reduce(amounts_.begin(), amounts_.end()); }

 private:
  std::array<Amount, all_states.size()> amounts_{};
};

using TotalsByType = std::map<TypeId, StateTotals>;

struct Jobs {
  Idset running, waiting;
};

class StateMap {
 public:
  StateMap(const Ledger& ledger, TreePosition scope);

  State state(TreePosition position) const {
    return states_[index_of(position) - index_of(scope_)];
  }
  // Whether two subtrees have the same shape, states, properties, jobs and parts.
  bool are_alike(TreePosition one, TreePosition other) const;
  // Over the subtrees, tops included. A vertex with several parents counts once.
  TotalsByType totals(std::span<const TreePosition> tops) const;
  // The jobs that have anything of the subtrees.
  Jobs jobs(std::span<const TreePosition> tops) const;

 private:
  // What one job has of one position, and so of all beneath it.
  struct Use {
    TreePosition position;
    JobId job;
    Amount part;  // zero for all of it
    bool has_begun;

    friend auto operator<=>(const Use&, const Use&) = default;
  };

  void gather_uses();
  State settle(TreePosition position, State from_above);
  void add_pool(TreePosition pool, StateTotals& totals) const;
  Amount part_in_use(TreePosition pool) const;
  bool is_reserved_whole(TreePosition position) const;
  std::span<const Use> uses_between(TreePosition first, TreePosition end) const;
  std::span<const Use> uses_of(TreePosition position) const;
  std::span<const Use> uses_within(TreePosition top) const {
    return uses_between(top, tree_.end(top));
  }

  const Ledger& ledger_;
  const Graph& graph_;
  const Tree& tree_;
  TreePosition scope_;
  std::vector<Use> uses_;      // sorted
  std::vector<State> states_;  // from the top of the scope on
};

}  // namespace canopy::picture
