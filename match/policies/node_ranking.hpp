// A match policy that is just a function of a node and a job.
#pragma once

#include <functional>
#include <span>

#include "resource/ledger.hpp"

namespace canopy {

// The least that a job takes of any node that it gets, in the tree's scale. Of slots that may share
// a node, one counts. It has the type `node` too if the job holds its nodes whole.
using Footprint = std::span<const Total>;

struct NodeRanking {
  // For a node whose totals have room for the footprint at `start`. That of a job of whole nodes is
  // all that this one has. The lowest goes first, and NaN last. What it throws is passed on to
  // whoever has asked for the match.
  std::function<double(const Ledger& ledger, TreePosition node, Footprint footprint, Time start)>
      key{};
  // It goes by nothing but the footprint, and the node's properties and what is free in it. Its
  // answers are then kept until one of those changes.
  bool is_pure = false;
};

}  // namespace canopy
