#include "resource/aggregate_planners.hpp"

#include <utility>

#include "resource/headroom.hpp"

namespace canopy {

// Books or releases one plan in a single pass. Children come before their parent, so the amounts
// beneath a vertex are complete when it is reached.
class AggregatePlanners::Posting {
 public:
  Posting(AggregatePlanners& planners, const Tree& tree, Window window, bool frees)
      : planners_(planners), tree_(tree), window_(window), frees_(frees) {}

  void post(std::span<const Claim> claims) {
    for_each_run(tree_, claims, [&](const ClaimRun& run) { post(run); });
    for (Level& level : planners_.levels_) flush(level);
    std::ranges::fill(planners_.levels_.front().held, 0);
  }

 private:
  void post(const ClaimRun& run) {
    const Claim& claim = run.claims.front();
    const SubtreeClass& subtree = tree_.class_of(claim.place);
    const BlockBit block_bit = tree_.block_bit(claim.place);
    const unsigned depth = tree_.depth(claim.place);
    Level& level = planners_.levels_[depth];
    if (level.block != block_bit.block) flush(level);
    level.block = block_bit.block;
    level.listed |= run.members;

    if (claim.hold >= Hold::held) {
      level.holds |= run.members;
      level.held[index_of(subtree.type)] += subtree.amount * std::ssize(run.claims);
    } else {
      level.held[index_of(subtree.type)] += claim.part;
    }
    if (claim.hold == Hold::whole) {
      level.wholes |= run.members;
      for (const Total& total : subtree.totals) level.held[index_of(total.type)] += total.amount;
    } else if (tree_.is_branch(claim.place)) {
      post_totals(claim, subtree, level, planners_.levels_[depth + 1]);
    }
    if (subtree.multi_parent)
      for (const Claim& each : run.claims) mirror(each);
  }

  static Amount own_amount(const Claim& claim, const SubtreeClass& subtree) {
    return claim.hold == Hold::shared && !subtree.divisible ? 1 : claim.part;
  }

  void post_totals(const Claim& claim, const SubtreeClass& subtree, Level& level, Level& below) {
    const std::span row(planners_.row_.data(), column_of_total(subtree.totals.size()));
    bool is_empty = (row[own_column] = own_amount(claim, subtree)) == 0;
    for (std::size_t i = 0; i < subtree.totals.size(); ++i) {
      const std::size_t type = index_of(subtree.totals[i].type);
      const Amount amount = std::exchange(below.held[type], 0);
      row[column_of_total(i)] = amount;
      level.held[type] += amount;
      is_empty &= amount == 0;
    }
    if (!is_empty) post_row(claim.place, row);
  }

  void post_row(TreePosition position, std::span<const Amount> row) {
    Timeline& timeline = planners_.timelines_[tree_.branch(position)];
    if (frees_)
      timeline.subtract(window_, row);
    else
      timeline.add(window_, row);
    const BlockBit block_bit = tree_.block_bit(position);
    Mask& in_use = planners_.blocks_[index_of(block_bit.block)].in_use;
    in_use = timeline.empty() ? in_use & ~block_bit.mask() : in_use | block_bit.mask();
  }

  // A vertex has one set of bookings, by whichever route it is reached. Totals count it only along
  // the route of the claim.
  void mirror(const Claim& claim) {
    for (const TreePosition alias : tree_.aliases(claim.place)) {
      if (alias == claim.place) continue;
      if (claim.hold >= Hold::held) {
        post_holds(tree_.block_bit(alias).block, tree_.block_bit(alias).mask(), 0);
      } else if (tree_.is_branch(alias)) {
        const SubtreeClass& subtree = tree_.class_of(alias);
        std::vector<Amount> row(column_of_total(subtree.totals.size()));
        row[own_column] = own_amount(claim, subtree);
        post_row(alias, row);
      }
    }
  }

  void flush(Level& level) {
    if (level.listed == 0) return;
    if (level.holds != 0) post_holds(level.block, level.holds, level.wholes);
    planners_.record({window_, level.listed, level.block, frees_, level.holds != 0});
    level.listed = level.holds = level.wholes = 0;
  }

  void post_holds(BlockId block, Mask holds, Mask wholes) {
    Occupancy& occupancy = planners_.blocks_[index_of(block)].occupancy;
    if (frees_)
      occupancy.release(window_, holds);
    else
      occupancy.hold(window_, holds, wholes);
  }

  AggregatePlanners& planners_;
  const Tree& tree_;
  Window window_;
  bool frees_;
};

AggregatePlanners::AggregatePlanners(const Graph& graph, const Tree& tree)
    : row_(column_of_total(graph.type_count())) {
  grow(tree);
  levels_.assign(tree.height() + 1, Level{std::vector<Amount>(graph.type_count())});
  for (const VertexId vertex : graph.down_vertices())
    tree.for_each_position(
        vertex, [&](TreePosition position) { set_status(tree, position, Status::down); });
}

void AggregatePlanners::grow(const Tree& tree) {
  grow_to(blocks_, tree.block_count());
  reserve_with_headroom(timelines_, tree.branch_count());
  for (std::size_t branch = timelines_.size(); branch < tree.branch_count(); ++branch)
    timelines_.emplace_back(column_of_total(tree.branch_class(branch).totals.size()));
}

void AggregatePlanners::book(const Tree& tree, const Plan& plan) {
  Posting(*this, tree, plan.window, false).post(plan.claims);
}

void AggregatePlanners::release(const Tree& tree, const Plan& plan) {
  Posting(*this, tree, plan.window, true).post(plan.claims);
}

void AggregatePlanners::set_status(const Tree& tree, TreePosition position, Status status) {
  const BlockBit block_bit = tree.block_bit(position);
  Mask& down = blocks_[index_of(block_bit.block)].down;
  down = status == Status::down ? down | block_bit.mask() : down & ~block_bit.mask();
  if (status == Status::down)
    down_positions_.insert(position);
  else
    down_positions_.erase(position);
  for (TreePosition above = position; above != nowhere; above = tree.parent(above)) {
    const BlockBit at = tree.block_bit(above);
    record({{epoch, horizon}, at.mask(), at.block, status == Status::up, above == position});
  }
}

void AggregatePlanners::take_over(const Tree& tree, AggregatePlanners&& old, const Tree& old_tree,
                                  std::span<const TreePosition> new_positions) {
  std::vector<TreePosition> members;
  for (std::uint32_t i = 0; i < old.blocks_.size(); ++i) {
    const BlockId block{i};
    for (Mask in_use = old.in_use(block); in_use != 0;) {
      const TreePosition from = old_tree.member(block, pop_lowest(in_use));
      const TreePosition to = new_positions[index_of(from)];
      timelines_[tree.branch(to)] = std::move(old.timelines_[old_tree.branch(from)]);
      blocks_[index_of(tree.block_bit(to).block)].in_use |= tree.block_bit(to).mask();
    }
    const Mask held = old.occupancy(block).held_during({Time::min(), Time::max()});
    members.resize(std::bit_width(held));
    for (unsigned bit = 0; bit < members.size(); ++bit)
      members[bit] = new_positions[index_of(old_tree.member(block, bit))];
    if (held != 0) take_over_holds(tree, std::move(old.blocks_[i].occupancy), members);
  }
  // The journal does not tell how these bookings came about.
  forgotten_changes_ += old.change_count() + 1;
}

// `members` has the new position of each bit. Siblings move up when one before them leaves, so the
// bits are copied in runs that stay side by side.
void AggregatePlanners::take_over_holds(const Tree& tree, Occupancy&& old,
                                        std::span<const TreePosition> members) {
  for (unsigned first = 0, count = 1; first < members.size(); first += std::exchange(count, 1)) {
    if (members[first] == nowhere) continue;
    const BlockBit to = tree.block_bit(members[first]);
    const auto is_in_run = [&](TreePosition member) {
      return member != nowhere && tree.block_bit(member).block == to.block &&
             tree.block_bit(member).bit == to.bit + count;
    };
    while (first + count < members.size() && is_in_run(members[first + count])) ++count;

    Occupancy& occupancy = blocks_[index_of(to.block)].occupancy;
    if (count == members.size() && to.bit == 0) {
      occupancy = std::move(old);
      return;
    }
    const auto shifted = [&](Mask mask) {
      return (mask >> first & ~Mask{0} >> (block_width - count)) << to.bit;
    };
    const auto slices = old.from(Time::min());
    for (std::size_t i = 0; i + 1 < slices.size(); ++i)
      if (const Mask held = shifted(slices[i].held))
        occupancy.hold({slices[i].start, slices[i + 1].start}, held, shifted(slices[i].whole));
  }
}

void AggregatePlanners::record(const Change& change) {
  // A cache that is further behind than the machine is large does better to start afresh.
  const std::size_t kept = std::max<std::size_t>(blocks_.size(), 2048);
  if (changes_.size() >= 2 * kept) {
    forgotten_changes_ += kept;
    changes_.erase(changes_.begin(), changes_.begin() + std::ptrdiff_t(kept));
  }
  changes_.push_back(change);
}

}  // namespace canopy
