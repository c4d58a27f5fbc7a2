// The worked examples of Slurm's manual and test suite (SchedMD), and how usage decays.
#include <gtest/gtest.h>

#include "match/schedule/priority/factors.hpp"
#include "match/schedule/priority/share_tree.hpp"

namespace canopy {
namespace {

TEST(Factors, AreDividedByTheLargestUnlessAFlagSaysOtherwise) {
  SiteRules rules{.weights = {.partition = 5000},
                  .partitions = {{"a", {.job_factor = 20}}, {"b", {.job_factor = 10}}}};
  const auto added_in = [&](const std::string& name) {
    const Factors factors(rules);
    return factors.of_owner(factors.partition(name), factors.qos(""), 0);
  };
  EXPECT_EQ(added_in("a"), 5000);
  EXPECT_EQ(added_in("b"), 2500);
  rules.normalises.partition = false;
  EXPECT_EQ(added_in("a"), 100'000);
  EXPECT_EQ(added_in("b"), 50'000);
}

TEST(Factors, BillTheSumOfTheWeightedResourcesOrTheLargest) {
  SiteRules rules;
  const PartitionRules partition{.billing = JobSize{.cpus = 1, .memory = 0.25 / 1024}};
  EXPECT_EQ(Factors(rules).billing(partition, {1, 60 * 1024}), 16);
  EXPECT_EQ(Factors(rules).billing(partition, {16, 1024}), 16.25);
  rules.bills_the_largest = true;
  EXPECT_EQ(Factors(rules).billing(partition, {1, 60 * 1024}), 15);
}

class Example {
 public:
  static constexpr std::nullopt_t parent = std::nullopt;

  explicit Example(bool is_fair_tree) : tree_({}, is_fair_tree) {}

  ShareId account(std::optional<double> shares, ShareId above = ShareTree::root) {
    return tree_.add_account(above, shares);
  }
  void user(ShareId account, std::optional<double> shares, double usage, double expected) {
    users_.emplace_back(tree_.add_user(account, shares, usage), expected);
  }
  void check(double scale) {
    for (const auto& [user, expected] : users_)
      EXPECT_NEAR(tree_.factor(user) * scale, expected, 1e-6) << "number " << std::size_t(user);
  }

 private:
  ShareTree tree_;
  std::vector<std::pair<ShareId, double>> users_;
};

TEST(ShareTree, RanksAsFairTreeDoes) {
  Example site(true);
  site.user(ShareTree::root, 10, 0, 21);
  site.user(ShareTree::root, 10, 10, 14);
  const ShareId a = site.account(40), ab = site.account(10, a), b = site.account(60);
  site.user(site.account(30, a), 1, 20, 13);
  site.user(ab, 1, 25, 11);
  site.user(ab, 1, 0, 12);
  site.user(site.account(25, b), 1, 25, 15);
  site.user(site.account(35, b), 1, 0, 16);
  site.user(site.account(0), 0, 30, 1);
  const ShareId d = site.account(50), da = site.account(Example::parent, d);
  site.user(d, Example::parent, 20, 10);
  site.user(d, 40, 20, 7);  // Slurm has 5, as its rounding parts this level from the next two
  site.user(d, 50, 25, 7);
  site.user(da, 50, 25, 7);
  site.user(da, Example::parent, 10, 10);
  site.user(da, 30, 10, 8);
  for (const double shares : {10, 20}) {
    const ShareId idle = site.account(shares);
    site.user(idle, 10, 0, 21);
    site.user(idle, shares, 0, 21);
  }
  const ShareId g = site.account(8), ga = site.account(10, g);
  site.user(g, 10, 10, 4);
  site.user(ga, 20, 4, 4);
  site.user(ga, 20, 6, 2);
  site.check(21);
}

TEST(ShareTree, GivesTheFactorThatCameBeforeFairTree) {
  Example site(false);
  site.user(ShareTree::root, 0, 30, 0);
  const ShareId a = site.account(40), c = site.account(10, a), d = site.account(60);
  site.user(site.account(30, a), 1, 20, 0.408479);
  site.user(c, 1, 25, 0.022097);
  site.user(c, 1, 0, 0.125);
  site.user(site.account(25, d), 1, 25, 0.5);
  site.user(site.account(35, d), 1, 0, 0.749154);
  site.check(1);
}

// Some of these times lie on both sides of a change of the base.
TEST(ShareTree, HalvesUsageInEachHalfLifeHoweverLongItRuns) {
  for (Amount start = 0; start < 400'000; start += 700) {
    ShareTree tree(Duration{1000}, true);
    tree.advance(epoch);
    const ShareId early = tree.add_user(ShareTree::root, 1),
                  late = tree.add_user(ShareTree::root, 1);
    for (const auto& [user, from] : {std::pair(early, start), std::pair(late, start + 1000)}) {
      tree.advance(time_at(from));
      tree.charge(user, 4, 1);
      tree.advance(time_at(from + 500));
      tree.charge(user, 4, -1);
    }
    ASSERT_NEAR(tree.part_of_all_usage(early), 1.0 / 3, 1e-3) << start;
  }
}

}  // namespace
}  // namespace canopy
