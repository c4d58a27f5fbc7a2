// Jobs whose requests are made when they are tried, trials, and jobs that are stuck.
#include <gmock/gmock.h>

#include "match/schedule/scheduler.hpp"
#include "match/shape.hpp"
#include "t/match/cluster.hpp"

namespace canopy {
namespace {

// Asks for its nodes one by one, from some time on, and only while it is willing.
struct NodeByNode final : Composer {
  std::size_t kind() const override { return 1; }
  bool compose(Trial& trial) override {
    ++tries;
    while (is_willing && trial.start() >= from && trial.part_count() < nodes &&
           trial.add(one_node)) {
    }
    if (trial.part_count() < nodes) trial.cut_back(0);
    return trial.part_count() == nodes;
  }
  bool accept(std::span<const SlotContents> slots) override {
    return is_willing && slots.size() == nodes;
  }

  RequestHandle one_node;
  std::size_t nodes = 2, tries = 0;
  bool is_willing = true;
  Time from = epoch;
};

class Composing : public testing::Test {
 protected:
  explicit Composing(int nodes = 2)
      : scheduler(
            Cluster(regular_machine({.nodes = nodes}), {.policy = "low", .lists_slots = true}),
            {.sets_aside_stuck_jobs = true}) {
    composer->one_node = one_node;
  }

  void submit(int job, int seconds, std::shared_ptr<Composer> own = {}) {
    scheduler.handle(epoch, event::Submit{.job = JobId{job},
                                          .request = one_node,
                                          .estimate = Duration{seconds},
                                          .composer = std::move(own)});
  }
  std::vector<int> started_at(int seconds) {
    std::vector<int> jobs;
    do {
      for (const Decision& decision : scheduler.pass(time_at(seconds)))
        if (const auto* start = std::get_if<decision::Start>(&decision))
          jobs.push_back(int(start->job));
    } while (scheduler.next_wakeup() <= time_at(seconds));
    return jobs;
  }
  const Ledger& ledger() const { return scheduler.cluster().ledger(); }

  Scheduler scheduler;
  RequestHandle one_node = scheduler.cluster().request(read_shape("slot/node"));
  std::shared_ptr<NodeByNode> composer = std::make_shared<NodeByNode>();
};

using testing::ElementsAre;

TEST_F(Composing, AReservationCoversAllPartsAndIsCheckedAgainAtItsStart) {
  submit(1, 100);
  submit(2, 100, composer);
  submit(3, 500);
  submit(4, 50);
  EXPECT_THAT(started_at(0), ElementsAre(1, 4));
  EXPECT_EQ(ledger().find(JobId{2})->plan.window.start, time_at(100));
  for (const int job : {1, 4}) scheduler.handle(time_at(100), event::Ended{JobId{job}});
  composer->is_willing = false;
  EXPECT_THAT(started_at(100), ElementsAre(3));
  scheduler.handle(time_at(100), event::Ended{JobId{3}});
  composer->is_willing = true;
  scheduler.handle(time_at(100), event::Reconsider{});
  EXPECT_THAT(started_at(100), ElementsAre(2));
  EXPECT_EQ(ledger().audit(), std::nullopt);
}

TEST_F(Composing, StuckJobsOfOneKindCostOneSearchAndNoneAtEachEnd) {
  composer->is_willing = false;
  for (int job = 1; job <= 100; ++job) submit(job, 100, composer);
  submit(101, 100);
  EXPECT_THAT(started_at(0), ElementsAre(101));
  EXPECT_LE(std::exchange(composer->tries, 0), 2);
  scheduler.handle(time_at(5), event::Ended{JobId{101}});
  EXPECT_THAT(started_at(5), ElementsAre());
  EXPECT_EQ(composer->tries, 0);
}

TEST_F(Composing, ATrialShowsWhoIsInTheWayAndLeavesNoTrace) {
  for (const int job : {1, 2, 3}) submit(job, 100);
  started_at(0);
  {
    const auto trial = scheduler.trial_for(JobId{3});
    EXPECT_FALSE(trial->add(one_node));
    trial->lift(JobId{1});
    trial->lift(JobId{2});
    EXPECT_TRUE(trial->add(one_node));
    EXPECT_TRUE(trial->put_back(JobId{2}));
    EXPECT_FALSE(trial->put_back(JobId{1}));
  }
  EXPECT_EQ(ledger().bookings().size(), 2);
  EXPECT_EQ(ledger().audit(), std::nullopt);
}

struct ComposingAmongMany : Composing {
  ComposingAmongMany() : Composing(256) {}
};

TEST_F(ComposingAmongMany, TheSearchForAStartTakesFewTries) {
  for (int job = 1; job < 256; ++job) submit(job, 100 + job);
  composer->from = time_at(355);
  submit(256, 100, composer);
  submit(257, 10);
  started_at(0);
  EXPECT_EQ(ledger().find(JobId{256})->plan.window.start, time_at(355));
  EXPECT_LE(composer->tries, 12);
}

}  // namespace
}  // namespace canopy
