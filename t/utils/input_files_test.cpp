#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

namespace fs = std::filesystem;

using InputFiles = ShellFixture;

const auto refused = HasSubstr("this output would overwrite the input file");

TEST_F(InputFiles, IncludeThoseThatTheMachineNames) {
  fs::copy(CANOPY_SOURCE_DIR "/graphs/machines/campus", ".");
  fs::copy(CANOPY_SOURCE_DIR "/graphs/machines/workstation.xml", "node.dot");
  write("m.yaml", "{version: 1, machine: {type: cluster, with: [{type: node, hwloc: node.dot}]}}");
  const std::string before = read("nodes.conf") + read("gres.conf") + read("node.dot");

  EXPECT_THAT(run({"-L", "slurm.conf"}, "save nodes.conf").err, refused);
  EXPECT_THAT(run({"-L", "slurm.conf", "-t", "gres.conf"}).err, refused);
  EXPECT_THAT(run({"-L", "m.yaml", "-o", "node"}).err, refused);
  EXPECT_THAT(run({"-L", "m.yaml"}, "graph node.dot").err, refused);
  EXPECT_EQ(read("nodes.conf") + read("gres.conf") + read("node.dot"), before);
}

TEST_F(InputFiles, IncludeJobspecsUnderAnyName) {
  fs::create_symlink("cores1.yaml", "soft");
  fs::create_hard_link("cores1.yaml", "hard.dot");

  EXPECT_THAT(on_racks("m allocate cores1.yaml\nsave soft").err, refused);
  EXPECT_THAT(on_racks("m allocate soft", {"-o", "hard"}).err, refused);
  EXPECT_EQ(read("hard.dot"), samples::cores(1));
  EXPECT_EQ(read("cores1.yaml"), samples::cores(1));
}

TEST_F(InputFiles, IncludeTheScript) {
  EXPECT_THAT(on_racks("save in").err, refused);
  EXPECT_THAT(on_racks("quit", {"-t", "in"}).err, refused);
  EXPECT_EQ(read("in"), "quit");
}

TEST_F(InputFiles, GetTheirTextBackIfTheResultsWentThereFirst) {
  const Transcript result =
      on_racks("m allocate cores2.yaml\nm allocate ./cores1.yaml", {"-t", "cores1.yaml"});

  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, refused);
  EXPECT_EQ(read("cores1.yaml"), samples::cores(1));
}

TEST_F(InputFiles, LeaveOtherFilesFreeToBeReplaced) {
  EXPECT_THAT(on_racks("save s\nsave s\nsave cores1.yaml", {"-t", "nodes1.yaml"}).err, IsEmpty());
  EXPECT_THAT(run({"--restore", "s"}, "m allocate cores2.yaml\nsave s").err, IsEmpty());
  EXPECT_THAT(run({"--restore", "s"}, "info 1").out, HasSubstr("ALLOCATED"));
  EXPECT_THAT(read("nodes1.yaml"), IsEmpty());
}

}  // namespace
}  // namespace canopy
