#include "match/rules/exhaustive.hpp"

#include "match/policies/look_order.hpp"
#include "match/rules/tries.hpp"

namespace canopy {
namespace {

class RecountedAvailability final : public Availability {
 public:
  RecountedAvailability(const Ledger& ledger, MatchWindow window)
      : Availability(window), ledger_(ledger) {
    if (!window) return;
    for (const auto& [job, booking] : ledger.bookings()) {
      const Plan& plan = booking.plan;
      if (!plan.window.overlaps(*window)) continue;
      for_each_listed(ledger.tree(), plan.claims, [&](const Claim& claim) {
        Use& use = uses_[ledger.tree().vertex(claim.place)];
        use.is_held |= claim.hold == Hold::held;
        if (claim.hold == Hold::part) use.parts.emplace_back(plan.window, claim.part);
      });
    }
  }

  bool is_unheld_and_up(TreePosition position) const override {
    if (!window()) return true;
    const Use* use = use_of(position);
    return ledger_.graph().status(ledger_.tree().vertex(position)) == Status::up &&
           !(use && use->is_held);
  }

  bool is_in_use(TreePosition position) const override { return use_of(position) != nullptr; }

  Amount parts_taken(TreePosition position) const override {
    const Use* use = use_of(position);
    Amount most = 0;
    if (!use) return most;
    for (const auto& rise : use->parts) {
      const Time moment = std::max(rise.first.start, window()->start);
      Amount taken = 0;
      for (const auto& [during, part] : use->parts) taken += during.contains(moment) ? part : 0;
      most = std::max(most, taken);
    }
    return most;
  }

 private:
  // What the jobs that overlap the window do with one vertex.
  struct Use {
    bool is_held = false;
    std::vector<std::pair<Window, Amount>> parts;
  };

  const Use* use_of(TreePosition position) const {
    const auto use = uses_.find(ledger_.tree().vertex(position));
    return use == uses_.end() ? nullptr : &use->second;
  }

  const Ledger& ledger_;
  std::unordered_map<VertexId, Use> uses_;
};

class ExhaustiveFinder final : public CandidateFinder {
 public:
  explicit ExhaustiveFinder(const Tree& tree) : tree_(tree) {}

  bool find_beneath(Attempt& attempt, Queries queries, TreePosition scope) override {
    std::vector<TreePosition> children;
    if (scope == nowhere)
      children.push_back(root_position);
    else
      tree_.for_each_child(scope, [&](TreePosition child) { children.push_back(child); });
    const bool stops_early = queries.front().stops_early;
    if (stops_early) attempt.look_order->sort(attempt.search.context.ledger, children);
    QuotaProgress progress(attempt, queries, stops_early);
    for (const TreePosition child : children) {
      visit(attempt, queries, progress, child);
      if (!progress.wants_more(attempt, queries)) break;
    }
    return true;
  }

  void find_in_node(Attempt& attempt, const CandidateQuery& query, TreePosition node) override {
    visit(attempt, {&query, 1}, QuotaProgress(attempt, {}, false), node);
  }

  bool is_worth_trying(const Variant& /*variant*/, Try /*which*/) const override { return true; }

  Mask worth_visiting(const Entry& entry, BlockId block) override {
    Mask members = 0;
    for (const Group& group : tree_.groups(block))
      members |= entry.fit(tree_.class_of(group.subtree)).role == Role::none ? 0 : group.members;
    return members;
  }

 private:
  void visit(Attempt& attempt, Queries queries, const QuotaProgress& progress,
             TreePosition position) {
    ++attempt.search.effort.entered;
    bool descends = false;
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const Entry& entry = *queries[i].entry;
      const auto may_enter = [&] {
        return attempt.eligibility.is_available(entry, position) && attempt.allows(entry, position);
      };
      const Role role = entry.role_at(tree_, position);
      if (role == Role::ancestor) descends = descends || may_enter();
      if (role == Role::wanted && !progress.has_enough(i) && may_enter())
        examine(attempt, queries[i], position);
    }
    if (descends) find_beneath(attempt, queries, position);
  }

  const Tree& tree_;
};

}  // namespace

std::optional<Placement> place_exhaustively(Search& search, const CompiledResources& resources,
                                            MatchWindow window) {
  ExhaustiveFinder finder(search.tree);
  return run_tries(search, RecountedAvailability(search.context.ledger, window), finder, resources);
}

}  // namespace canopy
