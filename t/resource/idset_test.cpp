#include "resource/text/idset.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "t/complaint.hpp"

namespace canopy {
namespace {

using testing::StartsWith;

TEST(Idset, WritesEveryRunOfTwoOrMoreAsARange) {
  EXPECT_EQ(Idset("[0,1,2-3,5,7,8]").text(), "0-3,5,7-8");
  EXPECT_EQ(Idset("").text(), "");
}

TEST(Idset, HoldsTheWidestRangeWithoutExpandingIt) {
  const Idset all("0-9223372036854775807");

  EXPECT_EQ(all.size(), std::uint64_t{1} << 63);
  EXPECT_TRUE(all.contains(INT64_MAX));
  EXPECT_FALSE(all.contains(-1));
}

TEST(Idset, RefusesWhatRfc22Forbids) {
  for (const std::string text : {"2,1", "1,1", "0-3,3", "3-1", "01", "1-02", "1, 2", "1,", "-1",
                                 "1--2", "a", "[1", "9223372036854775808"})
    EXPECT_THAT(complaint_of([&] { Idset{text}; }), StartsWith("bad idset '" + text + "': "));
}

TEST(Idset, AgreesWithAPlainSet) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<IdRange> ranges(random() % 8);
    std::multiset<std::int64_t> plain;
    for (IdRange& range : ranges) {
      range.first = random() % 30;
      range.last = range.first + random() % 4;
      for (auto id = range.first; id <= range.last; ++id) plain.insert(id);
    }

    const Idset ids(ranges);
    Idset one_by_one;
    for (const std::int64_t id : plain) one_by_one.push_back(id);
    const std::string written = one_by_one.text();

    for (int id = 0; id < 35; ++id) ASSERT_EQ(ids.contains(id), plain.contains(id));
    ASSERT_EQ(ids.text(), written);
    ASSERT_EQ(Idset(written), ids);
  }
}

}  // namespace
}  // namespace canopy
