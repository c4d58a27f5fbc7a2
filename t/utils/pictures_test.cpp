// The folded view, and the commands `tree` and `graph`.
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <random>
#include <regex>

#include "graphs/picture/view.hpp"
#include "graphs/picture/wording.hpp"
#include "t/graphs/set_fixture.hpp"
#include "t/utils/shell_fixture.hpp"
#include "utils/engine.hpp"

namespace canopy {
namespace {

using picture::Box;
using picture::State;
using picture::View;

constexpr std::string_view node_inside =
    "[{type: core, count: 4}, {type: memory, size: 16, unit: GB, divisible: true}]";

std::string nodes_entry(int count) {
  return fmt::format("{{type: node, count: {}, with: {}}}", count, node_inside);
}

Engine cluster_of(std::string_view entries) {
  const std::string text =
      fmt::format("version: 1\nmachine: {{type: cluster, with: [{}]}}", entries);
  return Engine::from_text({"machine.yaml", text}, {.policy = "low"});
}

std::string share_of_node(int cores, std::string_view memory) {
  return samples::jobspec(
      fmt::format("{{type: node, count: 1, with: [{{type: slot, count: 1, label: task, with: "
                  "[{{type: core, count: {}}}, {{type: memory, count: {}}}]}}]}}",
                  cores, memory));
}

void submit(Engine& engine, const std::string& jobspec) {
  ASSERT_TRUE(engine.match(Operation::allocate_orelse_reserve, {"job.yaml", jobspec}).booked());
}

void set_down(Engine& engine, std::string_view path) {
  engine.set_status(engine.graph().find_path(path), Status::down);
}

View view_of(const Engine& engine) { return picture::fold(engine.ledger(), {&root_position, 1}); }

// Without the lines and the padding: "node0 held 0/1 job 1".
std::string bare(const std::string& outline) {
  return std::regex_replace(outline, std::regex("( |├|└|│|─)+"), " ");
}

std::size_t count_of(std::string_view part, std::string_view text) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Outline, OfASubtreeHeedsWhatIsDownAboveIt) {
  Engine engine = cluster_of("{type: rack, count: 2, with: [" + nodes_entry(2) + "]}");
  submit(engine, share_of_node(1, "4"));
  set_down(engine, "/cluster0/rack1");

  EXPECT_THAT(bare(engine.outline("/cluster0/rack0/node0")), HasSubstr("core0 held 0/1 job 1"));
  EXPECT_THAT(bare(engine.outline("/cluster0/rack0/node1")), HasSubstr("node1 free 1/1"));
  EXPECT_THAT(bare(engine.outline("/cluster0/rack1/node2")), HasSubstr("node2 down 0/1"));
}

TEST(Outline, FoldsAnIdleMachineToOneLineAType) {
  EXPECT_EQ(cluster_of("{type: rack, count: 2, with: [" + nodes_entry(500) + "]}").outline(),
            R"((free/all)          state         node         core      memory GB
cluster0            free   1,000/1,000  4,000/4,000  16,000/16,000
└─ rack[0-1]        free   1,000/1,000  4,000/4,000  16,000/16,000
   └─ node[0-999]   free   1,000/1,000  4,000/4,000  16,000/16,000
      ├─ core[0-3]  free                4,000/4,000
      └─ memory0    free                             16,000/16,000

At time 0  held  shared  reserved  down    free
node          0       0         0     0   1,000
core          0       0         0     0   4,000
memory GB     0       0         0     0  16,000
)");
}

TEST(Outline, ShowsEveryStateWithItsJobs) {
  Engine engine = cluster_of(nodes_entry(5));
  submit(engine, samples::nodes(1));
  submit(engine, share_of_node(1, "2.5"));
  set_down(engine, "/cluster0/node4");
  submit(engine, samples::nodes(3));

  EXPECT_THAT(bare(engine.outline()),
              AllOf(HasSubstr("cluster0 shared 1/5 4/20 16/80 jobs 1-2; later job 3\n"),
                    HasSubstr("node0 held 0/1 0/4 0/16 job 1; later job 3\n"),
                    HasSubstr("node1 shared 0/1 0/4 0/16 job 2; later job 3\n core0 held"),
                    HasSubstr("node2 reserved 0/1 0/4 0/16 later job 3\n"),
                    HasSubstr("node3 free 1/1 4/4 16/16\n"), HasSubstr("node4 down 0/1"),
                    HasSubstr("held shared reserved down free\nnode 1 1 1 1 1\ncore 5 0 7 4 4\n"
                              "memory GB 18.5 0 29.5 16 16\n")));
}

TEST(Outline, ReservesOfAPoolWhatItsBusiestMomentAdds) {
  Engine engine = cluster_of(nodes_entry(1));
  for (const auto* memory : {"2", "7", "5"}) submit(engine, share_of_node(4, memory));

  EXPECT_THAT(bare(engine.outline()), AllOf(HasSubstr("memory0 shared 9/16 job 1; later jobs 2-3"),
                                            HasSubstr("memory GB 2 0 5 0 9\n")));
}

TEST(Outline, CallsAVertexHeldWhenItsJobsLeaveNothing) {
  Engine engine = cluster_of(nodes_entry(1));
  for (int job = 0; job < 2; ++job) submit(engine, share_of_node(2, "8"));

  EXPECT_THAT(bare(engine.outline()),
              HasSubstr("node0 held 0/1 0/4 0/16 jobs 1-2\n core[0-1] held 0/2 job 1\n"
                        " core[2-3] held 0/2 job 2\n memory0 held 0/16 jobs 1-2\n"));
}

TEST(Outline, FoldsLikeSiblingsAcrossOneThatDiffers) {
  Engine engine = cluster_of(nodes_entry(5));
  engine.set_property(engine.graph().find_path("/cluster0/node2"), "owner", "physics");

  EXPECT_THAT(bare(engine.outline()), AllOf(HasSubstr("node[0-1,3-4] free 4/4 16/16 64/64\n"),
                                            HasSubstr("node2 free 1/1 4/4 16/16 {owner=physics}")));
}

TEST(Outline, OfASubtreeKnowsWhatIsSaidOfItsAncestors) {
  Engine engine = cluster_of(nodes_entry(2));
  submit(engine, samples::nodes(1));
  set_down(engine, "/cluster0/node1");

  EXPECT_THAT(bare(engine.outline("/cluster0/node0/core3")), HasSubstr("\ncore3 held 0/1 job 1\n"));
  EXPECT_THAT(bare(engine.outline("/cluster0/node1/core3")), HasSubstr("\ncore3 down 0/1\n"));
}

TEST(Outline, ShowsAReservationAsHeldOnceItBegins) {
  Engine engine = cluster_of(nodes_entry(1));
  for (int job = 0; job < 2; ++job) submit(engine, samples::nodes(1));
  engine.advance(Duration{100});

  EXPECT_THAT(bare(engine.outline()),
              AllOf(HasSubstr("node0 held 0/1 0/4 0/16 job 2\n"), HasSubstr("At time 100")));
}

TEST(Outline, ForgetsACancelledJob) {
  Engine engine = cluster_of(nodes_entry(2));
  const std::string idle = engine.outline();
  submit(engine, share_of_node(1, "1"));
  EXPECT_NE(engine.outline(), idle);

  engine.cancel(JobId{1});
  EXPECT_EQ(engine.outline(), idle);
}

TEST(Outline, CountsAVertexWithTwoParentsOnce) {
  const std::string jgf = sets_test::jgf_of(
      {{"/cluster0"}, {"/cluster0/node0"}, {"/cluster0/node1"}, {"/cluster0/node0/ssd0"}},
      {sets_test::jgf_edge("/cluster0/node1", "/cluster0/node0/ssd0")});
  Engine engine = Engine::from_text({"machine.json", jgf});
  submit(engine, samples::jobspec(samples::slots(1, "ssd")));

  EXPECT_THAT(bare(engine.outline()), HasSubstr("node[0-1] held 0/2 0/1 job 1\n"));
}

TEST(Outline, TotalsCoresThatHaveThreads) {
  EXPECT_THAT(bare(cluster_of("{type: core, count: 3, with: [{type: pu, count: 2}]}").outline()),
              HasSubstr("state core pu\ncluster0 free 3/3 6/6\n"));
}

TEST(PictureWords, AreCutBetweenNamesOrBetweenCharacters) {
  EXPECT_EQ(picture::shortened("node[0-3,7,9,11,13,15]", 16), "node[0-3,7,...]");
  EXPECT_EQ(picture::shortened("a[1-2],b[1-2],c[1-2]", 13), "a[1-2],...");
  EXPECT_EQ(picture::shortened("ééééééééé-node17", 18), "ééé...é-node17");
}

// An open box holds just what the boxes inside it hold.
void expect_sums(const Box& box) {
  if (box.inside.empty()) return;
  for (const auto& [type, tally] : box.totals_by_type) {
    if (type == box.type) continue;
    for (const State state : picture::all_states) {
      Amount sum = 0;
      for (const Box& inner : box.inside)
        if (inner.totals_by_type.contains(type)) sum += inner.totals_by_type.at(type)[state];
      EXPECT_EQ(sum, tally[state]) << box.names;
    }
  }
  std::ranges::for_each(box.inside, expect_sums);
}

class BusyMachine : public testing::TestWithParam<std::string> {};

TEST_P(BusyMachine, FitsTwoScreensAndLosesNothing) {
  Engine engine = cluster_of(GetParam());
  std::mt19937 random(1);
  Amount cores_in_use = 0;
  for (int job = 1; job <= 1500; ++job) {
    const int cores = 1 + int(random() % 4);
    submit(engine,
           cores == 4 ? samples::nodes(1) : share_of_node(cores, std::to_string(1 + job % 9)));
    if (job % 5 == 0) engine.cancel(JobId{job});
    cores_in_use += job % 5 == 0 ? 0 : cores;
  }
  submit(engine, samples::nodes(9900));

  const View view = view_of(engine);
  const TypeId core = *engine.graph().find_type("core");
  EXPECT_EQ(view.totals_by_type.at(core)[State::held], cores_in_use);
  expect_sums(view.tops.at(0));
  Amount cores_on_map = 0;
  for (const picture::Tile& tile : view.map) cores_on_map += tile.totals_by_type.at(core).total();
  EXPECT_EQ(cores_on_map, 40'000);
  EXPECT_LE(view.map.size(), 128);
  EXPECT_LT(count_of("\n", engine.outline()), 100);
  EXPECT_THAT(engine.outline(),
              AllOf(HasSubstr("1,200 jobs; later job 1501"), HasSubstr("summary")));
}

INSTANTIATE_TEST_SUITE_P(Outline, BusyMachine,
                         testing::Values(nodes_entry(10'000), "{type: rack, count: 125, with: [" +
                                                                  nodes_entry(80) + "]}"),
                         [](const auto& each) { return each.index == 0 ? "Flat" : "InRacks"; });

TEST(Outline, FoldsNodesThatAllDifferAndKeepsTheirCommonProperties) {
  Engine engine = cluster_of("{type: node, count: 300, properties: {site: north}}");
  for (int node = 0; node < 300; ++node)
    engine.set_property(engine.graph().find_path(fmt::format("/cluster0/node{}", node)), "serial",
                        std::to_string(node));

  EXPECT_THAT(bare(engine.outline()), HasSubstr("node[0-299] free 300/300 {site=north}\n"));
}

TEST(Picture, KeepsNamesAndPropertiesAsText) {
  Engine engine = cluster_of(R"({type: node, basename: '<b>"\N&lt;', with: [{type: "]"}]})");
  engine.set_property(engine.graph().find_path("/cluster0"), "</td>", "\\G\n\xff\uFFFF]]>");

  EXPECT_THAT(engine.picture("svg"),
              AllOf(HasSubstr(R"(>&lt;b&gt;&quot;\N&amp;lt;0<)"), HasSubstr(">]<"),
                    HasSubstr(R"(>&lt;/td&gt;=\G\n\xff\uffff]]&gt;<)")));
}

TEST(Picture, HasTheBoxesOfTheOutlineAndALegend) {
  Engine engine = cluster_of(nodes_entry(3));
  submit(engine, share_of_node(2, "0.5"));

  const std::string svg = engine.picture("svg");
  for (const std::string words : {"node0", "job 1", "15.5 of 16 free", "2 free", "held", "shared",
                                  "reserved", "down", "free"})
    EXPECT_THAT(svg, HasSubstr('>' + words + '<'));
}

class PictureCommands : public ShellFixture {
 protected:
  ~PictureCommands() override { ::setenv("PATH", path_.c_str(), 1); }

  // Leaves only the scratch folder on the PATH.
  static void hide_graphviz() { ::setenv("PATH", std::filesystem::current_path().c_str(), 1); }

 private:
  std::string path_ = std::getenv("PATH");
};

TEST_F(PictureCommands, TheExtensionChoosesTheFormatAndNothingIsPrinted) {
  const Transcript result =
      on_racks("graph a.svg\ngraph a.PNG\ngraph \"-a $(b).pdf\"\ngraph a.gv\n");

  EXPECT_THAT(result.out + result.err, IsEmpty());
  EXPECT_THAT(read("a.svg"), EndsWith("</svg>\n"));
  EXPECT_THAT(read("a.PNG"), StartsWith("\x89PNG"));
  EXPECT_THAT(read("-a $(b).pdf"), StartsWith("%PDF"));
  EXPECT_THAT(read("a.gv"), AllOf(StartsWith("digraph"), HasSubstr("node[0-3]")));
}

TEST_F(PictureCommands, DumpsHoldEveryVertexOfTheSubtreeAndNeedNoGraphviz) {
  hide_graphviz();
  on_racks("graph all.dot\ngraph rack.graphml /cluster0/rack1\n", {"-o", "at-exit"});

  EXPECT_EQ(read("all.dot"), read("at-exit.dot"));
  EXPECT_EQ(count_of("<node ", read("rack.graphml")), 19);
  EXPECT_EQ(count_of("<edge ", read("rack.graphml")), 18);
  EXPECT_THAT(read("rack.graphml"), Not(HasSubstr("rack0")));
}

TEST_F(PictureCommands, BadWordsAreNamedAndLeaveTheOldFile) {
  write("a.svg", "old");
  std::filesystem::create_symlink("racks.yaml", "machine.gv");
  const std::pair<std::string, std::string> cases[] = {
      {"graph a.svg /cluster0/rack9", "no vertex has the path '/cluster0/rack9'"},
      {"tree /cluster0/rack9", "no vertex has the path '/cluster0/rack9'"},
      {"graph a.sgv", "unknown picture format 'sgv'"},
      {"graph picture", "'picture' needs an extension"},
      {"graph machine.gv", "would overwrite the input file"},
      {"graph absent/a.gv", "absent/a.gv: cannot be written"},
  };
  for (const auto& [command, cause] : cases) {
    const Transcript result = on_racks("", {"-c", command});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_EQ(read("a.svg"), "old");
}

TEST_F(PictureCommands, APathOfAnotherSubsystemNeedsThatSubsystem) {
  const std::string machine = CANOPY_SOURCE_DIR "/graphs/machines/powered-racks.graphml";

  EXPECT_THAT(run({"-L", machine, "-c", "tree /feed0"}).err, HasSubstr("outside 'containment'"));
  EXPECT_THAT(run({"-L", machine, "-S", "PA", "-c", "tree /feed0"}).out, HasSubstr("pdu[0-1]"));
}

TEST_F(PictureCommands, AMissingGraphvizIsNamedWithItsPackage) {
  hide_graphviz();

  EXPECT_THAT(on_racks("graph a.png\n").err, HasSubstr("apt-get install graphviz"));
  EXPECT_FALSE(std::filesystem::exists("a.png"));
}

TEST_F(PictureCommands, AFailureOfGraphvizLeavesTheOldFile) {
  hide_graphviz();
  write("dot", "#!/bin/sh\necho half a picture\necho no renderer >&2\nexit 1\n");
  std::filesystem::permissions("dot", std::filesystem::perms::owner_all);
  write("a.png", "old");

  EXPECT_THAT(on_racks("graph a.png\n").err, HasSubstr("drew no picture: no renderer"));
  EXPECT_EQ(read("a.png"), "old");
}

TEST_F(PictureCommands, WorkInAHostThatIgnoresOrReapsItsChildren) {
  const auto reap = +[](int) {
    while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;
  };
  const auto with_either_host = [&](const std::string& script, const auto& error) {
    for (const auto handler : {SIG_IGN, reap}) {
      const auto before = std::signal(SIGCHLD, handler);
      EXPECT_THAT(on_racks(script).err, error);
      std::signal(SIGCHLD, before);
    }
  };
  with_either_host("graph a.svg\n", IsEmpty());

  hide_graphviz();
  write("dot", "#!/bin/sh\necho half a picture\nexit 1\n");
  std::filesystem::permissions("dot", std::filesystem::perms::owner_all);
  with_either_host("graph a.svg\n", HasSubstr("drew no picture: exit status 1"));
  EXPECT_THAT(read("a.svg"), EndsWith("</svg>\n"));
}

}  // namespace
}  // namespace canopy
