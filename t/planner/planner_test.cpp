#include "planner/planner.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

#include "t/planner/plain_timeline.hpp"

namespace canopy::test {
namespace {

using namespace std::chrono_literals;
using std::invalid_argument;

TEST(Planner, OffersTheEarliestFitAndThenOneAtEachLaterChange) {
  Planner planner(4);
  planner.book(during(0, 100), 3);
  planner.book(during(100, 200), 1);

  EXPECT_EQ(planner.earliest_fit(epoch, 50s, 2), time_at(100));
  EXPECT_EQ(planner.next_fit(time_at(100), 50s, 2), time_at(200));
  EXPECT_EQ(planner.next_fit(time_at(200), 50s, 2), std::nullopt);
}

TEST(Planner, NeverFitsMoreThanItsCapacity) {
  EXPECT_EQ(Planner(4).earliest_fit(epoch, 1s, 5), std::nullopt);
  EXPECT_EQ(Planner(4).earliest_fit(epoch, 1s, unlimited), std::nullopt);
}

TEST(Planner, OffersNoFitThatEndsPastTheHorizon) {
  Planner planner(1);
  planner.book({epoch, horizon - 10s}, 1);

  EXPECT_EQ(planner.earliest_fit(epoch, 10s, 1), horizon - 10s);
  EXPECT_EQ(planner.earliest_fit(epoch, 11s, 1), std::nullopt);
  EXPECT_EQ(planner.earliest_fit(time_at(1), Duration::max(), 1), std::nullopt);
}

TEST(Planner, KeepsItsSpansWhenTheCapacityFallsBelowThem) {
  Planner planner(8);
  const SpanId id = planner.book(during(0, 100), 6);
  planner.set_capacity(4);

  EXPECT_EQ(planner.span(id), (Planner::Span{during(0, 100), 6}));
  EXPECT_EQ(planner.free_at(epoch), 0);
  planner.shrink(id, 3);
  EXPECT_EQ(planner.free_at(epoch), 1);
}

TEST(Planner, DoesNotReuseTheIdOfAReleasedSpan) {
  Planner planner(1);
  const SpanId first = planner.book(during(0, 10), 1);
  planner.release(first);
  planner.book(during(0, 10), 1);

  EXPECT_THROW(planner.release(first), invalid_argument);
  EXPECT_EQ(planner.span_count(), 1);
}

TEST(MultiPlanner, WaitsUntilAllTypesAreFreeTogether) {
  MultiPlanner planner({8, 2});
  planner.book(during(0, 100), {8, 0});
  planner.book(during(120, 200), {0, 2});

  EXPECT_EQ(planner.earliest_fit(epoch, 20s, {1, 1}), time_at(100));
  EXPECT_EQ(planner.earliest_fit(epoch, 21s, {1, 1}), time_at(200));
}

TEST(MultiPlanner, IgnoresAnOverbookedTypeThatIsNotAskedFor) {
  MultiPlanner planner({8, 2});
  planner.book(during(0, 100), {0, 2});
  planner.set_capacity(1, 1);

  EXPECT_TRUE(planner.fits(during(0, 100), {8, 0}));
}

TEST(MultiPlanner, RefusesCapacitiesThatItCannotHold) {
  EXPECT_THROW(MultiPlanner(MultiPlanner::Amounts{}), invalid_argument);
  EXPECT_THROW(MultiPlanner({1, -1}), invalid_argument);
  EXPECT_THROW(MultiPlanner({1, unlimited}), invalid_argument);
}

TEST(MultiPlanner, ChangesNothingWhenMisused) {
  MultiPlanner planner({8, 2});
  const SpanId id = planner.book(during(10, 20), {4, 2});
  planner.book(during(30, 40), {0, 1});
  const MultiPlanner before = planner;

  EXPECT_THROW(planner.book(during(15, 25), {1, 1}), invalid_argument);
  EXPECT_THROW(planner.book(during(0, 0), {1, 1}), invalid_argument);
  EXPECT_THROW(planner.book(during(-1, 5), {1, 1}), invalid_argument);
  EXPECT_THROW(planner.book({time_at(50), horizon + 1s}, {1, 1}), invalid_argument);
  EXPECT_THROW(planner.book(during(0, 5), {1}), invalid_argument);
  EXPECT_THROW(planner.book(during(0, 5), {1, -1}), invalid_argument);
  EXPECT_THROW(planner.release(SpanId{99}), invalid_argument);
  EXPECT_THROW(planner.shrink(id, {1, 3}), invalid_argument);
  EXPECT_THROW(planner.shrink(id, {-1, 0}), invalid_argument);
  EXPECT_THROW(planner.move_end(id, time_at(10)), invalid_argument);
  EXPECT_THROW(planner.move_end(id, time_at(31)), invalid_argument);
  EXPECT_THROW(planner.set_capacity(2, 1), invalid_argument);
  EXPECT_THROW(planner.set_capacity(0, -1), invalid_argument);
  EXPECT_THROW(planner.free_at(epoch, 2), invalid_argument);
  EXPECT_THROW(planner.free_during(during(5, 4), 0), invalid_argument);
  EXPECT_THROW(planner.earliest_fit(epoch, 0s, {1, 1}), invalid_argument);
  EXPECT_THROW(planner.next_fit(time_at(40), 1s, {1}), invalid_argument);
  EXPECT_EQ(planner, before);
}

}  // namespace
}  // namespace canopy::test
