// Holds the fast walk against the exhaustive search, and the ledger against a recount, over random
// machines and runs of every command. CANOPY_SEEDS=N runs more seeds than the default.
#include <gtest/gtest.h>

#include "match/explain/explanation.hpp"
#include "match/schedule/verification.hpp"
#include "resource/error.hpp"
#include "resource/graft_builder.hpp"
#include "t/match/cluster.hpp"
#include "t/match/random_inputs.hpp"
#include "t/positions.hpp"

namespace canopy {
namespace {

struct Outcomes {
  int allocated = 0, reserved = 0, refused = 0;
};

class RandomRun {
 public:
  RandomRun(std::uint64_t seed, const std::string& policy, Outcomes& outcomes)
      : dice_(seed),
        cluster_(RandomMachine(dice_).build(),
                 {.policy = policy, .flexible = dice_.one_in(4), .verify = true}),
        outcomes_(outcomes) {
    // Few kinds of job come again and again, so that what the walk remembers is put to use.
    for (int i = 0; i < 6; ++i) kinds_.push_back(draw_kind());
  }

  void step() {
    const int roll = dice_.from(0, 99);
    if (roll < 62)
      match(dice_.one_in(2) ? When::now : When::now_or_later);
    else if (roll < 78)
      with_live_job([&](JobId job) { cluster_.release(job); });
    else if (roll < 83)
      with_live_job([&](JobId job) { release_part(job); });
    else if (roll < 86)
      with_live_job([&](JobId job) { move_by_update(job); });
    else if (roll < 89)
      cluster_.pass_time(Duration{dice_.from(1, 25)});
    else if (roll < 95)
      set_status();
    else if (roll < 97)
      cluster_.set_property(any_vertex(), "perf_class", std::to_string(dice_.from(1, 3)));
    else if (roll < 99)
      attach();
    else
      remove();
    ASSERT_EQ(ledger_.audit(), std::nullopt);
  }

 private:
  Jobspec draw_job() {
    const Duration duration = dice_.one_in(40) ? horizon - epoch : Duration{10 * dice_.from(1, 6)};
    const Constraint constraint = RandomRequest(dice_, ledger_).constraint();
    Jobspec jobspec = job(dice_.among(kinds_), duration, constraint);
    if (dice_.one_in(12)) jobspec.begin = time_at(dice_.from(0, 100));
    jobspec.options.mhz = 1000 * dice_.from(1, 3);
    if (dice_.one_in(6)) jobspec.options.colocate = dice_.among({"a", "b"});
    jobspec.options.exclusive_tag = dice_.one_in(2);
    if (dice_.one_in(10)) jobspec.options.partition = "1";
    if (dice_.one_in(3)) add_topology(jobspec);
    return jobspec;
  }

  // Not every request can have one.
  void add_topology(Jobspec& jobspec) {
    using enum Topology::Preference;
    jobspec.topology = {dice_.among({"rack", "rack", "node", "socket"}),
                        dice_.among({none, pack, spread}),
                        dice_.one_in(2) ? unlimited : dice_.from(1, 3)};
    try {
      cluster_.request(alone(jobspec));
    } catch (const InputError&) {
      jobspec.topology.reset();
    }
  }

  Entries draw_kind() {
    if (dice_.one_in(12)) return {RandomRequest(dice_, ledger_).totals()};
    Entries resources;
    for (int tries = dice_.one_in(6) ? 1 : 10; tries > 0; --tries)
      if (cluster_.could_ever_fit(resources = RandomRequest(dice_, ledger_).resources())) break;
    return resources;
  }

  void match(When when) {
    const Jobspec jobspec = draw_job();
    std::optional<Placement> placement;
    try {
      placement = cluster_.match(jobspec, when);
      if (!placement) cluster_.is_satisfiable(cluster_.request(jobspec));
    } catch (const VerificationError& error) {
      FAIL() << error.what() << "\n" << jobspec_text(jobspec) << describe_machine();
    }
    if (dice_.one_in(6)) check_census();
    if (!placement) {
      ++outcomes_.refused;
      return;
    }
    ++(placement->plan.window.start == ledger_.now() ? outcomes_.allocated : outcomes_.reserved);
    if (dice_.one_in(10))
      cluster_.note_shown(placement->plan);
    else
      cluster_.commit(jobspec, placement->plan);
  }

  // A copy remembers nothing, and so counts all candidates anew.
  void check_census() {
    const Jobspec jobspec = job(kinds_.front(), Duration{10 * dice_.from(1, 3)});
    const auto census_of = [&](const TestCluster& cluster) {
      return as_json({.census = cluster.census(cluster.request(jobspec))});
    };
    EXPECT_EQ(census_of(cluster_), census_of(TestCluster(cluster_))) << describe_machine();
  }

  std::string describe(const std::optional<Placement>& placement) const {
    if (!placement) return "no match";
    std::string text = "at " + std::to_string(seconds_of(placement->plan.window.start));
    for (const Claim& claim : placement->plan.claims)
      text += " " + cluster_.name(claim.place) + "/" + "sphw"[int(claim.hold)] +
              (claim.part == 0 ? "" : std::to_string(claim.part));
    return text;
  }

  std::string describe_machine() const {
    const Tree& tree = ledger_.tree();
    std::string text;
    for (const TreePosition position : all_positions(tree)) {
      const bool is_down = ledger_.graph().status(tree.vertex(position)) == Status::down;
      text += std::string(tree.depth(position), '.') + cluster_.name(position);
      text += is_down ? "(down) " : " ";
    }
    for (const auto& [job, booking] : ledger_.bookings())
      text += "\nuntil " + std::to_string(seconds_of(booking.plan.window.end)) + " " +
              describe(Placement{booking.plan});
    return text;
  }

  template <class Act>
  void with_live_job(Act act) {
    std::vector<JobId> jobs;
    for (const auto& [job, booking] : ledger_.bookings()) jobs.push_back(job);
    std::ranges::sort(jobs);
    if (!jobs.empty()) act(dice_.among(jobs));
  }

  void release_part(JobId job) {
    const auto& claims = ledger_.find(job)->plan.claims;
    if (claims.empty()) return;
    const Claim claim = dice_.among(claims);
    cluster_.release_part(job, {&claim.place, 1}, claim.hold == Hold::shared || dice_.one_in(2));
  }

  void move_by_update(JobId job) {
    Plan plan = ledger_.find(job)->plan;
    const Time start = ledger_.now() + Duration{10 * dice_.from(0, 12)};
    plan.window = {start, start + Duration{20}};
    try {
      cluster_.book_given(JobId{++cluster_.last_job}, plan);
    } catch (const InputError&) {
      ASSERT_EQ(ledger_.find(JobId{cluster_.last_job}), nullptr);
      return;
    }
    cluster_.confirm(JobId{cluster_.last_job});
  }

  VertexId any_vertex() {
    return ledger_.tree().vertex(dice_.among(all_positions(ledger_.tree())));
  }

  void set_status() {
    const std::vector<VertexId> down = ledger_.graph().down_vertices();
    if (!down.empty() && dice_.one_in(2))
      cluster_.mark(dice_.among(down), Status::up);
    else
      cluster_.mark(any_vertex(), Status::down);
  }

  void attach() {
    const TreePosition sibling = dice_.among(all_positions(ledger_.tree()));
    if (sibling == root_position) return;
    GraftBuilder builder(ledger_.graph());
    const VertexId parent = builder.stand_in(ledger_.tree().vertex(ledger_.tree().parent(sibling)));
    const KindId core = builder.kind({builder.type("core"), "core"});
    builder.add_edge(SubsystemId{0}, parent, builder.add_vertex(core, 1000 + ++attached_));
    cluster_.apply({std::move(builder).build()});
  }

  void remove() {
    const VertexId top = any_vertex();
    if (ledger_.tree().after(ledger_.tree().position_of(top)) == ledger_.tree().end(root_position))
      return;
    cluster_.apply({.leaving = {top}});
    for (Entries& kind : kinds_) kind = draw_kind();
  }

  Dice dice_;
  TestCluster cluster_;
  const Ledger& ledger_ = cluster_.ledger();
  Outcomes& outcomes_;
  std::vector<Entries> kinds_;
  int attached_ = 0;
};

std::vector<std::string> all_policies() {
  std::vector<std::string> names{"policy=low stop_on_1_matches=true",
                                 "policy=high node_exclusive=true"};
  for (const PolicyDescription& policy : describe_policies()) names.emplace_back(policy.name);
  return names;
}

using FastWalk = testing::TestWithParam<std::string>;

TEST_P(FastWalk, AgreesWithTheExhaustiveSearchAndLeavesTotalsExact) {
  const int seeds = seed_count(60);
  const std::uint64_t first_seed = first_seed_for(GetParam());
  Outcomes outcomes;
  for (std::uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    RandomRun run(seed, GetParam(), outcomes);
    for (int step = 0; step < 60; ++step) {
      run.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
  }
  EXPECT_GT(outcomes.allocated, seeds);
  EXPECT_GT(outcomes.reserved, seeds);
  EXPECT_GT(outcomes.refused, seeds);
}

INSTANTIATE_TEST_SUITE_P(Policies, FastWalk, testing::ValuesIn(all_policies()));

}  // namespace
}  // namespace canopy
