// Nodes in a random order, drawn anew after each booking.
#pragma once

#include "match/policies/policy.hpp"

namespace canopy {

class Shuffled : public Policy {
 public:
  explicit Shuffled(std::uint64_t rng)
      : Policy({.keys_follow = KeysFollow::anything, .ranks_nodes = true}), draw_(scramble(rng)) {}

  // A hash of the draw and the node is a shuffle that needs no list of the nodes.
  Key key(const RankContext& job, TreePosition node) const override {
    return scramble(draw_ ^ scramble(job.ledger.tree().ordinal(node)));
  }

  void note_booked(const Ledger& /*ledger*/, const BookedJob& /*job*/) override {
    draw_ = scramble(draw_);
  }
  PolicyState state(const Tree& /*tree*/) const override {
    return {{"draw", {}, {std::int64_t(draw_)}}};
  }
  void restore(const Tree& /*tree*/, const PolicyFact& fact) override {
    if (fact.kind != "draw") throw fact.misfit();
    draw_ = fact.number(0);
  }

 private:
  // SplitMix64, which gives the same numbers on every platform.
  static std::uint64_t scramble(std::uint64_t value) {
    value += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  std::uint64_t draw_;
};

}  // namespace canopy
