// The calls that change the bookings and the state of a cluster.
#include <fmt/core.h>

#include "match/schedule/cluster_state.hpp"
#include "resource/aggregate_planners.hpp"
#include "resource/error.hpp"

namespace canopy {
namespace {

void require_booked(const Ledger& ledger, JobId job) {
  if (!ledger.is_live(job)) throw InputError(fmt::format("job {} is not booked", number_of(job)));
}

const Booking& booking_of(const Ledger& ledger, JobId job) {
  const Booking* booking = ledger.find(job);
  if (!booking) require_booked(ledger, job);
  return *booking;
}

}  // namespace

Amount amount_held(const Tree& tree, const Plan& plan, TypeId type) {
  Amount amount = 0;
  for (const Claim& claim : plan.claims) {
    const SubtreeClass& subtree = tree.class_of(claim.place);
    if (subtree.type == type) amount += claim.hold >= Hold::held ? subtree.amount : claim.part;
    if (claim.hold == Hold::whole) amount += subtree.total(type);
  }
  return amount;
}

bool uses_vertex(const Tree& tree, const Plan& plan, TreePosition vertex) {
  return std::ranges::any_of(plan.claims, [&](const Claim& claim) {
    return tree.vertex(claim.place) == tree.vertex(vertex) ||
           (claim.hold >= Hold::held && tree.is_beneath(vertex, claim.place));
  });
}

Cluster::Cluster(Graph graph, const ClusterOptions& options, SubsystemId dominant)
    : state_(std::make_unique<State>(std::move(graph), options, dominant)),
      ledger_(&state_->ledger) {}
Cluster::Cluster(const Cluster& other)
    : state_(std::make_unique<State>(*other.state_)), ledger_(&state_->ledger) {}
Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;
Cluster::~Cluster() = default;

bool Cluster::makes_nodes_whole() const { return state_->matcher.makes_nodes_whole(); }

void Cluster::book(JobId job, Plan plan) {
  const bool is_later = plan.window.start > now();
  state_->ledger.commit(job, std::move(plan));
  if (is_later) state_->reservations.insert(job);
}

void Cluster::book_given(JobId job, Plan plan) { state_->ledger.adopt(job, std::move(plan)); }

void Cluster::confirm(JobId job, const RequestHandle& request, std::optional<Amount> mhz) {
  if (const Booking& booking = booking_of(ledger(), job); booking.adopted || !request)
    return state_->matcher.note_adopted(ledger(), booking.plan);
  const Jobspec& jobspec = jobspec_of(request);
  std::optional<PlacementOptions> at_mhz;
  if (mhz) at_mhz.emplace(jobspec.options).mhz = mhz;
  state_->matcher.note_booked(ledger(), {job, at_mhz ? *at_mhz : jobspec.options,
                                         jobspec.constraint, footprint_of(request)});
}

void Cluster::note_shown(const Plan& plan) {
  state_->matcher.note_matched_without_booking(ledger(), plan);
}

bool Cluster::is_all_up(JobId job) const {
  return std::ranges::all_of(booking_of(ledger(), job).plan.claims, [&](const Claim& claim) {
    return graph().status(tree().vertex(claim.place)) == Status::up &&
           !(claim.hold == Hold::whole &&
             ledger().planners().has_down_beneath(tree(), claim.place));
  });
}

void Cluster::start(JobId job) { state_->reservations.erase(job); }

Cluster::State::Beside Cluster::State::beside(JobId job) const {
  Beside result{reservations.contains(job) ? std::vector<JobId>()
                                           : overfill.creditors_beside(ledger, job)};
  if (!maintenance.windows().empty())
    result.crowded_nodes = maintenance.crowded_nodes_under(ledger.tree(), ledger.find(job)->plan);
  return result;
}

void Cluster::State::hand_on(JobId job, const Beside& others) {
  maintenance.lift(ledger, others.crowded_nodes);
  overfill.note_released(ledger, job, others.creditors);
  maintenance.book(ledger, others.crowded_nodes);
}

void Cluster::release(JobId job) {
  require_booked(ledger(), job);
  const State::Beside others = state_->beside(job);
  state_->ledger.cancel(job);
  state_->matcher.note_released(ledger(), job);
  state_->reservations.erase(job);
  state_->hand_on(job, others);
}

bool Cluster::release_part(JobId job, std::span<const TreePosition> tops, bool with_subtrees) {
  require_booked(ledger(), job);
  const State::Beside others = state_->beside(job);
  const bool is_live = with_subtrees ? state_->ledger.release_subtrees(job, tops)
                                     : state_->ledger.release_positions(job, tops);
  state_->matcher.note_released(ledger(), job, tops);
  if (!is_live) state_->reservations.erase(job);
  state_->hand_on(job, others);
  return is_live;
}

// A fact comes before maintenance, which gets what is left.
Affected Cluster::State::impose(JobId job, Overfill::Demand demand) {
  std::vector<TreePosition> nodes;
  if (!maintenance.windows().empty()) {
    Plan all = demand.booking.plan;
    for (const Portion& portion : demand.portions) {
      all.claims.push_back({portion.within, Hold::whole});
      if (const TreePosition node = ledger.tree().node_above(portion.within); node != nowhere)
        all.claims.push_back({node, Hold::shared});
    }
    nodes = maintenance.nodes_under(ledger.tree(), all);
  }
  maintenance.lift(ledger, nodes);
  Affected displaced = overfill.impose(ledger, reservations, job, std::move(demand));
  maintenance.book(ledger, nodes);
  for (const JobId each : displaced) matcher.note_released(ledger, each);
  return displaced;
}

Affected Cluster::adopt(JobId job, Plan plan, std::vector<Portion> portions) {
  if (ledger().find(job)) throw InputError(fmt::format("job {} is still live", number_of(job)));
  return state_->impose(job, {{std::move(plan), true}, std::move(portions)});
}

Affected Cluster::extend(JobId job, Time end) {
  require_booked(ledger(), job);
  start(job);
  Overfill::Demand demand = state_->overfill.demand_of(ledger(), job);
  demand.booking.plan.window.end = end;
  return state_->impose(job, std::move(demand));
}

Affected Cluster::schedule_maintenance(MaintenanceWindow window) {
  if (window.when.end <= window.when.start || window.when.start < epoch ||
      window.when.end > horizon)
    throw InputError("a window of maintenance must end after it starts, and within 100 years");
  Affected displaced =
      state_->maintenance.add(state_->ledger, state_->reservations, std::move(window));
  for (const JobId job : displaced) state_->matcher.note_released(ledger(), job);
  return displaced;
}

std::span<const MaintenanceWindow> Cluster::maintenance() const {
  return state_->maintenance.windows();
}
Time Cluster::next_maintenance_edge() const { return state_->maintenance.next_edge(); }
Amount Cluster::in_maintenance_now(TypeId type) const {
  return state_->maintenance.held_now(ledger(), type);
}

std::vector<TreePosition> Cluster::overfull_nodes() const { return state_->overfill.nodes(); }

Affected Cluster::set_status(std::span<const VertexId> vertices, Status status) {
  for (const VertexId vertex : vertices)
    state_->overfill.set_status(state_->ledger, vertex, status);
  Affected affected;
  if (status == Status::down)
    for (const JobId job : state_->reservations)
      if (!is_all_up(job)) affected.push_back(job);
  return affected;
}

void Cluster::set_property(VertexId vertex, const std::string& key,
                           std::optional<std::string> value) {
  state_->ledger.set_property(vertex, key, std::move(value));
  state_->matcher.note_property_set(ledger(), vertex, key);
  ++state_->machine_version;
}

void Cluster::advance(Time now) {
  const Time before = ledger().now();
  if (now < before || now >= horizon)
    throw InputError(
        fmt::format("the clock cannot go from {} to {}", seconds_of(before), seconds_of(now)));
  state_->ledger.advance(now);
  state_->maintenance.advance(state_->ledger);
}

std::vector<PolicyFact> Cluster::policy_state() const { return state_->matcher.state(ledger()); }

void Cluster::restore_policy(const std::vector<PolicyFact>& facts) {
  state_->matcher.restore(ledger(), facts);
}

}  // namespace canopy
