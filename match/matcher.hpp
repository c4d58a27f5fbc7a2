// Finds resources for a jobspec. The matcher reads the ledger and returns a plan; it never books.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "match/jobspec.hpp"
#include "match/policies/policy.hpp"
#include "match/policies/policy_state.hpp"
#include "resource/ledger.hpp"
#include "resource/placement.hpp"
#include "resource/prune_filters.hpp"

namespace canopy {

struct MatchOptions {
  std::string policy = "first";
  bool flexible = false;  // or-slots and xor-slots
  Filters filters{"ALL:core,ALL:node"};
  std::uint64_t rng = 0;     // the start value of the `random` policy
  bool lists_slots = false;  // fill Placement::slots
  NodeRanking ranking{};     // if set, it stands in for the policy
};

// A jobspec compiled for one machine. It can be matched any number of times, until the ledger is
// reshaped or a property changes.
struct Request;
struct SearchContext;
class SearchCaches;
const Jobspec& jobspec_of(const Request& request);
// Roughly the memory that it keeps alive, which grows with the machine's subtree classes, and how
// much of that a cache should hold.
std::size_t compiled_bytes(const Request& request);
inline constexpr std::size_t most_cached_bytes = std::size_t{64} << 20;

class Matcher {
 public:
  // Throws InputError for an unknown policy.
  Matcher(const Ledger& ledger, MatchOptions options);
  // A copy has the policy's state, for use with a copy of the ledger. Requests are not shared.
  Matcher(const Matcher& other);
  Matcher(Matcher&&) noexcept;
  Matcher& operator=(Matcher&&) noexcept;
  ~Matcher();

  const MatchOptions& options() const;
  bool makes_nodes_whole() const;

  // Throws InputError if the jobspec is invalid on this machine.
  std::shared_ptr<const Request> compile(const Ledger& ledger, Jobspec jobspec);

  // Both throw InputError if the request needs a search past its limit.
  [[nodiscard]] std::optional<Placement> match(const Ledger& ledger, const Request& request,
                                               When when, const Timing& timing);
  [[nodiscard]] std::optional<Placement> match(const Ledger& ledger, const Request& request,
                                               When when) {
    return match(ledger, request, when, timing_of(jobspec_of(request)));
  }
  // Whether the request would match with no jobs and every vertex up.
  [[nodiscard]] bool is_satisfiable(const Ledger& ledger, const Request& request);
  // In just this window or, with none, on that idle machine.
  [[nodiscard]] std::optional<Placement> match_in(const Ledger& ledger, const Request& request,
                                                  std::optional<Window> window);
  Effort last_effort() const;
  // A job that gives up its reservation cannot start before this time. It is the horizon if the job
  // cannot start before the reservation does. If that was so when the journal had `planned_at`
  // changes, only what has been freed since is read.
  Time first_start_before(const Ledger& ledger, const Request& request, const Timing& timing,
                          const Plan& reservation, std::optional<std::uint64_t> planned_at);

  // The same answers from the exhaustive search, which prunes nothing and trusts no planner.
  std::optional<Placement> match_exhaustively(const Ledger& ledger, const Request& request,
                                              When when, const Timing& timing) const;
  bool is_satisfiable_exhaustively(const Ledger& ledger, const Request& request) const;

  // The policy's state moves only through these, each called after the ledger has changed.
  void note_booked(const Ledger& ledger, const BookedJob& job);
  // The job has ended, or has been cancelled. If it is still live, it has lost only these parts.
  void note_released(const Ledger& ledger, JobId job, std::span<const TreePosition> tops = {});
  void note_matched_without_booking(const Ledger& ledger, const Plan& plan);
  void note_adopted(const Ledger& ledger, const Plan& plan);
  // This one only saves work: without it, all that could depend on a property is worked out anew.
  void note_property_set(const Ledger& ledger, VertexId vertex, std::string_view key);
  void note_reshaped(const Ledger& ledger, std::span<const TreePosition> new_positions);
  // For a change in place. The first comes before the subtree leaves.
  void note_leaving(const Ledger& ledger, TreePosition top);
  void note_changed_in_place(const Ledger& ledger, std::span<const TreePosition> joined);

  // A new matcher with the same options and this state, over an equal ledger, gives the same
  // answers. restore() throws InputError, with the cause alone, for a state that cannot be one.
  PolicyState state(const Ledger& ledger) const;
  void restore(const Ledger& ledger, const PolicyState& state);
  const Policy& policy() const;

  // For searches that stand on the same rules. The context lasts until the matcher next changes.
  SearchContext context(const Ledger& ledger, const Request& request) const;
  SearchCaches& caches();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace canopy
