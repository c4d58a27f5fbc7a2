// A machine with its bookings and its matcher. Every program finds and books resources through a
// Cluster, which keeps the ledger, the policy's state and the compiled requests in step.
//
// A call that throws InputError has changed nothing. Even the const calls use caches, so a cluster
// serves one thread at a time. A copy goes its own way, and needs requests of its own.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "match/jobspec.hpp"
#include "match/policies/node_ranking.hpp"
#include "resource/ledger.hpp"
#include "resource/placement.hpp"

namespace canopy {

struct Census;       // match/explain/explanation.hpp
struct Explanation;  // the same
struct Found;        // match/find/find.hpp
struct PolicyFact;   // match/policies/policy_state.hpp

struct ClusterOptions {
  std::string policy = "first";
  bool flexible = false;  // or-slots and xor-slots
  std::string prune_filters = "ALL:core,ALL:node";
  std::uint64_t rng = 0;     // the start value of the `random` policy
  bool lists_slots = false;  // fill Placement::slots
  bool verify = false;       // repeat every match by the exhaustive search
  NodeRanking ranking{};     // if set, it stands in for the policy
};

// One of several jobspecs that start together. Parts of one component lie on different nodes.
struct JobPart {
  Jobspec jobspec;
  std::uint32_t component = 0;
};
// One way for a job to run, such as in one of its partitions.
using JobLayout = std::vector<JobPart>;
// The layouts of a job that has just one jobspec.
inline std::vector<JobLayout> alone(Jobspec jobspec) {
  std::vector<JobLayout> layouts(1);
  layouts.front().push_back({std::move(jobspec)});
  return layouts;
}

// What a job asks for, compiled for one cluster. It stays valid when the machine changes.
struct PreparedRequest;
using RequestHandle = std::shared_ptr<PreparedRequest>;
// Of its first part.
const Jobspec& jobspec_of(const RequestHandle& request);
Footprint footprint_of(const RequestHandle& request);

// An amount, in the tree's scale, of the divisible pools of a type at or beneath a vertex.
struct Portion {
  TreePosition within;
  TypeId type;
  Amount amount;
};

// Any number of vertices that join and leave.
struct TopologyChange {
  std::optional<Graft> joining;
  std::vector<VertexId> leaving;           // with all beneath them
  std::optional<SubsystemId> subsystem{};  // in which they are beneath, if not the dominant one
};

// A time in which the nodes at or beneath some paths take no job.
struct MaintenanceWindow {
  Window when;
  std::vector<std::string> paths;
};

// A point in the history of a cluster.
struct Moment {
  std::uint64_t machine_version, changes;
};

// The reservations that cannot start as they were planned, by rising id.
using Affected = std::vector<JobId>;

class Cluster {
 public:
  explicit Cluster(Graph graph, const ClusterOptions& options = {}, SubsystemId dominant = {});
  Cluster(const Cluster& other);
  Cluster(Cluster&&) noexcept;
  Cluster& operator=(Cluster&&) noexcept;
  ~Cluster();

  const Ledger& ledger() const { return *ledger_; }
  const Graph& graph() const { return ledger().graph(); }
  const Tree& tree() const { return ledger().tree(); }
  Time now() const { return ledger().now(); }
  bool makes_nodes_whole() const;

  // Requests. Each call throws InputError for a jobspec that is invalid on this machine. The first
  // two know a recent text or value again, and then give the same handle.
  RequestHandle request(Source jobspec) const;
  RequestHandle request(const Jobspec& jobspec) const;
  // The layout that starts first is used, and of several the one listed first.
  RequestHandle request(std::vector<JobLayout> layouts) const;

  // Questions, which change no later answer. They throw InputError if a search passes its limit.
  [[nodiscard]] std::optional<Placement> find(const RequestHandle& request, const Timing& timing,
                                              When when) const;
  // Whether the request would fit with no jobs and every vertex up.
  bool is_satisfiable(const RequestHandle& request) const;
  Effort last_effort() const;
  // Why the request's first part would wait, and just the counts behind that.
  Explanation explain(const RequestHandle& request, bool suggests = true) const;
  Census census(const RequestHandle& request) const;
  // The vertices that a `find` expression selects.
  Found select(std::string_view expression) const;

  // Bounds from the totals of the whole machine, which cost far less than find().
  // The request cannot start now for any longer.
  Duration longest_run_from_now(const RequestHandle& request) const;
  // Nor before this time. For a job that has a reservation, all is taken to be free from its start
  // on. The result is not before that, or the horizon, if there is no earlier time.
  Time earliest_start(const RequestHandle& request, Duration duration,
                      Time reserved = horizon) const;
  // A closer look for such a job, node by node. If there was no earlier time for it at some moment,
  // only the nodes that have gained since are read.
  Time first_start_by_nodes(const RequestHandle& request, const Timing& timing, JobId job,
                            std::optional<Moment> could_not) const;
  Moment moment() const;
  // How much of a type beneath the root is held now, in the tree's scale.
  Amount booked_now(TypeId type) const;

  // Bookings. These two throw InputError if the id is live or there is no room. A plan that starts
  // after now is a reservation until start().
  void book(JobId job, Plan plan);
  // For claims that someone else has chosen. The job counts as running, whenever it starts.
  void book_given(JobId job, Plan plan);
  // Tells the policy of a booking that is to stay. One that is only tried out needs no such call.
  // A job whose claims were given has no request. `mhz` is as in Timing.
  void confirm(JobId job, const RequestHandle& request = {}, std::optional<Amount> mhz = {});
  // Tells it of a plan that was shown and not booked, which moves the look order of `first`.
  void note_shown(const Plan& plan);
  // Whether all that the job lists is up.
  bool is_all_up(JobId job) const;
  void start(JobId job);
  void release(JobId job);
  // Frees these vertices of a job, alone or with all beneath them. Returns whether it is still
  // live.
  bool release_part(JobId job, std::span<const TreePosition> tops, bool with_subtrees);

  // Facts, which are never refused for want of room. These two release the reservations in their
  // way. What running jobs still hold is owed, and its node is down until it has been handed over.
  Affected adopt(JobId job, Plan plan, std::vector<Portion> portions = {});
  Affected extend(JobId job, Time end);
  // The nodes on which something is owed, in tree order.
  std::vector<TreePosition> overfull_nodes() const;

  // No job is placed that would reach into the window, but those that run go on. It releases the
  // reservations in its way. A path counts whenever the machine has it. Throws InputError for a
  // window that is empty.
  Affected schedule_maintenance(MaintenanceWindow window);
  // Those that have not ended. The ledger has them as bookings, under ids of their own.
  std::span<const MaintenanceWindow> maintenance() const;
  // When one next starts or ends, or else the horizon.
  Time next_maintenance_edge() const;
  // The part of booked_now() that they hold.
  Amount in_maintenance_now(TypeId type) const;

  // These two leave the affected reservations booked, with what remains of their vertices.
  Affected set_status(std::span<const VertexId> vertices, Status status);
  Affected apply(const TopologyChange& change);
  // Without a value, the vertex loses the property.
  void set_property(VertexId vertex, const std::string& key, std::optional<std::string> value);

  // Moves now forward, and ends no job. Release or extend each job whose booking has run out,
  // which Ledger::first_end() gives, before the next question.
  void advance(Time now);

  // A new cluster with the same options, machine, bookings and these facts gives the same answers.
  std::vector<PolicyFact> policy_state() const;
  void restore_policy(const std::vector<PolicyFact>& facts);

 private:
  friend class Trial;
  struct State;
  std::unique_ptr<State> state_;
  const Ledger* ledger_;  // in the state
};

// Throws InputError, with what was most likely meant, for a jobspec that would book nothing.
void require_something_held(const Cluster& cluster, const Jobspec& jobspec);
// How much of a type a plan holds, in the tree's scale.
Amount amount_held(const Tree& tree, const Plan& plan, TypeId type);
// Whether the plan holds or shares the vertex.
bool uses_vertex(const Tree& tree, const Plan& plan, TreePosition vertex);

}  // namespace canopy
