#include <gmock/gmock.h>

#include "match/jobspec.hpp"
#include "t/complaint.hpp"

namespace canopy {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The values that a count allows, found by offering it every supply in turn.
std::vector<Amount> values_up_to(Amount most, std::string_view text) {
  const Count count = Count::parse(text);
  std::vector<Amount> values;
  for (Amount supply = 0; supply <= most; ++supply)
    if (const auto taken = count.largest_within(supply);
        taken && (values.empty() || values.back() != *taken)) {
      EXPECT_EQ(*taken, supply);
      values.push_back(*taken);
    }
  return values;
}

TEST(Count, TakesTheLargestValueThatTheSupplyCovers) {
  EXPECT_THAT(values_up_to(9, "4"), ElementsAre(4));
  EXPECT_THAT(values_up_to(9, "2-4"), ElementsAre(2, 3, 4));
  EXPECT_THAT(values_up_to(20, "[2-9:3]"), ElementsAre(2, 5, 8));
  EXPECT_THAT(values_up_to(30, "3-20:2:*"), ElementsAre(3, 6, 12));
  EXPECT_THAT(values_up_to(600, "2+:3:^"), ElementsAre(2, 8, 512));
  EXPECT_THAT(values_up_to(4, "2+"), ElementsAre(2, 3, 4));
  EXPECT_THAT(values_up_to(9, "1,4,6-7"), ElementsAre(1, 4, 6, 7));
}

TEST(Count, AimsForItsLargestValueAndNotItsMax) {
  EXPECT_EQ(Count::parse("3-20:2:*").target(), 12);
  EXPECT_EQ(Count::parse("2+:2:*").target(), unlimited);
  EXPECT_TRUE(Count::parse("2-4:3").is_fixed());
}

TEST(Count, NeverOverflows) {
  EXPECT_EQ(Count::parse("1+:2:*").largest_within(unlimited), Amount{1} << 62);
  EXPECT_EQ(Count({2, unlimited, '^', unlimited}).largest_within(unlimited), 2);
  EXPECT_EQ(Count({2, unlimited, '+', unlimited}).largest_within(unlimited), 2);
}

TEST(Count, RefusesWhatAllowsNothingOrNeverGrows) {
  for (const char* text : {"0", "-1", "0,1", "0+", "3-2", "1-4:0", "1-4:1:*", "1+:2:^", "1-4:2:/",
                           "4:2", "two", "", "9223372036854775808"})
    EXPECT_THAT(complaint_of([&] { Count::parse(text); }), HasSubstr("count")) << text;
}

}  // namespace
}  // namespace canopy
