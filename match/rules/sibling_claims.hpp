// What the earlier entries of a list have taken, which the later ones must leave alone.
#pragma once

#include <unordered_map>
#include <vector>

#include "match/rules/candidate.hpp"

namespace canopy {

class SiblingClaims {
 public:
  bool empty() const { return picks_.empty(); }

  // Whether the claims keep the entry from choosing the vertex, or from passing through it.
  bool bar(const Tree& tree, const Entry& entry, TreePosition position) const {
    const Marks marks = at(position);
    if (!entry.would_choose(tree, position)) return marks.held > 0;
    return marks.chosen > 0 || (entry.is_exclusive && marks.above_chosen > 0);
  }
  // What they take of a divisible pool.
  Amount parts_of(TreePosition pool) const { return empty() ? 0 : at(pool).parts; }

  // Visits the positions that are claimed, and those above them.
  template <class Visit>
  void for_each_touched(Visit visit) const {
    for (const auto& [position, marks] : marks_)
      if (marks != Marks{}) visit(position);
  }

  void add(const Tree& tree, const Pick& pick) {
    picks_.push_back(pick);
    mark(tree, pick, 1);
  }
  std::size_t size() const { return picks_.size(); }
  void cut_back(const Tree& tree, std::size_t size) {
    for (; picks_.size() > size; picks_.pop_back()) mark(tree, picks_.back(), -1);
  }

 private:
  struct Marks {
    int chosen = 0, held = 0, above_chosen = 0;
    Amount parts = 0;

    friend bool operator==(const Marks&, const Marks&) = default;
  };

  Marks at(TreePosition position) const {
    const auto marks = marks_.find(position);
    return marks == marks_.end() ? Marks{} : marks->second;
  }

  void mark(const Tree& tree, const Pick& pick, int step) {
    Marks& marks = marks_[pick.position];
    if (pick.part > 0) {
      marks.parts += step * pick.part;
    } else {
      marks.chosen += step;
      marks.held += pick.entry->is_exclusive ? step : 0;
    }
    for (TreePosition above = tree.parent(pick.position); above != nowhere;
         above = tree.parent(above))
      marks_[above].above_chosen += step;
  }

  std::vector<Pick> picks_;
  std::unordered_map<TreePosition, Marks> marks_;
};

}  // namespace canopy
