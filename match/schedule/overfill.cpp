#include "match/schedule/overfill.hpp"

#include <algorithm>
#include <utility>

#include "resource/aggregate_planners.hpp"

namespace canopy {
namespace {

// What of a demand has room beside the live bookings, and the nodes on which the rest lies.
class Fitting {
 public:
  Fitting(const Ledger& ledger, const Overfill::Demand& demand)
      : ledger_(ledger), tree_(ledger.tree()), window_(demand.booking.plan.window) {
    for (const Claim& claim : demand.booking.plan.claims) add(claim);
    for (const Portion& portion : demand.portions) add(portion);
    for (const auto& [pool, part] : parts_) claims_.push_back({pool, Hold::part, part});
  }

  Plan plan() const { return {window_, arrange_claims(tree_, claims_)}; }
  std::vector<TreePosition> overfull() const { return {overfull_.begin(), overfull_.end()}; }

 private:
  void add(const Claim& claim) {
    const SubtreeClass& subtree = tree_.class_of(claim.place);
    if (claim.hold == Hold::shared) return;
    if (subtree.divisible)
      return add(
          {claim.place, subtree.type, claim.hold == Hold::part ? claim.part : subtree.amount});
    if (is_open(claim.place) && ledger_.has_room(claim, window_))
      claims_.push_back(claim);
    else
      fall_short(claim.place);
  }

  // The emptiest pools give first, which leaves the fewest devices partly used.
  void add(const Portion& portion) {
    std::vector<std::pair<Amount, TreePosition>> pools;
    tree_.for_each_in(portion.within, [&](TreePosition pool) {
      if (tree_.type(pool) == portion.type) pools.emplace_back(room_in(pool), pool);
    });
    std::ranges::sort(pools, std::greater{});
    Amount missing = portion.amount;
    for (const auto& [room, pool] : pools) {
      const Amount part = std::min(room, missing);
      if (part > 0) parts_[pool] += part;
      missing -= part;
    }
    if (missing > 0) fall_short(portion.within);
  }

  bool is_open(TreePosition position) const {
    for (; position != nowhere; position = tree_.parent(position))
      if (!ledger_.has_room({position, Hold::shared}, window_)) return false;
    return true;
  }

  Amount room_in(TreePosition pool) const {
    if (!tree_.class_of(pool).divisible || !is_open(pool)) return 0;
    const Timeline& parts = ledger_.planners().timeline(tree_.branch(pool));
    const auto own = parts_.find(pool);
    return tree_.class_of(pool).amount - parts.peak(window_, AggregatePlanners::own_column) -
           (own == parts_.end() ? 0 : own->second);
  }

  // What lies in no node stands for itself.
  void fall_short(TreePosition position) {
    const TreePosition node = tree_.node_above(position);
    overfull_.insert(tree_.position_of(tree_.vertex(node == nowhere ? position : node)));
  }

  const Ledger& ledger_;
  const Tree& tree_;
  Window window_;
  std::vector<Claim> claims_;
  std::map<TreePosition, Amount> parts_;
  std::set<TreePosition> overfull_;
};

Affected cancel_reservations_on(Ledger& ledger, std::set<JobId>& reservations,
                                std::span<const TreePosition> nodes) {
  Affected cancelled;
  for (const JobId job : reservations) {
    const auto is_listed = [&](TreePosition node) {
      return uses_vertex(ledger.tree(), ledger.find(job)->plan, node);
    };
    if (std::ranges::any_of(nodes, is_listed)) cancelled.push_back(job);
  }
  for (const JobId job : cancelled) {
    ledger.cancel(job);
    reservations.erase(job);
  }
  return cancelled;
}

}  // namespace

Affected Overfill::impose(Ledger& ledger, std::set<JobId>& reservations, JobId job, Demand demand) {
  if (ledger.find(job)) ledger.cancel(job);
  std::optional<Fitting> fitting(std::in_place, ledger, demand);
  Affected displaced;
  if (!fitting->overfull().empty())
    displaced = cancel_reservations_on(ledger, reservations, fitting->overfull());
  if (!displaced.empty()) fitting.emplace(ledger, demand);
  if (demand.booking.adopted)
    ledger.adopt(job, fitting->plan());
  else
    ledger.commit(job, fitting->plan());

  std::vector<TreePosition> nodes = fitting->overfull();
  close(ledger, nodes);
  if (const auto old = debts_.extract(job)) reopen(ledger, old.mapped().nodes);
  if (!nodes.empty()) debts_[job] = {std::move(demand), std::move(nodes)};
  return displaced;
}

Overfill::Demand Overfill::demand_of(const Ledger& ledger, JobId job) const {
  const auto debt = debts_.find(job);
  return debt == debts_.end() ? Demand{*ledger.find(job)} : debt->second.demand;
}

std::vector<TreePosition> Overfill::nodes() const {
  std::vector<TreePosition> nodes;
  nodes.reserve(closed_.size());
  for (const auto& [node, closure] : closed_) nodes.push_back(node);
  return nodes;
}

std::vector<JobId> Overfill::creditors_beside(const Ledger& ledger, JobId job) const {
  std::vector<JobId> creditors;
  const Plan* const plan = debts_.empty() ? nullptr : &ledger.find(job)->plan;
  const auto is_used = [&](TreePosition node) { return uses_vertex(ledger.tree(), *plan, node); };
  for (const auto& [other, debt] : debts_)
    if (other != job && std::ranges::any_of(debt.nodes, is_used)) creditors.push_back(other);
  return creditors;
}

void Overfill::note_released(Ledger& ledger, JobId job, std::span<const JobId> creditors) {
  if (debts_.empty()) return;
  if (const auto own = debts_.extract(job)) reopen(ledger, own.mapped().nodes);
  settle(ledger, creditors);
}

// No reservation lies on a node that is down, so none can be in the way.
void Overfill::settle(Ledger& ledger, std::span<const JobId> creditors) {
  std::set<JobId> no_reservations;
  for (const JobId job : creditors) impose(ledger, no_reservations, job, debts_.at(job).demand);
}

void Overfill::note_reshaped(Ledger& ledger, std::span<const TreePosition> new_positions) {
  const auto move = [&](auto& items, auto position_in) {
    for (auto& item : items) position_in(item) = new_positions[index_of(position_in(item))];
    std::erase_if(items, [&](auto item) { return position_in(item) == nowhere; });
  };
  std::vector<JobId> creditors;
  for (auto& [job, debt] : debts_) {
    creditors.push_back(job);
    move(debt.demand.booking.plan.claims, std::mem_fn(&Claim::place));
    move(debt.demand.portions, std::mem_fn(&Portion::within));
    move(debt.nodes, std::identity{});
  }
  for (const auto& [node, closure] : std::exchange(closed_, {}))
    if (const TreePosition moved = new_positions[index_of(node)]; moved != nowhere)
      closed_[moved] = closure;
  settle(ledger, creditors);
}

void Overfill::set_status(Ledger& ledger, VertexId vertex, Status status) {
  const auto closed = closed_.find(ledger.tree().position_of(vertex));
  if (closed == closed_.end())
    ledger.set_status(vertex, status);
  else
    closed->second.own_status = status;
}

void Overfill::close(Ledger& ledger, std::span<const TreePosition> nodes) {
  for (const TreePosition node : nodes) {
    Closure& closure = closed_[node];
    if (closure.debts++ > 0) continue;
    closure.own_status = ledger.graph().status(ledger.tree().vertex(node));
    ledger.set_status(ledger.tree().vertex(node), Status::down);
  }
}

void Overfill::reopen(Ledger& ledger, std::span<const TreePosition> nodes) {
  for (const TreePosition node : nodes)
    if (--closed_.at(node).debts == 0)
      ledger.set_status(ledger.tree().vertex(node), closed_.extract(node).mapped().own_status);
}

}  // namespace canopy
