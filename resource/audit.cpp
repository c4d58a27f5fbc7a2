// Ledger::audit: a slow recount that shares no code with the booking of plans.
#include <fmt/core.h>

#include <map>

#include "resource/aggregate_planners.hpp"
#include "resource/ledger.hpp"

namespace canopy {
namespace {

class Recount {
 public:
  explicit Recount(const Ledger& ledger) : ledger_(ledger), tree_(ledger.tree()) {
    for (const auto& [job, booking] : ledger.bookings()) {
      const Window window = booking.plan.window;
      for (const Claim& claim : booking.plan.claims) add(window, claim);
      for_each_listed(tree_, booking.plan.claims, [&](const Claim& claim) {
        uses_[tree_.vertex(claim.place)].push_back({job, window, claim});
      });
    }
  }

  std::optional<std::string> first_difference() const {
    for (const auto& [vertex, uses] : uses_)
      if (is_overbooked(uses)) return fault(uses.front().claim.place, "is booked twice");
    for (TreePosition position = root_position; position < tree_.end(root_position);
         position = tree_.next(position))
      if (const auto cause = check(position); !cause.empty()) return fault(position, cause);
    return std::nullopt;
  }

 private:
  struct Use {
    JobId job;
    Window window;
    Claim claim;
  };

  void add(Window window, const Claim& claim) {
    tree_.for_each_position(tree_.vertex(claim.place), [&](TreePosition position) {
      const BlockBit block_bit = tree_.block_bit(position);
      if (claim.hold >= Hold::held)
        holds_[block_bit.block].hold(window, block_bit.mask(),
                                     claim.hold == Hold::whole ? block_bit.mask() : 0);
      else if (tree_.is_branch(position))
        add_at(position, window, AggregatePlanners::own_column,
               tree_.class_of(position).divisible ? claim.part : 1);
    });
    std::map<TypeId, Amount> held;
    for_each_listed(tree_, std::span(&claim, 1), [&](const Claim& listed) {
      const SubtreeClass& subtree = tree_.class_of(listed.place);
      held[subtree.type] += listed.hold == Hold::held ? subtree.amount : listed.part;
    });
    for (TreePosition above = tree_.parent(claim.place); above != nowhere;
         above = tree_.parent(above))
      for (const auto& [type, amount] : held)
        add_at(above, window,
               AggregatePlanners::column_of_total(*tree_.class_of(above).total_index(type)),
               amount);
  }

  void add_at(TreePosition position, Window window, std::size_t column, Amount amount) {
    std::vector<Amount> row(
        AggregatePlanners::column_of_total(tree_.class_of(position).totals.size()));
    row[column] = amount;
    timelines_.try_emplace(position, row.size()).first->second.add(window, row);
  }

  // Use can only rise when a job starts, so those moments are the ones to check.
  bool is_overbooked(const std::vector<Use>& uses) const {
    return std::ranges::any_of(uses, [&](const Use& use) {
      if (use.claim.hold == Hold::shared) return false;
      Amount parts = 0;
      for (const Use& other : uses) {
        if (other.window.contains(use.window.start)) parts += other.claim.part;
        if (use.claim.hold == Hold::held && other.job != use.job &&
            other.window.overlaps(use.window))
          return true;
      }
      return parts > tree_.class_of(use.claim.place).amount;
    });
  }

  std::string_view check(TreePosition position) const {
    const AggregatePlanners& planners = ledger_.planners();
    const BlockBit block_bit = tree_.block_bit(position);
    const bool is_down = ledger_.graph().status(tree_.vertex(position)) == Status::down;
    if (is_down != bool(planners.down(block_bit.block) & block_bit.mask()))
      return "has a wrong status";
    if (block_bit.bit ==
        unsigned(std::countr_zero(tree_.groups(block_bit.block).front().members))) {
      const auto holds = holds_.find(block_bit.block);
      if (planners.occupancy(block_bit.block) !=
          (holds == holds_.end() ? Occupancy{} : holds->second))
        return "or one of its siblings is held at the wrong times";
    }
    if (!tree_.is_branch(position)) return {};
    const Timeline& kept = planners.timeline(tree_.branch(position));
    const auto counted = timelines_.find(position);
    if (counted == timelines_.end() ? !kept.empty() : kept != counted->second)
      return "has totals that differ from a recount";
    if (kept.empty() == bool(planners.in_use(block_bit.block) & block_bit.mask()))
      return "is wrongly marked as used or unused";
    return {};
  }

  std::string fault(TreePosition position, std::string_view cause) const {
    const VertexId vertex = tree_.vertex(position);
    const Graph& graph = ledger_.graph();
    return fmt::format("{} {}", graph.path(tree_.subsystem(), vertex).value_or(graph.name(vertex)),
                       cause);
  }

  const Ledger& ledger_;
  const Tree& tree_;
  std::map<VertexId, std::vector<Use>> uses_;
  std::map<BlockId, Occupancy> holds_;
  std::map<TreePosition, Timeline> timelines_;
};

}  // namespace

std::optional<std::string> Ledger::audit() const { return Recount(*this).first_difference(); }

}  // namespace canopy
