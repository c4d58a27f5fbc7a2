// A set of positions, kept as ranges so that its cost does not follow the size of the machine.
#pragma once

#include <utility>
#include <vector>

#include "resource/text/idset.hpp"
#include "resource/tree.hpp"

namespace canopy {

class Positions {
 public:
  // Takes positions in any order, and more than once.
  class Builder {
   public:
    void add(TreePosition position) { add(position, TreePosition(index_of(position) + 1)); }
    void add(TreePosition first, TreePosition end) {
      if (first >= end) return;
      if (!ranges_.empty() && ranges_.back().last + 1 == number(first))
        ranges_.back().last = number(end) - 1;
      else
        ranges_.push_back({number(first), number(end) - 1});
    }
    Positions build() && { return Positions(std::move(ranges_)); }

   private:
    std::vector<IdRange> ranges_;
  };

  Positions() = default;

  bool empty() const { return ids_.empty(); }
  std::size_t size() const { return ids_.size(); }
  TreePosition front() const { return TreePosition(ids_.ranges().front().first); }
  TreePosition back() const { return TreePosition(ids_.ranges().back().last); }
  // In tree order.
  template <class Visit>
  void for_each(Visit visit) const {
    ids_.for_each([&](std::int64_t id) { visit(TreePosition(id)); });
  }

  // The other positions before `end`.
  Positions complement(TreePosition end) const {
    Builder gaps;
    TreePosition next = root_position;
    for (const IdRange range : ids_.ranges())
      gaps.add(std::exchange(next, TreePosition(range.last + 1)), TreePosition(range.first));
    gaps.add(next, end);
    return std::move(gaps).build();
  }
  Positions operator|(const Positions& other) const {
    std::vector<IdRange> both;
    std::ranges::merge(ids_.ranges(), other.ids_.ranges(), std::back_inserter(both), {},
                       &IdRange::first, &IdRange::first);
    return Positions(std::move(both));
  }
  Positions operator&(const Positions& other) const {
    return (complement(nowhere) | other.complement(nowhere)).complement(nowhere);
  }

 private:
  explicit Positions(std::vector<IdRange> ranges) : ids_(std::move(ranges)) {}
  static std::int64_t number(TreePosition position) { return std::int64_t(index_of(position)); }

  Idset ids_;
};

}  // namespace canopy
