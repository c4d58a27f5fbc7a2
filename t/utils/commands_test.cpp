#include "utils/shell/commands.hpp"

#include "resource/limits.hpp"
#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

using Commands = ShellFixture;
using Scripts = ShellFixture;

const std::string first_core =
    "      ---------core0[1:x]\n      ------node0[1:s]\n      ---cluster0[1:s]\n";

TEST_F(Commands, MatchPrintsTheSetAndThenTheBlock) {
  const Transcript shown = on_two_nodes("match allocate cores1.yaml\n");

  EXPECT_EQ(shown.out, first_core + allocated(1));
  EXPECT_EQ(shown.err, "");
}

TEST_F(Commands, AJobThatDoesNotFitIsAnAnswerAndUsesAnId) {
  const Transcript shown = on_two_nodes(
      "m allocate cores5.yaml\nm allocate_with_satisfiability cores5.yaml\nm allocate cores1.yaml");

  EXPECT_EQ(shown.out, no_match(1) + unsatisfiable(2) + first_core + allocated(3));
  EXPECT_EQ(shown.err, "");
}

TEST_F(Commands, OperationsThatDoNotBookKeepTheId) {
  EXPECT_EQ(on_two_nodes("m without_allocating cores1.yaml\nm satisfiability cores1.yaml\n"
                         "m allocate cores1.yaml")
                .out,
            first_core + block({"JOBID=1", "RESOURCES=MATCHED", "SCHEDULED AT=Now"}) +
                block({"Satisfiable request"}) + first_core + allocated(1));
}

TEST_F(Commands, AnInvalidJobspecGetsAnErrorAndTheFailureBlock) {
  write("bad.yaml", samples::cores(0));

  const Transcript shown = on_two_nodes(
      "m allocate_orelse_reserve bad.yaml\nm satisfiability bad.yaml\nm allocate cores1.yaml");

  EXPECT_EQ(shown.out, no_match(1) + block({"Unsatisfiable request"}) + first_core + allocated(1));
  EXPECT_THAT(shown.err, StartsWith("ERROR: line 1: bad.yaml:2: "));
}

TEST_F(Commands, MultiMatchPassesAMissingFileAndStopsAtOneThatDoesNotFit) {
  const Transcript shown = on_two_nodes("M allocate gone.yaml cores1.yaml cores4.yaml cores1.yaml");

  EXPECT_EQ(shown.out, first_core + allocated(1) + no_match(2));
  EXPECT_THAT(shown.err, HasSubstr("gone.yaml"));
}

TEST_F(Commands, ListShowsEveryJobEverBooked) {
  const Transcript shown = on_two_nodes(
      "m allocate cores4.yaml\nm allocate_orelse_reserve nodes1.yaml\ncancel 1\nlist\ninfo 2",
      {"-t", "results"});

  EXPECT_THAT(shown.out, MatchesRegex("INFO: 1, CANCELED, 0, cores4.yaml, [0-9.e-]+\n"
                                      "(INFO: 2, RESERVED, 100, nodes1.yaml, [0-9.e-]+\n){2}"));
  EXPECT_THAT(read("results"), EndsWith(reserved(2, 100)));
}

TEST_F(Commands, StatsOfACancelCountTheClaimsBeforeAndAfter) {
  write("rank1.json", samples::r_of("1"));

  EXPECT_THAT(on_two_nodes("m allocate cores4.yaml\npc 1 rv1exec rank1.json stats\nc 1 stats").out,
              EndsWith(block({R"(PARTIAL CANCEL PREORDER COUNT="7")",
                              R"(PARTIAL CANCEL POSTORDER COUNT="4")"}) +
                       block({R"(CANCEL PREORDER COUNT="4")", R"(CANCEL POSTORDER COUNT="0")"})));
}

TEST_F(Commands, UpdateBooksUnderTheGivenIdAndMovesTheCounterPastIt) {
  write("rank1.json", samples::r_of("1"));

  EXPECT_THAT(on_two_nodes("update reserve rv1exec rank1.json 7 500 9223372036854775807\n"
                           "m allocate cores1.yaml")
                  .out,
              EndsWith(reserved(7, 500) + first_core + allocated(8)));
}

TEST_F(Commands, StatusIsAVertexsOwn) {
  EXPECT_EQ(on_racks("set-status /cluster0/rack0 down\nget-status /cluster0/rack0\n"
                     "get-status /cluster0/rack0/node0")
                .out,
            "/cluster0/rack0 is down\n/cluster0/rack0/node0 is up\n");
}

TEST_F(Commands, PropertiesSplitAtTheFirstEqualsSignAndListByKey) {
  EXPECT_EQ(on_two_nodes("g /cluster0\np /cluster0 z=1\np /cluster0 \"a=b = c\"\ng /cluster0").out,
            "No properties were found for /cluster0 (vtx's uniq_id=0).\na=b = c\nz=1\n");
}

TEST_F(Commands, RepliesToBadPathsAndPropertiesAreResults) {
  const Transcript shown = on_two_nodes("p /x a=b\ne /x\np /cluster0 a=");

  EXPECT_EQ(shown.out,
            "Couldn't find path /x in resource graph.\nCould not find path /x in resource graph.\n"
            "Incorrect input format. \nPlease use `set-property <resource> PROPERTY=VALUE`.\n");
  EXPECT_EQ(shown.err, "");
}

TEST_F(Commands, FindRepeatsItsExpressionWithSingleBlanks) {
  EXPECT_EQ(on_two_nodes("find  names=node1 \t and status=up").out,
            "      ------node1[1:x]\n      ---cluster0[1:x]\n" +
                block({R"(EXPRESSION="names=node1 and status=up")"}));
}

TEST_F(Commands, CatEndsTheFileWithANewline) {
  write("note", "no newline");

  EXPECT_EQ(on_two_nodes("cat note").out, "no newline\nINFO: Jobspec in note\n");
}

TEST_F(Commands, HelpHasALineForEachCommand) {
  const std::string help = on_two_nodes("help").out;

  EXPECT_EQ(std::ranges::count(help, '\n'), std::ssize(shell::commands()));
  EXPECT_THAT(help, HasSubstr("INFO: partial-cancel (pc) -- "));
  EXPECT_THAT(on_two_nodes("h m").out, HasSubstr("allocate_orelse_reserve"));
}

TEST_F(Commands, ABadOneGetsOneLineThatNamesTheFaultAndChangesNothing) {
  const std::pair<std::string, std::string> cases[] = {
      {"match allocate", "usage: match OP JOBSPEC"},
      {"match alocate cores1.yaml", "did you mean 'allocate'"},
      {"match allocate .", "directory"},
      {"match allocate \"cores1.yaml", "no closing quote"},
      {"cancel 1o", "'1o'"},
      {"cancel 1 now", "'now'"},
      {"cancel 2", "no job 2"},
      {"info 99999999999999999999", "'99999999999999999999'"},
      {"update allocate rv1exec two-nodes.json 1 0 10", "job 1 is still live"},
      {"update allocate rv1exec two-nodes.json 5 -1 10", "the start"},
      {"update allocate rv1exec two-nodes.json 5 0 0", "the duration"},
      {"update allocate xml two-nodes.json 5 0 10", "'xml'"},
      {"set-status /cluster0 of", "'of'"},
      {"remove /cluster0 true", "the root"},
      {"remove /cluster0/node7 true", "'/cluster0/node7'"},
      {"remove 0-9999999999 false", "rank 2"},
      {"find status=sideways", "sideways"},
      {"\"\"", "unknown command"},
      {"# a comment\rcancel 1", "carriage return"},
      {std::string("l\0i\0", 4), "UTF-16"},
      {std::string(2 * limits::command_bytes, 'x'), "limit"},
  };
  const std::string before = "m allocate cores1.yaml\n";
  const std::string after = "\nm allocate cores2.yaml\nfind status=up";
  const std::string undisturbed = on_two_nodes(before + after).out;

  for (const auto& [command, fault] : cases) {
    SCOPED_TRACE(fault);
    const Transcript shown = on_two_nodes(before + command + after);
    EXPECT_THAT(shown.err, AllOf(MatchesRegex("ERROR: line 2: [^\n]*\n"), HasSubstr(fault)));
    EXPECT_EQ(shown.out, undisturbed);
    EXPECT_EQ(shown.status, 0);
  }
}

TEST_F(Scripts, MayComeFromWindowsWithCommentsAndQuotedNames) {
  write("my job.yaml", samples::cores(1));

  const Transcript shown =
      on_two_nodes("\xEF\xBB\xBF# \"note\r\n\r\n \tmatch\tallocate  \"my job.yaml\" \r\n");

  EXPECT_EQ(shown.out, first_core + allocated(1));
  EXPECT_EQ(shown.err, "");
}

TEST_F(Scripts, EndAtQuit) { EXPECT_EQ(on_two_nodes("quit\nm allocate cores1.yaml\n").out, ""); }

TEST_F(Scripts, LoseNothingWhereBuffersEnd) {
  std::string script, expected;
  for (int job = 1; job <= 5000; ++job) {
    script += fmt::format("match allocate cores1.yaml\ncancel {}\n", job);
    expected += first_core + allocated(job);
  }

  EXPECT_TRUE(on_two_nodes(script).out == expected);
}

}  // namespace
}  // namespace canopy
