#include "resource/run_array.hpp"

#include <gtest/gtest.h>

#include <random>

namespace canopy {
namespace {

struct Counting {
  std::uint32_t number;
  char letter;

  Counting after(std::size_t steps) const { return {std::uint32_t(number + steps), letter}; }
  friend bool operator==(const Counting&, const Counting&) = default;
};

TEST(RunArray, ReadsAsAPlainArrayThroughAppendsAndChanges) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    RunArray<Counting> runs;
    std::vector<Counting> plain;
    for (int step = 0; step < 40; ++step) {
      Counting value{std::uint32_t(random() % 3), char('a' + random() % 2)};
      if (!plain.empty() && random() % 4 == 0) value = plain.back().after(1);
      if (plain.empty() || random() % 5 >= std::size_t(round % 3)) {
        const std::size_t count = random() % 2 == 0 ? 1 : random() % 150;
        runs.append(value, count);
        for (std::size_t i = 0; i < count; ++i) plain.push_back(value.after(i));
      } else {
        const std::size_t index = random() % 2 == 0 ? plain.size() - 1 : random() % plain.size();
        runs.set(index, plain[index] = value);
      }
    }

    ASSERT_EQ(runs.size(), plain.size());
    for (std::size_t i = 0; i < plain.size(); ++i) {
      ASSERT_EQ(runs[i], plain[i]) << round << ' ' << i;
      const std::size_t more = runs.run_length(i) - 1;
      ASSERT_EQ(plain.at(i + more), plain[i].after(more)) << round << ' ' << i;
    }
  }
}

TEST(RunArray, JoinsElementsThatAreAppendedOneByOne) {
  RunArray<int> equal;
  RunArray<Counting> counting;
  for (std::uint32_t i = 0; i < 40; ++i) {
    equal.append(i < 30 ? 7 : 8);
    counting.append({100 + i, 'a'});
  }

  EXPECT_EQ(equal.run_length(5), 25);
  EXPECT_EQ(counting.run_length(5), 35);
}

}  // namespace
}  // namespace canopy
