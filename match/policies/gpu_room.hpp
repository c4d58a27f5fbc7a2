// GPU nodes and jobs in the three measures by which GPUs go to waste: cores, memory and GPUs.
#pragma once

#include <boost/container/small_vector.hpp>
#include <compare>

#include "match/policies/policy.hpp"

namespace canopy {

// A job's footprint, in thousandths of the machine's units.
struct GpuShape {
  Amount cores = 0, memory = 0, gpus = 0;

  static GpuShape of(const Ledger& ledger, Footprint footprint);

  Amount whole_gpus() const { return gpus / parts_per_unit; }
  Amount share() const { return gpus % parts_per_unit; }  // of one further GPU

  friend auto operator<=>(const GpuShape&, const GpuShape&) = default;
};

// What is free in one node. A node without cores or memory has no lack of them.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector allocates nothing.
struct GpuRoom {
  Amount cores = unlimited, memory = unlimited;  // in thousandths
  Amount unused_gpus = 0;                        // whole ones
  // The thousandths that are left of each GPU that is partly used.
  boost::container::small_vector<Amount, 8> holes;
  bool is_pooled = false;  // several GPUs are one pool, so a share can reach beyond its hole

  // It goes by the node's own planners, so it knows nothing of status or of a hold on the node.
  static GpuRoom of(const Ledger& ledger, TreePosition node, Time time);

  Amount free_gpus() const;
  // Whether it has the cores, the memory and the whole GPUs. A share needs a hole or a GPU besides.
  bool fits_but_for_share(const GpuShape& shape) const {
    return shape.cores <= cores && shape.memory <= memory && shape.whole_gpus() <= unused_gpus;
  }
};

}  // namespace canopy
