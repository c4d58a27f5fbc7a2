// Seeded runs of every planner call, held against a plain array.
#include <gtest/gtest.h>

#include <stdexcept>

#include "planner/planner.hpp"
#include "t/planner/plain_timeline.hpp"

namespace canopy::test {
namespace {

using Amounts = MultiPlanner::Amounts;

// Planner behind the calls of MultiPlanner, so that one test drives both.
struct OneType {
  static constexpr std::size_t types = 1;

  explicit OneType(const Amounts& capacities) : planner(capacities[0]) {}
  void set_capacity(std::size_t /*type*/, Amount capacity) { planner.set_capacity(capacity); }
  SpanId book(Window window, const Amounts& amounts) { return planner.book(window, amounts[0]); }
  void release(SpanId id) { planner.release(id); }
  void shrink(SpanId id, const Amounts& by) { planner.shrink(id, by[0]); }
  void move_end(SpanId id, Time end) { planner.move_end(id, end); }
  Amount free_at(Time time, std::size_t /*type*/) const { return planner.free_at(time); }
  Amount free_during(Window window, std::size_t /*type*/) const {
    return planner.free_during(window);
  }
  bool fits(Window window, const Amounts& amounts) const {
    return planner.fits(window, amounts[0]);
  }
  auto earliest_fit(Time from, Duration duration, const Amounts& amounts) const {
    return planner.earliest_fit(from, duration, amounts[0]);
  }
  auto next_fit(Time previous, Duration duration, const Amounts& amounts) const {
    return planner.next_fit(previous, duration, amounts[0]);
  }

  Planner planner;
};

struct ThreeTypes : MultiPlanner {
  static constexpr std::size_t types = 3;
  using MultiPlanner::MultiPlanner;
};

template <class Subject>
class RandomPlanner : public testing::Test {
 protected:
  static constexpr std::size_t types = Subject::types;
  static constexpr std::int64_t length = 20'000;

  struct Booking {
    SpanId id;
    Window window;
    Amounts amounts;
  };

  Amount free_during(Window window, std::size_t type) const {
    return std::max<Amount>(0, capacities[type] - plain.peak(window, type));
  }

  bool fits(Window window, const Amounts& amounts) const {
    for (std::size_t type = 0; type < types; ++type)
      if (free_during(window, type) < amounts[type]) return false;
    return true;
  }

  std::optional<Time> earliest_fit(std::optional<Time> from, Duration duration,
                                   const Amounts& amounts) const {
    if (!from || !fits(instant(time_at(length)), amounts)) return std::nullopt;
    Time start = *from;
    while (!fits({start, start + duration}, amounts)) start += Duration{1};
    return start;
  }

  void book() {
    const Window window = dice.window(length);
    const Amounts amounts = dice.amounts(types, 4);
    if (!fits(window, amounts)) {
      ASSERT_THROW(planner.book(window, amounts), std::invalid_argument);
      return;
    }
    booked.push_back({planner.book(window, amounts), window, amounts});
    plain.add(window, amounts);
  }

  void release() {
    const Booking booking = dice.take(booked);
    planner.release(booking.id);
    plain.add(booking.window, booking.amounts, -1);
  }

  void shrink(Booking& booking) {
    Amounts by;
    for (Amount& amount : booking.amounts) amount -= by.emplace_back(dice.between(0, amount));
    planner.shrink(booking.id, by);
    plain.add(booking.window, by, -1);
  }

  void move_end(Booking& booking) {
    const Time end =
        std::min(time_at(length), booking.window.start + Duration{dice.between(1, 60)});
    if (end > booking.window.end && !fits({booking.window.end, end}, booking.amounts)) {
      ASSERT_THROW(planner.move_end(booking.id, end), std::invalid_argument);
      return;
    }
    planner.move_end(booking.id, end);
    plain.add(booking.window, booking.amounts, -1);
    booking.window.end = end;
    plain.add(booking.window, booking.amounts);
  }

  void set_capacity() {
    const std::size_t type = dice.between(0, types - 1);
    capacities[type] = dice.between(3, 30);
    planner.set_capacity(type, capacities[type]);
  }

  void change() {
    switch (booked.empty() ? 9 : dice.between(0, 9)) {
      case 0: return release();
      case 1: return shrink(booked[dice.between(0, std::ssize(booked) - 1)]);
      case 2: return move_end(booked[dice.between(0, std::ssize(booked) - 1)]);
      case 3: return set_capacity();
      default: return book();
    }
  }

  void compare_answers() {
    const Window window = dice.window(length);
    const std::size_t type = dice.between(0, types - 1);
    const Amounts amounts = dice.amounts(types, 4);

    ASSERT_EQ(planner.free_at(window.start, type), free_during(instant(window.start), type));
    ASSERT_EQ(planner.free_during(window, type), free_during(window, type));
    ASSERT_EQ(planner.fits(window, amounts), fits(window, amounts));
  }

  void compare_searches() {
    const Time from = time_at(dice.between(0, length));
    const Duration duration{dice.between(1, 8)};
    const Amounts amounts = dice.amounts(types, 4);

    ASSERT_EQ(planner.earliest_fit(from, duration, amounts), earliest_fit(from, duration, amounts));
    ASSERT_EQ(planner.next_fit(from, duration, amounts),
              earliest_fit(plain.next_change(from), duration, amounts));
  }

  // The depth of a timeline that holds the same steps as the planner's.
  std::size_t depth() const {
    Timeline timeline(types);
    for (const Booking& booking : booked) timeline.add(booking.window, booking.amounts);
    return timeline.depth();
  }

  Dice dice{types};
  Amounts capacities = Amounts(types, 20);
  Subject planner{capacities};
  PlainTimeline plain{types, length};
  std::vector<Booking> booked;
};

using Subjects = testing::Types<OneType, ThreeTypes>;
TYPED_TEST_SUITE(RandomPlanner, Subjects);

TYPED_TEST(RandomPlanner, AgreesWithAPlainArray) {
  for (int round = 0; round < 12'000; ++round) {
    ASSERT_NO_FATAL_FAILURE(this->change());
    ASSERT_NO_FATAL_FAILURE(round % 20 == 0 ? this->compare_searches() : this->compare_answers());
  }
  EXPECT_EQ(this->depth(), 3);
}

}  // namespace
}  // namespace canopy::test
