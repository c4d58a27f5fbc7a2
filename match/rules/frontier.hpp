// Pareto frontiers for the assignment. An allotment is one way to share a subtree out among the
// needs of competing entries, and a frontier holds those that no other beats for every need.
#pragma once

#include <ranges>
#include <unordered_map>

#include "match/rules/candidate.hpp"

namespace canopy {

struct Need {
  const Entry* entry;  // null where the need cannot reach
  Amount enough;
  Amount stride = 0;  // in a slot: what a pool counts for if it fills one slot alone
};
using Needs = FewOf<Need>;

// A vertex that serves an entry, with its weight or, if it is a host, its slots.
struct Grant {
  const Entry* entry;
  TreePosition position;
  Amount amount;
};
using GrantsByEntry = std::unordered_map<const Entry*, std::vector<Grant>>;
// Allotments have most grants in common, so a set of them is a node of one binary tree.
enum class GrantSet : std::uint32_t { none = ~0U };

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
struct Allotment {
  FewOf<Amount> supplies;  // by need, and never more than enough
  GrantSet grants = GrantSet::none;
};
using Frontier = std::vector<Allotment>;

inline Frontier empty_frontier(const Needs& needs) { return {{FewOf<Amount>(needs.size())}}; }

// Whether the needs from `first` on have enough.
inline bool meets(const Allotment& allotment, const Needs& needs, std::size_t first) {
  for (std::size_t i = first; i < needs.size(); ++i)
    if (needs[i].entry && allotment.supplies[i] < needs[i].enough) return false;
  return true;
}

// Owns the tree of grants, and counts the work against a limit.
class Frontiers {
 public:
  struct TooLong {};

  Frontiers(std::size_t& steps, std::size_t most_steps) : steps_(steps), most_steps_(most_steps) {}

  void count_steps(std::size_t steps) {
    if ((steps_ += steps) > most_steps_) throw TooLong{};
  }

  GrantSet add(const Grant& grant, GrantSet left, GrantSet right = GrantSet::none) {
    count_steps(4);
    nodes_.push_back({grant, left, right});
    return GrantSet(nodes_.size() - 1);
  }

  // In tree order.
  GrantsByEntry list(GrantSet all) const {
    GrantsByEntry lists;
    for (std::vector<GrantSet> open{all}; !open.empty();) {
      const GrantSet set = open.back();
      open.pop_back();
      if (set == GrantSet::none) continue;
      const Node& node = nodes_[index_of(set)];
      if (node.grant.entry) lists[node.grant.entry].push_back(node.grant);
      open.insert(open.end(), {node.left, node.right});
    }
    for (auto& [entry, grants] : lists) std::ranges::sort(grants, {}, &Grant::position);
    return lists;
  }

  // Adds the allotment unless it is beaten, and drops those that it beats.
  void keep(Frontier& frontier, Allotment allotment) {
    count_steps(frontier.size());
    for (const Allotment& kept : frontier)
      if (covers(kept.supplies, allotment.supplies)) return;
    std::erase_if(frontier,
                  [&](const Allotment& kept) { return covers(allotment.supplies, kept.supplies); });
    frontier.push_back(std::move(allotment));
  }

  // Makes it the frontier of its own subtrees together with those of `more`.
  void merge(Frontier& frontier, const Frontier& more, const Needs& needs) {
    if (more.size() == 1 && more.front().grants == GrantSet::none) return;
    // NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
    struct Sum {
      FewOf<Amount> supplies;
      GrantSet left, right;
    };
    std::vector<Sum> sums;
    count_steps(4 * frontier.size() * more.size() * needs.size());
    for (const Allotment& one : frontier)
      for (const Allotment& other : more) {
        Sum& sum = sums.emplace_back(Sum{one.supplies, one.grants, other.grants});
        for (std::size_t i = 0; i < needs.size(); ++i)
          sum.supplies[i] =
              std::min(capped_sum(sum.supplies[i], other.supplies[i]), needs[i].enough);
      }
    // In falling order, only an allotment that is already kept can beat the next.
    std::ranges::stable_sort(sums, std::greater{}, &Sum::supplies);
    frontier.clear();
    for (Sum& sum : sums)
      if (!is_beaten(frontier, sum.supplies))
        frontier.push_back({std::move(sum.supplies), add({}, sum.left, sum.right)});
  }

 private:
  struct Node {
    Grant grant;  // without an entry if the node only joins two sets
    GrantSet left, right;
  };

  static bool covers(const FewOf<Amount>& one, const FewOf<Amount>& other) {
    return std::ranges::equal(one, other, std::greater_equal{});
  }

  bool is_beaten(const Frontier& frontier, const FewOf<Amount>& supplies) {
    // With two needs, the last allotment has the most of the second, so only it can beat this one.
    const std::size_t rivals = supplies.size() <= 2 ? 1 : frontier.size();
    for (const Allotment& kept : frontier | std::views::reverse | std::views::take(rivals)) {
      count_steps(1);
      if (covers(kept.supplies, supplies)) return true;
    }
    return false;
  }

  std::vector<Node> nodes_;
  std::size_t& steps_;
  const std::size_t most_steps_;
};

}  // namespace canopy
