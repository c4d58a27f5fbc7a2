// Holds every statement of `explain` against the exhaustive search, on random machines that are
// partly booked and partly down. CANOPY_SEEDS=N runs more seeds than the default.
#include <gmock/gmock.h>

#include <cstdlib>
#include <set>

#include "match/explain/explanation.hpp"
#include "match/shape.hpp"
#include "resource/error.hpp"
#include "resource/text/hostlist.hpp"
#include "t/match/cluster.hpp"
#include "t/match/random_inputs.hpp"

namespace canopy {
namespace {

// How often each kind of statement was put to the test.
using Seen = std::map<std::string, int>;

// The clusters here verify, so these two are the answers of the exhaustive search.
std::optional<Placement> search(TestCluster& cluster, const Jobspec& jobspec,
                                When when = When::now) {
  return cluster.match(jobspec, when);
}

bool could_ever_fit(TestCluster& cluster, const Jobspec& jobspec) {
  return cluster.is_satisfiable(cluster.request(jobspec));
}

TestCluster without_jobs(TestCluster cluster) {
  while (!cluster.ledger().bookings().empty())
    cluster.release(cluster.ledger().bookings().begin()->first);
  return cluster;
}

// For each vertex that the plan lists, whether it takes any of it.
std::map<VertexId, bool> uses_of(const Tree& tree, const Plan& plan) {
  std::map<VertexId, bool> uses;
  for_each_listed(tree, plan.claims, [&](const Claim& claim) {
    uses[tree.vertex(claim.place)] |= claim.hold != Hold::shared;
  });
  return uses;
}

class Inquiry {
 public:
  Inquiry(TestCluster& cluster, const Jobspec& jobspec, Seen& seen)
      : cluster_(cluster), jobspec_(jobspec), seen_(seen) {
    const PolicyState before = cluster.policy_state();
    said_ = cluster.explain(cluster.request(jobspec));
    EXPECT_EQ(cluster.policy_state(), before);
  }

  void check() {
    SCOPED_TRACE(shape_text(jobspec_.resources) + "\n" + as_text(said_));
    check_verdict();
    check_suggestions();
    Amount counted = said_.census.fitting;
    for (const Reason& reason : said_.census.reasons) counted += reason.count;
    EXPECT_EQ(counted, said_.census.candidates);
    if (can_pin_nodes()) check_counts();
  }

 private:
  void check_verdict() {
    ++seen_[std::string(name_of(said_.verdict))];
    const auto earliest = search(cluster_, jobspec_, When::now_or_later);
    if (earliest) {
      const Time start = earliest->plan.window.start;
      EXPECT_EQ(said_.at, start);
      EXPECT_EQ(said_.verdict, start == ledger_.now() ? Outlook::now : Outlook::later);
      EXPECT_EQ(said_.blocking_jobs, jobs_before(earliest->plan));
      seen_["blocking jobs"] += said_.blocking_jobs.empty() ? 0 : 1;
      return;
    }
    EXPECT_EQ(said_.at, std::nullopt);
    if (!could_ever_fit(cluster_, jobspec_))
      EXPECT_EQ(said_.verdict, Outlook::never);
    else
      EXPECT_EQ(said_.verdict, search(drained_, jobspec_) ? Outlook::later : Outlook::down);
    seen_["later, with no time"] += said_.verdict == Outlook::later ? 1 : 0;
  }

  std::vector<JobId> jobs_before(const Plan& plan) const {
    const Time first = std::max(ledger_.now(), jobspec_.begin);
    const std::map<VertexId, bool> wanted = uses_of(tree_, plan);
    std::set<JobId> jobs;
    for (const auto& [job, booking] : ledger_.bookings()) {
      const Window window = booking.plan.window;
      if (std::max(window.start, first) >= std::min(window.end, plan.window.start)) continue;
      for (const auto& [vertex, takes] : uses_of(tree_, booking.plan))
        if (wanted.contains(vertex) && (takes || wanted.at(vertex))) jobs.insert(job);
    }
    return {jobs.begin(), jobs.end()};
  }

  void check_suggestions() {
    for (const Suggestion& suggestion : said_.suggestions) {
      Jobspec followed = read_shape(suggestion.shape);
      followed.duration = suggestion.duration;
      followed.constraint = jobspec_.constraint;
      followed.topology = jobspec_.topology;
      const auto placement = TestCluster(cluster_).place(followed);
      ASSERT_TRUE(placement) << suggestion.shape;
      EXPECT_EQ(placement->plan.window.start, ledger_.now());
      ++seen_[suggestion.duration == jobspec_.duration ? "smaller" : "shorter"];
    }
  }

  // Then one node fits exactly if a request for one node, confined to that host, is matched.
  bool can_pin_nodes() const {
    const JobspecEntry& top = jobspec_.resources.front();
    return jobspec_.resources.size() == 1 && top.type == "node" && !made_to_hold({top}) &&
           shape_text({top}).find("xor_slot") == std::string::npos && tree_.size() < 300;
  }

  std::optional<Cause> cause_at(TreePosition node) {
    Jobspec pinned = jobspec_;
    pinned.resources.front().count = Count(1);
    pinned.topology.reset();
    pinned.constraint = Constraint::hosts(Hostlist(cluster_.name(node)));
    for (TreePosition position = node; position != nowhere; position = tree_.parent(position))
      if (ledger_.graph().status(tree_.vertex(position)) == Status::down) return Cause::down;
    if (!jobspec_.constraint.admits(ledger_.graph(), tree_.vertex(node))) return Cause::constraint;
    if (search(cluster_, pinned)) return std::nullopt;
    if (!could_ever_fit(cluster_, pinned)) return Cause::too_small;
    return search(drained_, pinned) ? Cause::busy : Cause::down;
  }

  void check_counts() {
    std::map<std::optional<Cause>, Amount> found, said;
    for (std::uint32_t i = 0; i < tree_.size(); ++i)
      if (tree_.type(TreePosition(i)) == ledger_.graph().find_type("node"))
        ++found[cause_at(TreePosition(i))];
    if (said_.census.fitting > 0) said[std::nullopt] = said_.census.fitting;
    for (const Reason& reason : said_.census.reasons) {
      said[reason.cause] += reason.count;
      ++seen_["counted as " + std::string(name_of(reason.cause))];
      EXPECT_TRUE(!reason.figures || reason.figures->most < reason.figures->needed);
    }
    EXPECT_EQ(said, found);
  }

  TestCluster& cluster_;
  const Jobspec& jobspec_;
  Seen& seen_;
  const Ledger& ledger_ = cluster_.ledger();
  const Tree& tree_ = ledger_.tree();
  TestCluster drained_ = without_jobs(cluster_);
  Explanation said_;
};

Jobspec draw_job(Dice& dice, TestCluster& cluster) {
  RandomRequest random(dice, cluster.ledger());
  Entries resources;
  for (int tries = dice.one_in(4) ? 1 : 10; tries > 0; --tries)
    if (cluster.could_ever_fit(resources = random.resources())) break;
  const Duration duration = dice.one_in(12) ? horizon - epoch : Duration{10 * dice.from(1, 6)};
  Jobspec jobspec = job(resources, duration, random.constraint());
  if (dice.one_in(10)) jobspec.begin = time_at(dice.from(0, 100));
  if (resources.size() == 1 && resources.front().type == "node" && dice.one_in(4) &&
      cluster.ledger().graph().find_type("rack"))
    jobspec.topology = {"rack", Topology::Preference::pack, 1};
  return jobspec;
}

void run(std::uint64_t seed, Seen& seen) {
  Dice dice(seed);
  const std::string policy =
      dice.among({"first", "low", "hinodex", "variation", "least-used", "scattered"});
  TestCluster cluster(RandomMachine(dice).build(),
                      {.policy = policy, .flexible = dice.one_in(4), .verify = true});
  for (int step = 0; step < 16 && !testing::Test::HasFailure(); ++step) {
    const Jobspec jobspec = draw_job(dice, cluster);
    Inquiry(cluster, jobspec, seen).check();
    cluster.place(jobspec, When::now_or_later);
    const auto any_vertex =
        VertexId(dice.from(1, int(cluster.ledger().graph().vertex_count()) - 1));
    if (dice.one_in(5)) cluster.mark(any_vertex, Status::down);
    if (dice.one_in(8)) cluster.pass_time(Duration{dice.from(1, 30)});
  }
}

TEST(RandomExplanations, SayOnlyWhatIsTrue) {
  const std::uint64_t seeds = seed_count(200);
  Seen seen;
  for (std::uint64_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    run(seed, seen);
  }

  for (const char* statement : {"now", "later", "down", "never", "later, with no time",
                                "blocking jobs", "smaller", "shorter", "counted as down",
                                "counted as constraint", "counted as too-small", "counted as busy"})
    EXPECT_GT(seen[statement], 10) << statement;
}

}  // namespace
}  // namespace canopy
