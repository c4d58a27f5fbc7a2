#include "match/policies/least_waste.hpp"

#include <cmath>

namespace canopy {
namespace {

// Differences below a millionth of a GPU are ties.
Key in_millionths(double gpus) { return std::llround(std::clamp(gpus, -1e9, 1e9) * 1e6); }

// Takes the shape out of the room, with its share from the GPU on which that wastes least. Returns
// false if it does not fit.
bool take_from(GpuRoom& room, const GpuShape& shape, const GpuWaste& waste) {
  if (!room.can_feed(shape) || room.unused < shape.whole_gpus()) return false;
  room.cores -= shape.cores;
  room.memory -= shape.memory;
  room.unused -= shape.whole_gpus();
  const Amount share = shape.share();
  if (share == 0) return true;
  const auto rank_of = [&](Amount free) {
    return std::pair(in_millionths(waste.rise_in_hole(free, share)), free);
  };
  Amount* best = nullptr;
  for (Amount& hole : room.holes)
    if (hole >= share && (!best || rank_of(hole) < rank_of(*best))) best = &hole;
  if (room.unused > 0 && (!best || rank_of(parts_per_unit) < rank_of(*best))) {
    --room.unused;
    best = &room.holes.emplace_back(parts_per_unit);
  }
  if (best) *best -= share;
  return best != nullptr;
}

}  // namespace

const GpuWaste& LeastWaste::waste_at(const Ledger& ledger, TreePosition node) const {
  if (std::exchange(property_changes_, ledger.property_changes()) != ledger.property_changes())
    numbers_by_branch_.clear();
  numbers_by_branch_.resize(ledger.tree().branch_count());
  std::uint32_t& number = numbers_by_branch_[ledger.tree().branch(node)];
  if (number == 0) {
    const JobMix::Audience audience = mix_.audience_of(ledger, node);
    const auto [known, is_new] = numbers_.try_emplace(audience, wastes_.size() + 1);
    if (is_new) wastes_.emplace_back(mix_, audience);
    number = known->second;
  }
  return wastes_[number - 1];
}

// Among equals the fullest node goes first, which keeps others whole. A node that seems too full
// comes last, and the search has the last word on it.
Key LeastWaste::key(const RankContext& job, TreePosition node) const {
  constexpr Amount tie_range = Amount{1} << 24;
  if (!job.ledger.tree().is_branch(node)) return 0;
  GpuRoom room = GpuRoom::of(job.ledger, node, job.start);
  const Key fullness = Key{std::min(room.free_gpus(), tie_range - 1)} * tie_range +
                       std::min(room.cores, tie_range - 1);
  const GpuWaste& waste = waste_at(job.ledger, node);
  const GpuRoom before = room;
  const bool fits = take_from(room, GpuShape::of(job.ledger, job.footprint), waste);
  const Key rise = in_millionths(fits ? waste.of(room) - waste.of(before) : INFINITY);
  return rise * tie_range * tie_range + fullness;
}

Key LeastWaste::key_of_part(const RankContext& job, TreePosition pool, Amount room,
                            Amount part) const {
  const Tree& tree = job.ledger.tree();
  const TreePosition node = tree.node_above(pool);
  if (tree.type(pool) != job.ledger.graph().gpu_type() || node == nowhere) return 0;
  return in_millionths(waste_at(job.ledger, node).rise_in_hole(room, part));
}

void LeastWaste::note_booked(const Ledger& ledger, const BookedJob& job) {
  if (mix_.count(ledger, job)) note_reviewed();
}

void LeastWaste::note_machine(const Ledger& /*ledger*/, const Filters& /*filters*/,
                              std::span<const TreePosition> /*new_positions*/) {
  numbers_by_branch_.clear();
}

void LeastWaste::restore(const Tree& /*tree*/, const PolicyFact& fact) {
  mix_.restore(fact);
  note_reviewed();
}

void LeastWaste::note_reviewed() {
  ++reviews_;
  wastes_.clear();
  numbers_.clear();
  numbers_by_branch_.clear();
}

}  // namespace canopy
