// What is free during a job's window, and what of that is open to the job. Each call judges one
// vertex alone, since a search has come to it through its ancestors.
#pragma once

#include <optional>

#include "match/rules/search.hpp"

namespace canopy {

// When a job would run. With no window, the machine counts as idle and all up.
using MatchWindow = std::optional<Window>;

// The window of a job that starts then, cut at the horizon.
inline Window window_from(Time start, Duration duration) {
  return {start, std::min(start + duration, horizon)};
}

// The fast walk reads this from the planners, and the exhaustive search recounts it from the jobs.
class Availability {
 public:
  const MatchWindow& window() const { return window_; }

  virtual bool is_unheld_and_up(TreePosition position) const = 0;
  // Whether any job holds the vertex or something beneath it.
  virtual bool is_in_use(TreePosition position) const = 0;
  // What jobs take of a divisible pool, at the worst moment.
  virtual Amount parts_taken(TreePosition position) const = 0;

 protected:
  explicit Availability(MatchWindow window) : window_(window) {}
  ~Availability() = default;

 private:
  MatchWindow window_;
};

// Adds the job's constraint, and the policy's wish for whole nodes, to what is free.
class Eligibility {
 public:
  Eligibility(const Search& search, const Availability& availability)
      : search_(search), tree_(search.tree), availability_(availability) {}

  const Availability& availability() const { return availability_; }

  bool is_open(TreePosition position) const {
    const BlockBit at = tree_.block_bit(position);
    return (search_.context.node_mask.closed_gpus(at.block) & at.mask()) == 0 &&
           is_open_to_any_gpu_model(position);
  }

  bool is_open_to_any_gpu_model(TreePosition position) const {
    const SubtreeClass& subtree = tree_.class_of(position);
    const BlockBit at = tree_.block_bit(position);
    const bool is_admitted =
        !subtree.is_node || (search_.context.node_mask.admitted(at.block) & at.mask()) != 0;
    return is_admitted && availability_.is_unheld_and_up(position) &&
           !(subtree.type == search_.whole_type && availability_.is_in_use(position));
  }

  // Open and, if the entry would hold all of it, not in use.
  bool is_available(const Entry& entry, TreePosition position) const {
    const bool must_be_vacant = entry.is_exclusive && entry.would_choose(tree_, position) &&
                                !tree_.class_of(position).divisible;
    return is_open(position) && !(must_be_vacant && availability_.is_in_use(position));
  }

  // What an available vertex can give to the entry's count, if the job itself has taken
  // `own_parts` of it.
  Amount free_weight(const Entry& entry, TreePosition position, Amount own_parts = 0) const {
    const SubtreeClass& pool = tree_.class_of(position);
    if (!pool.divisible) return entry.weight(pool);
    return capped_product(pool.amount - availability_.parts_taken(position) - own_parts,
                          entry.fit(pool).factor);
  }

 private:
  const Search& search_;
  const Tree& tree_;
  const Availability& availability_;
};

}  // namespace canopy
