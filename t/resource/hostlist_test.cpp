#include "resource/text/hostlist.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "t/complaint.hpp"

namespace canopy {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::StartsWith;

std::string folded(const std::vector<std::string>& names) {
  std::string text;
  HostlistWriter writer(text);
  for (const std::string& name : names) writer.add(name);
  writer.finish();
  return text;
}

TEST(Hostlist, KeepsOrderAndRepeats) {
  EXPECT_THAT(Hostlist("login,n[3,1-2,1]-ib,[7]").expand(),
              ElementsAre("login", "n3-ib", "n1-ib", "n2-ib", "n1-ib", "7"));
  EXPECT_EQ(Hostlist("").size(), 0);
}

TEST(Hostlist, PadsOnlyTheRangeThatStartsWithAZero) {
  EXPECT_THAT(Hostlist("n[09-10,005,4]").expand(), ElementsAre("n09", "n10", "n005", "n4"));
}

TEST(Hostlist, RefusesMalformedText) {
  for (const std::string text :
       {"n[1", "n1]", "n]1[", "n[]", "n[1,]", "n[3-1]", "n[a]", "r[1]n[2]", "a, b"})
    EXPECT_THAT(complaint_of([&] { Hostlist{text}; }), StartsWith("bad hostlist '" + text + "': "));
}

TEST(Hostlist, IsUnchangedByAnAppendPastALimit) {
  Hostlist hosts("a");

  EXPECT_THAT(complaint_of([&] { hosts.append("b,n[0-9223372036854775807]"); }),
              EndsWith("10000000 hosts"));
  EXPECT_THAT(complaint_of([&] { hosts.append(repeated("n", 256)); }), EndsWith("255 bytes"));
  EXPECT_THAT(hosts.expand(), ElementsAre("a"));
  EXPECT_EQ(hosts.size(), 1);
}

TEST(HostlistWriter, FoldsNeighboursAndKeepsTheOrder) {
  EXPECT_EQ(folded({"a1"}), "a1");
  EXPECT_EQ(folded({"a8", "a9", "a10"}), "a[8-10]");
  EXPECT_EQ(folded({"a1", "a3", "a2", "b1", "a4", "a", "a"}), "a[1,3,2],b1,a4,a,a");
  EXPECT_EQ(folded({"a08", "a09", "a10", "a011"}), "a[08-10,011]");
  EXPECT_EQ(folded({"a1-x", "a2-x"}), "a1-x,a2-x");
}

TEST(HostlistWriter, TakesANameInTwoPartsAsItDoesWhole) {
  const std::pair<std::string, int> hosts[] = {{"a", 8},  {"a", 9},   {"a", 10}, {"a1", 1},
                                               {"a", 12}, {"a0", 8},  {"a0", 9}, {"a", 10},
                                               {"b", 11}, {"b12", -1}};
  std::string text;
  HostlistWriter writer(text);
  for (const auto& [stem, number] : hosts) writer.add(stem, number);
  writer.finish();

  EXPECT_EQ(text, "a[8-12,08-10],b[11-12]");
}

TEST(HostlistWriter, LeavesANumberPastSixtyThreeBitsAsText) {
  EXPECT_EQ(folded({"v99999999999999999998", "v99999999999999999999"}),
            "v99999999999999999998,v99999999999999999999");
}

class RandomHosts : public testing::Test {
 protected:
  std::string pick(const std::vector<std::string>& pieces) {
    return pieces[random() % pieces.size()];
  }
  Hostlist random_hostlist() {
    Hostlist hosts;
    for (int i = 0; i < 4; ++i)
      hosts.append(pick({"n", "n1", "n0"}) + pick({"", "[0-2]", "[8-11]", "[08-11]", "[001,1]"}) +
                   pick({"", "", "0", "x"}));
    return hosts;
  }

  std::mt19937 random{1};
};

TEST_F(RandomHosts, ComeBackFromTheirFoldedText) {
  for (int round = 0; round < 300; ++round) {
    const auto names = random_hostlist().expand();
    ASSERT_EQ(Hostlist(folded(names)).expand(), names);
  }
}

TEST_F(RandomHosts, AreInTheSetExactlyIfTheyAreInTheList) {
  for (int round = 0; round < 300; ++round) {
    const Hostlist hosts = random_hostlist();
    const HostSet set(hosts);
    const auto names = hosts.expand();
    for (const std::string& name : random_hostlist().expand())
      ASSERT_EQ(set.contains(name), std::ranges::count(names, name) > 0) << name;
  }
}

}  // namespace
}  // namespace canopy
