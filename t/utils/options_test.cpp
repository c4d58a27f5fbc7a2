#include "utils/shell/options.hpp"

#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

using Options = ShellFixture;
using shell::parse_options;

TEST_F(Options, ARepeatKeepsTheLastValue) {
  EXPECT_EQ(
      parse_options({"-Phigh", "--match-policy=low", "--match-policy", "hinode"}).engine.policy,
      "hinode");
}

TEST_F(Options, FiltersReplaceTheDefaultUnlessTheyAreEmpty) {
  EXPECT_EQ(parse_options({"-p", "ALL:gpu"}).engine.prune_filters, "ALL:gpu");
  EXPECT_EQ(parse_options({"-p", " ", "--prune-filters="}).engine.prune_filters,
            "ALL:core,ALL:node");
}

TEST_F(Options, ABadOneIsNamedAndNoCommandRuns) {
  const std::pair<Words, std::string> cases[] = {
      {{"--nonsense"}, "--nonsense"}, {{"stray"}, "'stray'"},
      {{"-F"}, "match-format"},       {{"-F", "xml"}, "'xml'"},
      {{"-f", "xls"}, "'xls'"},       {{"-g", "gif"}, "'gif'"},
      {{"-r", "many"}, "'many'"},     {{"-L", "gone.yaml"}, "gone.yaml"},
      {{"-t", "no/such"}, "no/such"}, {{"-S", "C+PA"}, "racks.yaml: the machine has no subsystem"},
  };
  for (const auto& [options, fault] : cases) {
    const Transcript shown = on_racks("list\nstat\n", options);
    EXPECT_EQ(shown.status, 1) << fault;
    EXPECT_THAT(shown.err, AllOf(MatchesRegex("ERROR: [^\n]*\n"), HasSubstr(fault)));
    EXPECT_EQ(shown.out, "");
  }
}

TEST_F(Options, HelpAndVersionNeedNoMachine) {
  const Transcript help = run({"--help"});

  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.err, AllOf(HasSubstr("--load-file"), HasSubstr("lonodex")));
  EXPECT_THAT(run({"--version"}).out, MatchesRegex("resource-query \\(Canopy\\) [0-9.]+\n"));
}

TEST_F(Options, WithoutAMachineTheMessageSaysHowToNameOne) {
  EXPECT_THAT(run({}).err, HasSubstr("with -L"));
}

TEST_F(Options, AnEmptyNameForAnOutputMeansNone) {
  EXPECT_EQ(on_two_nodes("e /cluster0", {"--test-output=", "-o", ""}).out, "/cluster0 is up\n");
  EXPECT_FALSE(std::filesystem::exists(".dot"));
}

TEST_F(Options, ASizeHintOutOfRangeOnlyWarns) {
  const Transcript shown = on_racks("", {"-r", "-5"});

  EXPECT_EQ(shown.status, 0);
  EXPECT_THAT(shown.err, StartsWith("WARNING"));
}

TEST_F(Options, CommandsRunInPlaceOfStandardInput) {
  const Transcript shown =
      on_two_nodes("stat", {"-c", "m allocate cores5.yaml", "-c", "e /cluster0"});

  EXPECT_EQ(shown.out, no_match(1) + "/cluster0 is up\n");
  EXPECT_EQ(shown.status, 0);
}

TEST_F(Options, AFailedCommandFailsTheRunAndTheRestStillRun) {
  const Transcript shown = on_two_nodes("", {"-c", "cancel 1", "-c", "e /cluster0"});

  EXPECT_EQ(shown.status, 1);
  EXPECT_EQ(shown.err, "ERROR: command 1: there is no job 1\n");
  EXPECT_EQ(shown.out, "/cluster0 is up\n");
  EXPECT_EQ(on_two_nodes("", {"-c", "e /nowhere"}).status, 1);
}

TEST_F(Options, TimingsGoToStandardOutputButAFailuresTimeIsAResult) {
  const Transcript shown =
      on_two_nodes("m allocate cores4.yaml\nm allocate cores1.yaml", {"-e", "-t", "results"});

  EXPECT_THAT(shown.out, MatchesRegex("INFO: Graph Load Time: [0-9.e-]+\n"
                                      "INFO: Vertex Count: 7\nINFO: Edge Count: 6\n"
                                      "INFO: ELAPSE=[0-9]+\\.[0-9]{6}\n"
                                      "(INFO: (PRE|POST)ORDER VISIT COUNT=[0-9]+\n){4}"));
  EXPECT_THAT(read("results"), HasSubstr("INFO: JOBID=2\nINFO: ELAPSE="));
}

TEST_F(Options, SubsystemsChooseTheTreeToMatchIn) {
  write("power.yaml", samples::jobspec(samples::slots(1, "power")));

  EXPECT_THAT(run({"-L", CANOPY_SOURCE_DIR "/graphs/machines/powered-racks.graphml", "-S", "pa"},
                  "m allocate power.yaml")
                  .out,
              EndsWith("---feed0[1:s]\n" + allocated(1)));
}

TEST_F(Options, NoOutputOverwritesTheMachine) {
  std::filesystem::copy(CANOPY_SOURCE_DIR "/graphs/machines/powered-racks.graphml", "site.graphml");
  const std::string recipe = read("site.graphml");

  EXPECT_EQ(run({"-L", "site.graphml", "-o", "site", "-g", "graphml"}).status, 1);
  EXPECT_EQ(run({"-L", "site.graphml", "-t", "./site.graphml"}).status, 1);
  EXPECT_EQ(read("site.graphml"), recipe);
}

TEST_F(Options, AFailedWriteIsAnError) {
  const Transcript full = on_two_nodes("m allocate cores1.yaml", {"-t", "/dev/full"});

  EXPECT_EQ(full.status, 1);
  EXPECT_EQ(full.err, "ERROR: cannot write to /dev/full: No space left on device\n");
  EXPECT_EQ(on_two_nodes("", {"-o", "no/such"}).status, 1);
}

}  // namespace
}  // namespace canopy
