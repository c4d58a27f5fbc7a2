#include "utils/shell/completion.hpp"

#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

using testing::ElementsAre;

class Completion : public ShellFixture {
 protected:
  shell::Completion after(std::string_view line) const { return shell::complete(engine, line); }

  Engine engine = Engine::from_file("racks.yaml");
};

TEST_F(Completion, AddsWhatAllChoicesShare) {
  EXPECT_EQ(after("se").insertion, "t-");
  EXPECT_THAT(after("se").choices, ElementsAre("set-property", "set-status"));
  EXPECT_EQ(after("set-s").insertion, "tatus ");
}

TEST_F(Completion, FollowsTheUsageOfTheCommand) {
  EXPECT_EQ(after("m sat").insertion, "isfiability ");
  EXPECT_THAT(after("set-status /cluster0 ").choices, ElementsAre("down", "up"));
  EXPECT_THAT(after("cancel 1 ").choices, ElementsAre("stats"));
  EXPECT_THAT(after("quit ").choices, IsEmpty());
}

TEST_F(Completion, OffersFilesAndFoldersAsOftenAsTheyMayRepeat) {
  std::filesystem::create_directory("jobs");

  EXPECT_EQ(after("M allocate a b c ra").insertion, "cks.yaml ");
  EXPECT_EQ(after("cat jo").insertion, "bs/");
  EXPECT_THAT(after("cat gone/").choices, IsEmpty());
}

TEST_F(Completion, OffersTheOptionsOfARequest) {
  EXPECT_EQ(after("m allocate --shape slot/core --d").insertion, "uration ");
  EXPECT_EQ(after("explain --j").insertion, "son ");
  EXPECT_EQ(after("explain ra").insertion, "cks.yaml ");
}

TEST_F(Completion, OffersPathsOneLevelAtATime) {
  EXPECT_EQ(after("get-status ").insertion, "/cluster0/");
  EXPECT_THAT(after("remove /cluster0/rack1/").choices,
              ElementsAre("/cluster0/rack1/node2/", "/cluster0/rack1/node3/"));
  EXPECT_EQ(after("tree /cluster0/rack1/node2/socket0/g").insertion, "pu0 ");
}

TEST_F(Completion, OffersTheNamesOfNodesAndRacks) {
  EXPECT_THAT(after("tree r").choices, ElementsAre("rack0", "rack1"));
  EXPECT_EQ(after("maintenance n").insertion, "ode");
}

TEST_F(Completion, OffersLiveJobs) {
  for (int i = 0; i < 3; ++i) engine.match(Operation::allocate, {"job", samples::cores(1)});
  engine.cancel(JobId{2});

  EXPECT_THAT(after("cancel ").choices, ElementsAre("1", "3"));
}

}  // namespace
}  // namespace canopy
