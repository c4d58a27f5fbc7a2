#include "match/policies/least_waste.hpp"

#include <cmath>

#include "match/policies/nodes.hpp"

namespace canopy {
namespace {

// Differences below a millionth of a GPU are ties.
Key in_millionths(double gpus) { return std::llround(std::clamp(gpus, -1e9, 1e9) * 1e6); }

// Takes the shape out of the room, with its share from the GPU on which that wastes least. Returns
// false if it does not fit.
bool take_from(GpuRoom& room, const GpuShape& shape, const GpuWaste& waste) {
  if (!room.fits_but_for_share(shape)) return false;
  room.cores -= shape.cores;
  room.memory -= shape.memory;
  room.unused_gpus -= shape.whole_gpus();
  const Amount share = shape.share();
  if (share == 0) return true;
  const auto rank_of = [&](Amount free) {
    return std::pair(in_millionths(waste.rise_in_hole(free, share)), free);
  };
  Amount* best = nullptr;
  for (Amount& hole : room.holes)
    if (hole >= share && (!best || rank_of(hole) < rank_of(*best))) best = &hole;
  if (room.unused_gpus > 0 && (!best || rank_of(parts_per_unit) < rank_of(*best))) {
    --room.unused_gpus;
    best = &room.holes.emplace_back(parts_per_unit);
  }
  if (best) *best -= share;
  return best != nullptr;
}

// In GPUs. A node that seems too full comes last, and the search has the last word on it.
double rise_in_waste(const GpuRoom& before, const GpuShape& shape, bool takes_the_node,
                     const GpuWaste& waste) {
  GpuRoom after = before;
  if (!take_from(after, shape, waste)) return INFINITY;
  return (takes_the_node ? double(after.free_gpus()) / parts_per_unit : waste.of(after)) -
         waste.of(before);
}

// Among equals the fullest node goes first, which keeps others whole.
Key key_in(const GpuRoom& room, const GpuShape& shape, bool takes_the_node, const GpuWaste& waste) {
  constexpr Amount range = Amount{1} << 24;
  const Key rise = in_millionths(rise_in_waste(room, shape, takes_the_node, waste));
  return (rise * range + std::min(room.free_gpus(), range - 1)) * range +
         std::min(room.cores, range - 1);
}

}  // namespace

const GpuWaste& LeastWaste::waste_at(const Ledger& ledger, TreePosition node) const {
  if (std::exchange(property_changes_, ledger.property_changes()) != ledger.property_changes())
    numbers_by_branch_.clear();
  numbers_by_branch_.resize(ledger.tree().branch_count());
  std::uint32_t& number = numbers_by_branch_[ledger.tree().branch(node)];
  if (number == 0) {
    const JobMix::ConstraintBits passed = mix_.constraints_passed_by(ledger, node);
    const auto [known, is_new] = numbers_.try_emplace(passed, wastes_.size() + 1);
    if (is_new) wastes_.emplace_back(mix_, passed);
    number = known->second;
  }
  return wastes_[number - 1];
}

// On a large machine most nodes are idle and like their neighbours, and then have the same key.
Key LeastWaste::key(const RankContext& job, TreePosition node) const {
  const Tree& tree = job.ledger.tree();
  if (!tree.is_branch(node)) return 0;
  const GpuWaste& waste = waste_at(job.ledger, node);
  const GpuShape shape = GpuShape::of(job.ledger, job.footprint);
  const bool is_whole = takes_the_node(job);
  const auto work_out = [&] {
    return key_in(GpuRoom::of(job.ledger, node, job.start), shape, is_whole, waste);
  };
  if (!job.ledger.planners().timeline(tree.branch(node)).empty()) return work_out();
  const IdleCase idle{tree.class_id(node), &waste - wastes_.data(), shape, is_whole};
  if (std::exchange(last_idle_, idle) != idle) last_idle_key_ = work_out();
  return last_idle_key_;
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
  last_idle_.reset();
}

void LeastWaste::restore(const Tree& /*tree*/, const PolicyFact& fact) {
  mix_.restore(fact);
  note_reviewed();
}

void LeastWaste::note_reviewed() {
  ++reviews_;
  wastes_.clear();
  numbers_.clear();
  last_idle_.reset();
  numbers_by_branch_.clear();
}

}  // namespace canopy
