// The machine with its bookings. The ledger is the only code that books, so the totals that prune
// the walk cannot drift from the jobs. A call that throws InputError has changed nothing.
// The const calls may finish work that was put off, so a ledger serves one thread at a time.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "resource/graph.hpp"
#include "resource/placement.hpp"
#include "resource/tree.hpp"

namespace canopy {

class AggregatePlanners;
class JobIndex;
class KeptClaims;

// A member that is copied with its owner, though the owner's header need not define its type.
template <class Value>
class Indirect {
 public:
  template <class... Arguments>
  explicit Indirect(std::in_place_t, const Arguments&... arguments)
      : value_(std::make_shared<Value>(arguments...)),
        copy_([](const Value& value) { return Indirect(std::in_place, value); }) {}
  Indirect(const Indirect& other) : Indirect(other.copy_(*other)) {}
  Indirect(Indirect&&) noexcept = default;
  Indirect& operator=(const Indirect& other) { return *this = Indirect(other); }
  Indirect& operator=(Indirect&&) noexcept = default;

  const Value& operator*() const { return *value_; }
  Value& operator*() { return *value_; }
  Value* operator->() { return value_.get(); }

 private:
  std::shared_ptr<Value> value_;  // never shared, but it knows how to destroy the value
  Indirect (*copy_)(const Value&);
};

struct Booking {
  Plan plan;
  bool adopted = false;  // entered with `update`, not found by a match

  // An adopted job counts as running, whatever its start.
  bool has_begun(Time now) const { return adopted || plan.window.start <= now; }
  bool is_promise() const { return adopted && plan.window.start != epoch; }
};

class Ledger {
 public:
  Ledger(Graph graph, SubsystemId dominant);

  const Graph& graph() const { return graph_; }
  const Tree& tree() const { return tree_; }
  const AggregatePlanners& planners() const { return *planners_; }
  Time now() const { return now_; }
  // Goes up whenever a property is set.
  std::uint64_t property_changes() const { return property_changes_; }

  // The live jobs. After a job has given up a part, ask for its booking again.
  const std::unordered_map<JobId, Booking>& bookings() const;
  const Booking* find(JobId job) const;
  bool is_live(JobId job) const { return bookings_.contains(job); }
  // Whether the job is live, and holds or shares the vertex by this route. It reads no more of a
  // large plan than that.
  bool lists(JobId job, TreePosition position) const;
  // Visits each claim that holds something at, beneath or above the position, by any route. It may
  // visit others too, if vertices there have several parents. Returns how many jobs it looked at.
  using HoldVisitor = std::function<void(JobId, const Booking&, const Claim&)>;
  std::size_t for_each_hold_around(TreePosition top, const HoldVisitor& visit) const;
  // The first start or end of a live job that is not before `time`, or else the horizon. `time`
  // lies after the epoch.
  Time next_event(Time time) const;
  // If not, what is in use can only fall.
  bool has_later_starts() const { return !starts_.empty() && starts_.rbegin()->first > now_; }
  // Whether an adopted job holds the vertex from some time after 0.
  bool is_promised(VertexId vertex) const { return promised_.contains(vertex); }
  bool has_promises() const { return !promised_.empty(); }

  // The live job whose booking ends first, with that end, unless that is the horizon.
  std::optional<std::pair<Time, JobId>> first_end() const;
  // Whether the claim's own vertex has room for it. Its ancestors are not judged.
  bool has_room(const Claim& claim, Window window) const;

  // Both throw InputError if the id is live, or if the plan clashes with a live job. The first
  // takes a plan as the matcher makes it, and the second any set of claims that forms a tree.
  void commit(JobId job, Plan plan);
  void adopt(JobId job, Plan plan);
  void cancel(JobId job);
  // The job gives up all that it has at and beneath these positions, and stops sharing what has
  // nothing held beneath it. Returns whether it is still live.
  bool release_subtrees(JobId job, std::span<const TreePosition> tops);
  // The same for these positions alone. Throws InputError if the job does not hold one of them.
  bool release_positions(JobId job, std::span<const TreePosition> positions);

  // Moves now forward, and ends nothing. Before the next match, each job whose booking has run out
  // must be cancelled, or booked anew.
  void advance(Time now);

  void set_status(VertexId vertex, Status status);
  void set_property(VertexId vertex, std::string key, std::optional<std::string> value);

  // Most changes of the machine can be made in place: at a cost that follows the change, and with
  // all other vertices keeping their ids and positions.
  bool can_graft(const Graft& graft) const;
  // Returns the tops of the subtrees that have joined.
  std::vector<TreePosition> graft(const Graft& graft);
  // The tops must be in tree order, and none beneath another.
  bool can_cut(std::span<const TreePosition> tops) const;
  // Returns the jobs that have lost something. They stay live, even if nothing is left to them.
  std::set<JobId> cut(std::span<const TreePosition> tops);
  // For all other changes, this moves the jobs to a grown or shrunk machine. `new_ids` gives each
  // old vertex its new id, or no_vertex; it is empty if all keep theirs. Returns the new position
  // of each old one, or nowhere.
  std::vector<TreePosition> reshape(Graph graph, std::span<const VertexId> new_ids);

  // Recounts every total and every hold from the jobs. Returns the first difference, if any.
  std::optional<std::string> audit() const;

 private:
  using Ends = std::set<std::pair<Time, JobId>>;

  const Ends& ends() const;
  void enter(JobId job, const Booking& booking);
  void strike(JobId job, const Booking& booking);
  void post(JobId job, const Plan& plan, bool is_promise, int step);
  void add(JobId job, Booking&& booking);
  bool is_used_beyond(const Claim& claim, Window window) const;
  using Edit = std::function<std::vector<Claim>(std::span<const Claim>)>;
  bool shrink(JobId job, std::vector<TreePosition> tops, const Edit& edit);
  bool drop_subtrees(JobId job, std::span<const TreePosition> tops);
  bool cancel_unless(bool has_claims, JobId job);
  bool may_change_in_place(TreePosition parent) const;
  const JobIndex& job_index() const;
  void close_gaps(JobId job) const;
  void close_all_gaps() const;

  Graph graph_;
  Tree tree_;
  Indirect<AggregatePlanners> planners_;
  Time now_ = epoch;
  mutable std::unordered_map<JobId, Booking> bookings_;
  // The jobs whose claims have gaps, which are closed when the booking is next read.
  mutable std::map<JobId, Indirect<KeptClaims>> shrunk_;
  // Made when it is first needed, so that matching alone pays nothing for it.
  mutable std::optional<Indirect<JobIndex>> job_index_;
  // The clock never passes the epoch or the horizon, so those two are left out.
  std::map<Time, int> starts_;
  mutable std::optional<Ends> ends_;  // made when first needed, as the index is
  std::unordered_map<VertexId, int> promised_;
  std::uint64_t property_changes_ = 0;
  bool has_idle_shares_ = false;  // an adopted job may share a vertex and hold nothing beneath it
};

}  // namespace canopy
