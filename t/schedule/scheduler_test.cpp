// What a live host can rely on, each by its smallest example.
#include "match/schedule/scheduler.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include <deque>

#include "match/explain/explanation.hpp"
#include "match/shape.hpp"
#include "t/complaint.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;

class Host {
 public:
  explicit Host(int nodes, SchedulerOptions options = {})
      : scheduler(Cluster(regular_machine({.nodes = nodes}), {"low"}), std::move(options)) {}

  void submit(int job, int nodes, int seconds, event::Submit more = {}) {
    more.job = JobId{job};
    more.request = scheduler.cluster().request(read_shape(fmt::format("slot={}/node", nodes)));
    more.estimate = Duration{seconds};
    tell(std::move(more));
  }
  void tell(Event event) { scheduler.handle(now, std::move(event)); }
  VertexId node(int id) const {
    return scheduler.cluster().graph().find_path(fmt::format("/cluster0/node{}", id)).at(0);
  }
  event::Adopt on_node(int job, int id, Time end = horizon) const {
    return {JobId{job}, {{scheduler.cluster().tree().position_of(node(id)), Hold::held}}, {}, end};
  }

  // "start 1, reserve 2 at 100, unreserve 2"
  std::string pass_at(int seconds, Budget budget = {}) {
    std::string text;
    for (const Decision& decision : scheduler.pass(now = time_at(seconds), budget)) {
      constexpr const char* verbs[] = {"start", "reserve", "evict", "reject"};
      const auto* reserve = std::get_if<decision::Reserve>(&decision);
      const bool is_lost = reserve && reserve->start == horizon;
      text += fmt::format(
          "{}{}{} {}", text.empty() ? "" : ", ", is_lost ? "un" : "", verbs[decision.index()],
          number_of(std::visit([](const auto& each) { return each.job; }, decision)));
      if (reserve && !is_lost) text += fmt::format(" at {}", seconds_of(reserve->start));
    }
    return text;
  }

  Scheduler scheduler;
  Time now = epoch;
};

std::vector<AssociationRules> jobs_for_each_user(double most) {
  return {{.account = "root", .per_user = {{Measure::jobs, most}}}};
}

TEST(Scheduler, KeepsAJobOnItsNodesUntilTheHostSaysThatItHasEnded) {
  Host host(1, {.backfill = "conservative"});
  host.submit(1, 1, 100);
  host.submit(2, 1, 100);
  EXPECT_EQ(host.pass_at(0), "reserve 1 at 0, start 1, reserve 2 at 100");
  EXPECT_EQ(host.scheduler.next_wakeup(), time_at(100));
  EXPECT_EQ(host.pass_at(100), "unreserve 2, reserve 2 at 200");
  host.tell(event::Cancel{JobId{1}});
  EXPECT_EQ(host.pass_at(120), "");
  host.tell(event::Ended{JobId{1}});
  EXPECT_EQ(host.pass_at(120), "reserve 2 at 120, start 2");
}

TEST(Scheduler, DoublesOnlyTheOverrunOfAJobThatItsHostIsStopping) {
  Host host(1, {.backfill = "conservative", .enforces_estimates = true});
  host.submit(1, 1, 1000);
  host.submit(2, 1, 100);
  host.pass_at(0);
  EXPECT_EQ(host.pass_at(1000), "unreserve 2, reserve 2 at 1010");
  EXPECT_EQ(host.pass_at(1010), "unreserve 2, reserve 2 at 1020");
  EXPECT_EQ(host.pass_at(1020), "unreserve 2, reserve 2 at 1040");
}

TEST(Scheduler, FollowsAJobWhoseEndMovesAndThatFreesItsNodesInSteps) {
  Host host(2, {.backfill = "conservative"});
  host.submit(1, 2, 100);
  host.submit(2, 1, 100);
  host.pass_at(0);
  host.tell(event::SetEnd{JobId{1}, time_at(500)});
  EXPECT_EQ(host.pass_at(1), "unreserve 2, reserve 2 at 500");
  host.tell(event::SetEnd{JobId{1}, time_at(50)});
  EXPECT_EQ(host.pass_at(2), "reserve 2 at 50");
  EXPECT_EQ(host.scheduler.explain(JobId{2}).at, time_at(50));
  EXPECT_THAT(complaint_of([&] {
                host.tell(event::SetEnd{JobId{2}, horizon});
              }),
              HasSubstr("job 2 does not run"));
  host.tell(event::Released{JobId{1}, {host.node(1)}});
  EXPECT_EQ(host.pass_at(3), "reserve 2 at 3, start 2");
  host.tell(event::Released{JobId{1}, {host.node(0), host.node(1)}});
  EXPECT_EQ(host.scheduler.job_count(), 1U);
  EXPECT_EQ(host.scheduler.cluster().ledger().audit(), std::nullopt);
}

TEST(Scheduler, TakesEventsForARejectedJobUntilItHasToldTheHost) {
  Host host(1);
  host.submit(1, 2, 100);
  host.submit(2, 2, 100);
  host.tell(event::Reprioritise{JobId{1}, 5});
  host.tell(event::Cancel{JobId{2}});
  host.submit(2, 1, 100);
  EXPECT_EQ(host.pass_at(0), "reject 1, start 2");
  EXPECT_EQ(host.scheduler.job_count(), 1U);
}

TEST(Scheduler, LeavesAHeadItsReservationUnderANewKeyUntilAnotherJobStandsBeforeIt) {
  Host host(2, {.backfill = "easy"});
  host.submit(1, 1, 100);
  host.submit(2, 2, 100, {.key = 1});
  host.submit(3, 1, 500, {.key = 5});
  EXPECT_EQ(host.pass_at(0), "start 1, reserve 2 at 100");
  host.tell(event::Reprioritise{JobId{2}, 2});
  EXPECT_EQ(host.pass_at(1), "");
  host.tell(event::Reprioritise{JobId{2}, 9});
  EXPECT_EQ(host.pass_at(2), "unreserve 2, start 3");
}

TEST(Scheduler, PlansAReservationAnewWhenOneOfItsNodesGoesDownOrLeaves) {
  for (const bool leaves : {false, true}) {
    Host host(3, {.backfill = "conservative"});
    for (int job = 1; job <= 3; ++job) host.submit(job, 1, 100 * job);
    host.submit(4, 2, 10);
    EXPECT_THAT(host.pass_at(0), testing::EndsWith("reserve 4 at 200"));
    host.tell(leaves ? Event(TopologyChange{.leaving = {host.node(0)}})
                     : Event(event::SetStatus{{host.node(0)}, Status::down}));
    EXPECT_EQ(host.pass_at(1), "unreserve 4, reserve 4 at 300");
  }
}

TEST(Scheduler, LetsAJobFromOutsideDisplaceAReservation) {
  Host host(2, {.backfill = "conservative"});
  host.submit(1, 1, 100);
  host.submit(2, 2, 100);
  host.pass_at(0);
  host.tell(host.on_node(9, 1, time_at(500)));
  EXPECT_EQ(host.pass_at(0), "unreserve 2, reserve 2 at 500");
}

TEST(Scheduler, EvictsFromAnOverfullNodeAndWaitsForTheHost) {
  Host host(2);
  host.submit(1, 1, 100, {.eviction_key = 0});
  host.pass_at(0);
  host.tell(host.on_node(9, 0));
  EXPECT_EQ(host.pass_at(1), "evict 1");
  EXPECT_EQ(host.pass_at(2), "");
  host.tell(event::Requeue{JobId{1}});
  EXPECT_EQ(host.pass_at(2), "start 1");
}

TEST(Scheduler, TriesAFailedStartAgainWhenItIsTold) {
  Host host(1);
  host.submit(1, 1, 100);
  host.pass_at(0);
  host.tell(event::Requeue{JobId{1}, time_at(30)});
  EXPECT_EQ(host.pass_at(0), "");
  EXPECT_EQ(host.scheduler.next_wakeup(), time_at(30));
  EXPECT_EQ(host.pass_at(30), "start 1");
}

TEST(Scheduler, DoesNotLetAJobThatIsHeldByALimitRuleOutItsLike) {
  for (const char* backfill : {"none", "easy", "conservative", "greedy"}) {
    Host host(3, {.backfill = backfill, .rules = {.associations = jobs_for_each_user(1)}});
    host.submit(1, 1, 10, {.owner = {"a"}});
    host.submit(2, 1, 10, {.owner = {"a"}});
    host.submit(3, 1, 20, {.owner = {"b"}});
    EXPECT_THAT(host.pass_at(0),
                testing::AllOf(HasSubstr("start 3"), testing::Not(HasSubstr("2"))));
    host.tell(event::Ended{JobId{1}});
    EXPECT_THAT(host.pass_at(5), HasSubstr("start 2")) << backfill;
  }
}

TEST(Scheduler, DoesNotLetTheHeadOfOneQueueBlockAnother) {
  Host host(2, {.backfill = "none"});
  host.submit(1, 1, 10);
  host.submit(2, 2, 10);
  host.submit(3, 1, 10);
  host.submit(4, 1, 10, {.queue = "debug"});
  EXPECT_EQ(host.pass_at(0), "start 1, start 4");
}

TEST(Scheduler, KeepsTheHeadOfALaterQueueFromDelayingAnEarlierOne) {
  Host host(2);
  host.submit(1, 1, 10);
  host.submit(2, 2, 10);
  host.submit(3, 1, 50, {.queue = "long"});
  EXPECT_EQ(host.pass_at(0), "start 1, reserve 2 at 10");
}

TEST(Scheduler, PutsAnOlderJobAheadOfOneWithABetterKey) {
  for (const auto& [weight, first] : {std::pair{0.0, "start 2"}, {1.0, "start 1"}}) {
    Host host(1, {.rules = {.weights = {.age = 1000 * weight}, .max_age = Duration{1000}}});
    host.now = time_at(100);
    host.submit(1, 1, 10, {.key = 50, .submitted = epoch});
    host.submit(2, 1, 10);
    EXPECT_EQ(host.pass_at(100), first);
  }
}

TEST(Scheduler, StopsAgeingAJobAtTheGreatestAge) {
  for (const auto& [key, first] : {std::pair{-90.0, "start 1"}, {-110.0, "start 2"}}) {
    Host host(1, {.rules = {.weights = {.age = 100}, .max_age = Duration{50}}});
    host.tell(host.on_node(9, 0));
    host.submit(1, 1, 10);
    host.pass_at(0);
    host.now = time_at(1000);
    host.submit(2, 1, 10, {.key = key});
    host.tell(event::Ended{JobId{9}});
    EXPECT_EQ(host.pass_at(1000), first);
  }
}

TEST(Scheduler, GivesReservationsOnlyToTheDepth) {
  Host host(3, {.backfill = "conservative", .backfill_depth = 2});
  host.tell(host.on_node(9, 0, time_at(100)));
  for (int job = 1; job <= 3; ++job) host.submit(job, 3, 10);
  host.submit(4, 1, 50);
  EXPECT_EQ(host.pass_at(0), "reserve 1 at 100, reserve 2 at 110, start 4");
}

TEST(Scheduler, LetsAJobRunIntoAWindowAndGivesWhatItFreesToTheWindow) {
  for (const char* backfill : {"none", "easy", "conservative", "greedy"}) {
    Host host(1, {.backfill = backfill});
    host.submit(1, 1, 80);
    host.pass_at(0);
    host.tell(MaintenanceWindow{{time_at(50), time_at(200)}, {"/cluster0/node0"}});
    host.submit(2, 1, 10);
    host.now = time_at(60);
    host.tell(event::Ended{JobId{1}});
    EXPECT_THAT(host.pass_at(60), testing::Not(HasSubstr("start")));
    EXPECT_EQ(host.scheduler.next_wakeup(), time_at(200));
    EXPECT_THAT(host.pass_at(200), HasSubstr("start 2")) << backfill;
  }
}

TEST(Scheduler, PutsTheAccountThatHasUsedLessFirst) {
  for (const char* backfill : {"none", "easy", "greedy"}) {
    Host host(1, {.backfill = backfill,
                  .rules = {.weights = {.fair_share = 20}, .period = Duration{10}}});
    host.submit(1, 1, 10, {.owner = {"a"}});
    host.submit(2, 1, 10, {.owner = {"a"}});
    host.submit(3, 1, 10, {.key = 5, .owner = {"b"}});
    EXPECT_EQ(host.pass_at(0), "start 1");
    host.now = time_at(10);
    host.tell(event::Ended{JobId{1}});
    EXPECT_EQ(host.pass_at(10), "start 3") << backfill;
  }
}

TEST(Scheduler, StopsAPassAtItsBudgetAndAsksForAnother) {
  Host host(3);
  for (int job = 1; job <= 3; ++job) host.submit(job, 1, 10);
  EXPECT_EQ(host.pass_at(0, {2}), "start 1, start 2");
  EXPECT_EQ(host.scheduler.next_wakeup(), epoch);
  EXPECT_EQ(host.pass_at(0, {2}), "start 3");
  EXPECT_EQ(host.scheduler.next_wakeup(), time_at(10));
}

TEST(Scheduler, RejectsAJobThatTheMachineCannotHoldOrNoLongerCan) {
  Host host(2);
  for (int job = 1; job <= 3; ++job) host.submit(job, job, 10);
  EXPECT_EQ(host.pass_at(0), "reject 3, start 1");
  host.tell(TopologyChange{.leaving = {host.node(1)}});
  EXPECT_EQ(host.pass_at(0), "reject 2");
  EXPECT_EQ(host.scheduler.job_count(), 1);
}

TEST(Scheduler, RefusesAnEventForTheWrongJob) {
  Host host(1);
  host.submit(1, 1, 10);
  EXPECT_THAT(complaint_of([&] { host.submit(1, 1, 10); }), HasSubstr("job 1 is still live"));
  EXPECT_THAT(complaint_of([&] { host.tell(event::Ended{JobId{2}}); }), HasSubstr("no job 2"));
  EXPECT_THAT(complaint_of([&] { host.tell(event::Requeue{JobId{1}}); }), HasSubstr("has started"));
  EXPECT_EQ(host.pass_at(0), "start 1");
}

// Requests and accounts keep changing, so whatever is kept of either must go again.
TEST(Scheduler, TakesNoMoreMemoryAfterAMillionJobsThanAfterTenThousand) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "mallinfo2 does not see the sanitizer's heap";
#endif
  Scheduler scheduler(Cluster(regular_machine({.nodes = 4, .cores = 4})),
                      {.rules = {.weights = {.fair_share = 1},
                                 .half_life = Duration{10},
                                 .associations = jobs_for_each_user(3)}});
  std::deque<JobId> running;
  RequestHandle request;
  std::size_t early = 0, late = 0;
  for (int job = 1; job <= 1'000'000; ++job) {
    const Time now = time_at(job);
    if (job % 4 == 1) {
      Jobspec jobspec = canopy::job({slot(1 + job % 5, {some("core")})});
      jobspec.queue = std::to_string(job);
      request = scheduler.cluster().request(jobspec);
    }
    scheduler.handle(now, event::Submit{.job = JobId{job},
                                        .request = request,
                                        .estimate = Duration{3 + job % 7},
                                        .owner = {std::to_string(job / 10)}});
    while (!running.empty() && scheduler.job_count() > 12) {
      scheduler.handle(now, event::Ended{running.front()});
      running.pop_front();
    }
    for (const Decision& decision : scheduler.pass(now))
      if (const auto* start = std::get_if<decision::Start>(&decision))
        running.push_back(start->job);
    if (job % 100 != 0) continue;
    std::size_t& peak = job <= 10'000 ? early : late;
    peak = std::max(peak, mallinfo2().uordblks + mallinfo2().hblkhd);
  }
  EXPECT_LT(scheduler.job_count(), 100);
  EXPECT_LT(late, early + early / 20);
}

}  // namespace
}  // namespace canopy
