#include "planner/timeline.hpp"

#include <gtest/gtest.h>

#include <array>

#include "t/planner/plain_timeline.hpp"

namespace canopy::test {
namespace {

using namespace std::chrono_literals;

constexpr std::array<Amount, 1> one{1};

// `count` bookings of five seconds, ten seconds apart.
Timeline comb(int count, Amount amount = 1) {
  Timeline timeline(1);
  for (int i = 0; i < count; ++i) timeline.add(during(10 * i, 10 * i + 5), std::array{amount});
  return timeline;
}

TEST(Timeline, HoldsAnAmountFromTheStartUpToButNotAtTheEnd) {
  Timeline timeline(1);
  timeline.add(during(10, 20), one);

  EXPECT_EQ(timeline.used_at(time_at(9), 0), 0);
  EXPECT_EQ(timeline.used_at(time_at(10), 0), 1);
  EXPECT_EQ(timeline.used_at(time_at(19), 0), 1);
  EXPECT_EQ(timeline.used_at(time_at(20), 0), 0);
}

TEST(Timeline, HasNoStepWhereEqualBookingsMeet) {
  Timeline timeline(1);
  timeline.add(during(0, 10), one);
  timeline.add(during(10, 20), one);

  EXPECT_EQ(timeline.next_change(epoch), time_at(20));
}

TEST(Timeline, StaysEmptyAfterAnEmptyWindowOrZeroAmounts) {
  Timeline timeline(1);
  timeline.add(during(5, 5), one);
  timeline.add(during(0, 10), std::array<Amount, 1>{0});

  EXPECT_TRUE(timeline.empty());
}

TEST(Timeline, SkipsGapsThatAreTooShort) {
  for (const int count : {3, 3000}) {
    EXPECT_EQ(comb(count).earliest_within(epoch, 5s, std::array<Amount, 1>{0}), time_at(5));
    EXPECT_EQ(comb(count).earliest_within(epoch, 6s, std::array<Amount, 1>{0}),
              time_at(10 * count - 5));
  }
}

TEST(Timeline, FindsRoomInOneColumnBeforeItsFirstStepAfterAnotherHasChangedThere) {
  Timeline timeline(2);
  timeline.add(during(100, 5000), std::array<Amount, 2>{0, 1});
  for (int i = 11; i < 300; ++i)
    timeline.add(during(10 * i, 10 * i + 5), std::array<Amount, 2>{1, 0});
  timeline.add(during(50, 60), std::array<Amount, 2>{1, 0});

  EXPECT_EQ(timeline.first_within(during(55, 9000), 1, 0), time_at(55));
}

TEST(Timeline, HoldsTheLargestAmountAtEveryDepth) {
  const Timeline timeline = comb(3000, Timeline::max_amount);
  Timeline filled = timeline;
  filled.add(during(5, 10), std::array{Timeline::max_amount});

  EXPECT_EQ(filled.peak(during(0, 30'000), 0), Timeline::max_amount);
  EXPECT_TRUE(filled.stays_within(during(0, 30'000), std::array{unlimited}));
}

TEST(Timeline, EqualsAnotherWithTheSameStepsInATreeOfAnotherShape) {
  Timeline backwards(1);
  for (int i = 2999; i >= 0; --i) backwards.add(during(10 * i, 10 * i + 5), one);

  EXPECT_EQ(backwards, comb(3000));
  EXPECT_NE(backwards, comb(2999));
  EXPECT_NE(comb(2999), backwards);
  EXPECT_NE(backwards, comb(3000, 2));
  EXPECT_NE(Timeline(1), Timeline(2));
}

TEST(Timeline, SharesNothingWithItsCopy) {
  const Timeline original = comb(3000);
  Timeline copy(1);
  copy = original;
  EXPECT_EQ(copy, original);

  copy.add(during(7, 20'000), one);
  EXPECT_NE(copy, original);
  EXPECT_EQ(original, comb(3000));
}

struct Load {
  std::size_t columns;
  std::int64_t length;
  std::size_t bookings, depth;
};

void PrintTo(const Load& load, std::ostream* out) {
  *out << load.bookings << "_bookings_of_" << load.columns << "_columns";
}

class RandomTimeline : public testing::TestWithParam<Load> {
 protected:
  void book() {
    const auto& [window, amounts] =
        booked.emplace_back(dice.window(load.length), dice.amounts(load.columns, 3));
    timeline.add(window, amounts);
    plain.add(window, amounts);
  }

  void release() {
    const auto [window, amounts] = dice.take(booked);
    timeline.subtract(window, amounts);
    plain.add(window, amounts, -1);
  }

  // Limits near a level that occurs, so that both answers are common.
  std::vector<Amount> limits_near(Window window) {
    std::vector<Amount> limits;
    const std::int64_t second = dice.between(seconds_of(window.start), seconds_of(window.end));
    for (std::size_t column = 0; column < load.columns; ++column)
      limits.push_back(plain.used_at(second, column) + dice.between(-1, 8));
    return limits;
  }

  void compare_answers() {
    const Window window = dice.window(load.length + 10);
    const std::size_t column = dice.between(0, load.columns - 1);
    const std::vector<Amount> limits = limits_near(window);
    const Amount high = limits[column], low = high - 8;
    const Duration duration{dice.between(1, 60)};

    ASSERT_EQ(timeline.used_at(window.end, column), plain.used_at(seconds_of(window.end), column));
    ASSERT_EQ(timeline.peak(window, column), plain.peak(window, column));
    ASSERT_EQ(timeline.stays_within(window, limits), plain.stays_within(window, limits));
    ASSERT_EQ(timeline.first_above(window, column, high), plain.first_above(window, column, high));
    ASSERT_EQ(timeline.first_within(window, column, low), plain.first_within(window, column, low));
    ASSERT_EQ(timeline.next_change(window.start), plain.next_change(window.start));
    ASSERT_EQ(timeline.earliest_within(window.start, duration, limits),
              plain.earliest_within(window.start, duration, limits));
  }

  // Books and releases at random, with a drift towards `target` bookings.
  void drift_to(std::size_t target) {
    while (booked.size() != target && !HasFatalFailure()) {
      const bool grow = (booked.size() < target) == (dice.between(0, 4) > 0);
      if (grow || booked.empty()) {
        book();
      } else {
        release();
      }
      compare_answers();
    }
  }

  const Load load = GetParam();
  Dice dice{static_cast<unsigned>(load.bookings)};
  Timeline timeline{load.columns};
  PlainTimeline plain{load.columns, load.length};
  std::vector<std::pair<Window, std::vector<Amount>>> booked;
};

TEST_P(RandomTimeline, AgreesWithAPlainArrayAsItGrowsAndShrinks) {
  for (std::size_t booked_in_all = 0; booked_in_all < 2000; booked_in_all += load.bookings) {
    ASSERT_NO_FATAL_FAILURE(drift_to(load.bookings));
    EXPECT_EQ(timeline.depth(), load.depth);
    ASSERT_NO_FATAL_FAILURE(drift_to(0));
    EXPECT_TRUE(timeline.empty());
  }
}

INSTANTIATE_TEST_SUITE_P(Loads, RandomTimeline,
                         testing::Values(Load{1, 12, 4, 1}, Load{8, 60, 20, 1},
                                         Load{3, 400, 150, 2}, Load{1, 9000, 4000, 3},
                                         Load{3, 8000, 3000, 3}));

}  // namespace
}  // namespace canopy::test
