// What a Cluster owns. Only its own source files see this.
#pragma once

#include <set>

#include "match/schedule/cluster.hpp"
#include "match/schedule/coallocation.hpp"
#include "match/schedule/maintenance.hpp"
#include "match/schedule/overfill.hpp"
#include "match/schedule/request_cache.hpp"
#include "planner/timeline.hpp"
#include "resource/aggregate_planners.hpp"

namespace canopy {

struct Cluster::State {
  State(Graph graph, const ClusterOptions& options, SubsystemId dominant)
      : ledger(std::move(graph), dominant),
        matcher(ledger, {options.policy, options.flexible, Filters(options.prune_filters),
                         options.rng, options.lists_slots, options.ranking}),
        verifies(options.verify) {}

  // Compiles the request again if the machine has changed since.
  PreparedRequest& up_to_date(const RequestHandle& request) {
    return request->machine_version == machine_version ? *request : prepare_again(request);
  }
  PreparedRequest& prepare_again(const RequestHandle& request);
  RequestHandle prepare(std::vector<JobLayout> layouts);
  // Nothing has changed if there is no result.
  std::optional<Affected> change_in_place(const TopologyChange& change);
  Affected rebuild(const TopologyChange& change);
  Affected impose(JobId job, Overfill::Demand demand);
  // Those who get what a job gives up: jobs that are owed something, and then maintenance.
  struct Beside {
    std::vector<JobId> creditors;
    std::vector<TreePosition> crowded_nodes{};
  };
  Beside beside(JobId job) const;
  void hand_on(JobId job, const Beside& others);
  const Timeline& root_timeline() const;
  std::span<const Amount> root_totals_now();

  Ledger ledger;
  Matcher matcher;
  bool verifies;
  std::set<JobId> reservations;
  Overfill overfill;
  Maintenance maintenance;

  RequestCache requests_by_text, requests_by_key;
  std::uint64_t machine_version = 0;  // rises when its shape or a property changes
  // What the root's timeline held when the planners had seen that many changes, at that time.
  std::vector<Amount> root_totals;
  std::optional<std::pair<std::uint64_t, Time>> root_totals_as_of;
};

}  // namespace canopy
