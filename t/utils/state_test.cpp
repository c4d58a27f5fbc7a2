// The clock, `save` and `--restore`, as a user meets them.
#include <sys/resource.h>

#include <csignal>
#include <set>

#include "t/complaint.hpp"
#include "t/utils/shell_fixture.hpp"
#include "utils/engine.hpp"
#include "utils/engine/state/encoding.hpp"

namespace canopy {
namespace {

using Clock = ShellFixture;

TEST_F(Clock, AJobCompletesAtItsEndAndFreesItsResources) {
  const std::string out = on_two_nodes(
                              "m allocate cores4.yaml\nadvance 99\ninfo 1\n"
                              "m allocate cores1.yaml\nadvance 1\ninfo 1\n"
                              "m allocate cores4.yaml\ninfo 3")
                              .out;

  EXPECT_THAT(out, MatchesRegex(".*1, ALLOCATED, 0,.*1, COMPLETED, 0,.*3, ALLOCATED, 100,.*"));
  EXPECT_THAT(out, AllOf(HasSubstr(no_match(2)), HasSubstr(allocated(3))));
}

TEST_F(Clock, AReservationIsAllocatedAtItsStartUnlessItWasCancelledOrPassed) {
  const std::string script = repeated("m allocate_orelse_reserve cores4.yaml\n", 5);

  EXPECT_THAT(on_two_nodes(script + "cancel 3\nadvance 5m\nlist").out,
              MatchesRegex(".*1, COMPLETED.*2, COMPLETED.*3, CANCELED.*4, ALLOCATED, 300.*"
                           "5, RESERVED, 400.*"));
}

TEST_F(Clock, MovesAReservationPastMaintenanceAndExplainNamesTheWindow) {
  const std::string script =
      "m allocate nodes2.yaml\nm allocate_orelse_reserve nodes2.yaml\nmaintenance node1 150 100\n";

  EXPECT_THAT(on_two_nodes(script + "info 2").out, HasSubstr("2, RESERVED, 250,"));
  EXPECT_THAT(on_two_nodes(script + "cancel 2\nexplain nodes2.yaml").out,
              HasSubstr("job 1\nIn the way: maintenance from 150 to 250\n"));
  EXPECT_THAT(on_two_nodes(script + "remove /cluster0/node0 true\nexplain nodes1.yaml").out,
              HasSubstr("fits at 350"));
  EXPECT_THAT(on_two_nodes("maintenance node7 0 1").err,
              HasSubstr("no vertex has the name 'node7'"));
}

TEST_F(Clock, PlansAReservationAnewIfItsNodeIsDownWhenItIsDue) {
  const std::string reserved =
      "m allocate nodes2.yaml\nm allocate_orelse_reserve nodes1.yaml\nset-status /cluster0/node0 "
      "down\n";
  const auto held_after = [&](const std::string& more) {
    const std::string script = reserved + more + "advance 100\n";
    return on_two_nodes(script + "find jobid-alloc=2").out.substr(on_two_nodes(script).out.size());
  };

  EXPECT_THAT(held_after(""), AllOf(HasSubstr("node1"), Not(HasSubstr("node0"))));
  EXPECT_THAT(held_after("set-status /cluster0/node0 up\n"), HasSubstr("node0"));
}

TEST_F(Clock, KeepsAReservationThatHasLostANodePendingAlsoThroughASave) {
  on_two_nodes(
      "m allocate nodes2.yaml\nm allocate_orelse_reserve nodes2.yaml\n"
      "remove /cluster0/node0 true\nsave lost");
  EXPECT_THAT(run({"--restore", "lost"}, "advance 100\ninfo 2").out, HasSubstr("2, PENDING"));

  on_two_nodes(
      "m allocate nodes2.yaml\nm allocate_orelse_reserve nodes2.yaml\n"
      "set-status /cluster0/node0 down\nadvance 150\nsave down");
  EXPECT_THAT(run({"--restore", "down"}, "info 2\nset-status /cluster0/node0 up\ninfo 2").out,
              MatchesRegex(".*2, PENDING.*2, ALLOCATED, 150.*"));
}

TEST_F(Clock, FindAndPartialCancelSeeABegunReservationAsAnAllocation) {
  write("rank0.json", samples::r_of("0"));
  const std::string begun = repeated("m allocate_orelse_reserve cores4.yaml\n", 2) +
                            "advance 100\npartial-cancel 2 rv1exec rank0.json\n";
  const auto found = [&](const std::string& expression) {
    const Transcript transcript = on_two_nodes(begun + "find " + expression);
    EXPECT_EQ(transcript.err, "");
    return transcript.out.substr(on_two_nodes(begun).out.size());
  };

  EXPECT_THAT(found("jobid-alloc=2"), AllOf(HasSubstr("node1"), Not(HasSubstr("node0"))));
  EXPECT_THAT(found("sched-now=allocated"), HasSubstr("node1"));
  EXPECT_THAT(found("sched-future=reserved"), Not(HasSubstr("node")));
  EXPECT_THAT(found("jobid-tag=1"), Not(HasSubstr("node")));
}

TEST_F(Clock, UpdateTakesAJobThatHasBegunButNotOneThatIsOver) {
  const Transcript transcript = on_two_nodes(
      "advance 100\nupdate allocate rv1exec two-nodes.json 1 50 50\n"
      "update allocate rv1exec two-nodes.json 2 50 60\nm allocate_orelse_reserve cores1.yaml");

  EXPECT_EQ(transcript.err,
            "ERROR: line 2: a job that ends at 100 is already over; the time is 100\n");
  EXPECT_THAT(transcript.out,
              AllOf(StartsWith(no_match(1)), EndsWith(reserved(3, 110)),
                    HasSubstr(block({"JOBID=2", "RESOURCES=ALLOCATED", "SCHEDULED AT=50"}))));
}

TEST_F(Clock, ABadStepLeavesItWhereItWas) {
  const Transcript transcript = on_two_nodes(
      "advance 0\nadvance 1.5m\nadvance -1\nadvance inf\nadvance 3153599910\n"
      "m allocate cores1.yaml\ninfo 1\ncancel 1\nadvance 3153599909\nm allocate cores1.yaml");

  EXPECT_THAT(transcript.err, MatchesRegex("ERROR: line 3: a duration must [^\n]*\n"
                                           "ERROR: line 4: the clock can advance by 0 to "
                                           "3153599909 seconds[^\n]*\nERROR: line 5: [^\n]*\n"));
  EXPECT_THAT(transcript.out, AllOf(HasSubstr("1, ALLOCATED, 90,"), EndsWith(allocated(2))));
}

TEST(JobRecords, KeepTheNamesOfMoreFilesThanTheyRemember) {
  JobRecords records;
  const auto name = [](int job) { return job % 7 == 0 ? "" : std::to_string(job % 3000); };
  for (int job = 0; job < 7000; ++job)
    records.add(JobId{job}, JobState::allocated, epoch, name(job), 0);

  for (const JobRecord& record : records.all())
    ASSERT_EQ(records.source_name(record), name(number_of(record.id)));
}

class Saving : public ShellFixture {
 protected:
  Saving() {
    std::filesystem::copy(CANOPY_SOURCE_DIR "/t/utils/state-v1", ".");
    on_racks("match allocate cores4.yaml\nsave s");
  }

  static Transcript restored(std::string_view script, Words options = {}) {
    options.insert(options.end(), {"--restore", "s"});
    return run(options, script);
  }

  static std::string refusal_of(std::string_view file) {
    write("s", file);
    const Transcript transcript = restored("");
    EXPECT_EQ(transcript.status, shell::failure);
    return transcript.err;
  }

  // For a child process: the system stops it when half of the file is written.
  static void save_within_half_the_room(void (*on_reaching_it)(int)) {
    const rlim_t half = read("s").size() / 2;
    const rlimit room{half, half}, no_core{};
    ::setrlimit(RLIMIT_FSIZE, &room);
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGXFSZ, on_reaching_it);
    std::_Exit(restored("", {"-c", "cancel 1", "-c", "save s"}).status);
  }

  static Words drafts() {
    Words found;
    for (const auto& entry : std::filesystem::directory_iterator("."))
      if (entry.path().filename().string().starts_with(".canopy-"))
        found.push_back(read(entry.path()));
    return found;
  }
};

TEST_F(Saving, PrintsNothingAndNeedsNoOtherFileLater) {
  const Transcript saving = on_racks("advance 1h\nsave s", {"-F", "rlite", "-T", "flexible"});
  const std::string answer = on_racks("advance 1h\nm allocate cores2.yaml", {"-F", "rlite"}).out;
  std::filesystem::remove("racks.yaml");

  EXPECT_EQ(saving.out + saving.err, "");
  EXPECT_EQ(restored("m allocate cores2.yaml").out, answer);
}

TEST_F(Saving, AVertexWithTwoParentsKeepsThePathThroughTheLaterOne) {
  write("shared-disk.json", R"({"graph": {"nodes": [
    {"id": "0", "metadata": {"type": "cluster", "id": 0, "paths": {"containment": "/cluster0"}}},
    {"id": "1", "metadata": {"type": "node", "id": 1, "paths": {"containment": "/cluster0/node1"}}},
    {"id": "2", "metadata": {"type": "node", "id": 2, "paths": {"containment": "/cluster0/node2"}}},
    {"id": "3", "metadata": {"type": "ssd", "id": 0,
                             "paths": {"containment": "/cluster0/node2/ssd0"}}}],
    "edges": [{"source": "0", "target": "1"}, {"source": "0", "target": "2"},
              {"source": "2", "target": "3"}, {"source": "1", "target": "3"}]}})");
  run({"-L", "shared-disk.json"}, "save s");

  EXPECT_EQ(restored("get-status /cluster0/node2/ssd0").out, "/cluster0/node2/ssd0 is up\n");
}

TEST_F(Saving, EveryFileOfVersion1StillGivesItsAnswers) {
  for (const std::string policy : {"first", "random", "dvfs", "scattered"}) {
    const Transcript later =
        run({"--restore", policy + ".state", "--verify"}, read("later.commands"));
    EXPECT_EQ(later.err, "") << policy;
    EXPECT_EQ(later.out, read(policy + ".answers")) << policy;
  }
}

TEST_F(Saving, AFileOfVersion2StillHasItsWaitingJobs) {
  const std::string folder = CANOPY_SOURCE_DIR "/t/utils/state-v2/";
  const Transcript later =
      run({"--restore", folder + "waiting.state", "--verify"}, read(folder + "later.commands"));

  EXPECT_EQ(later.err, "");
  EXPECT_EQ(later.out, read(folder + "waiting.answers"));
}

TEST_F(Saving, AFileOfVersion3StillHasItsMaintenance) {
  const std::string folder = CANOPY_SOURCE_DIR "/t/utils/state-v3/";
  const Transcript later =
      run({"--restore", folder + "windows.state", "--verify"}, read(folder + "later.commands"));

  EXPECT_EQ(later.err, "");
  EXPECT_EQ(later.out, read(folder + "windows.answers"));
}

TEST_F(Saving, RngStartsTheRandomPolicy) {
  const auto answers = [](const std::string& rng) {
    return on_racks(repeated("m allocate cores1.yaml\n", 8), {"-P", "random", "--rng", rng}).out;
  };

  EXPECT_EQ(answers("5"), answers("5"));
  EXPECT_NE(answers("5"), answers("6"));
  EXPECT_THAT(on_racks("", {"--rng", "x"}).err, StartsWith("ERROR: --rng must be an integer"));
}

TEST_F(Saving, AnOptionMayBeRepeatedButNotChanged) {
  EXPECT_EQ(restored("", {"-P", "low", "-S", "ca", "--rng", "0", "-d", "-o", "dump"}).err, "");
  EXPECT_EQ(restored("", {"-P", "first"}).err,
            "ERROR: s: it was saved with -P 'low', which cannot change to 'first'; leave out -P\n");
  for (const Words& option :
       std::vector<Words>{{"-T", "flexible"}, {"-S", "PA"}, {"-p", "ALL:gpu"}, {"--rng", "1"}})
    EXPECT_THAT(restored("", option).err, EndsWith("; leave out " + option[0] + "\n"));
  for (const std::string flag : {"-L", "-f", "-W"})
    EXPECT_EQ(restored("", {flag, "yaml"}).err,
              "ERROR: " + flag + " cannot go with --restore, whose file holds the machine\n");
}

TEST_F(Saving, TheMatchFormatMayChange) {
  on_racks("save idle");

  for (const std::string format : {"rlite", "ranks"})
    EXPECT_EQ(run({"--restore", "idle", "-F", format}, "m allocate cores2.yaml").out,
              on_racks("m allocate cores2.yaml", {"-F", format}).out);
  EXPECT_THAT(restored("", {"-F", "rlit"}).err, StartsWith("ERROR: unknown match format 'rlit'"));
}

TEST_F(Saving, NoOutputReplacesTheFileThatTheSessionCameFrom) {
  const std::string saved = read("s");

  EXPECT_THAT(restored("", {"-t", "./s"}).err, HasSubstr("would overwrite the input file"));
  EXPECT_THAT(on_racks("save ./racks.yaml").err, HasSubstr("would overwrite the input file"));
  EXPECT_EQ(read("s"), saved);
  EXPECT_EQ(read("racks.yaml"), samples::racks);
}

TEST_F(Saving, AKillMidwayLeavesTheOldFile) {
  const std::string saved = read("s");

  EXPECT_EXIT(save_within_half_the_room([](int) { std::raise(SIGKILL); }),
              testing::KilledBySignal(SIGKILL), "");

  EXPECT_THAT(drafts(), testing::ElementsAre(testing::SizeIs(saved.size() / 2)));
  EXPECT_EQ(read("s"), saved);
  EXPECT_EQ(restored("cancel 1\nsave s").err, "");
  EXPECT_THAT(restored("info 1").out, HasSubstr("CANCELED"));
}

TEST_F(Saving, AFailedWriteLeavesTheOldFileAndNoOther) {
  const std::string saved = read("s");

  EXPECT_EXIT(save_within_half_the_room(SIG_IGN), testing::ExitedWithCode(shell::failure), "");

  EXPECT_EQ(read("err"), "ERROR: command 2: s: cannot be written: File too large\n");
  EXPECT_EQ(read("s"), saved);
  EXPECT_THAT(drafts(), IsEmpty());
}

TEST_F(Saving, AFileThatCannotBeUsedIsRefusedWithTheCause) {
  const std::string saved = read("s"), body(state::unsealed(saved));
  const std::pair<std::string, std::string> cases[] = {
      {"", "is empty"},
      {samples::racks, "this is not a state file"},
      {saved.substr(0, 9), "is cut short after 9 bytes"},
      {saved.substr(0, saved.size() - 20), "is cut short: 20 bytes are missing"},
      {saved + "\r\n", "2 bytes follow its end"},
      {std::string(saved).erase(saved.find('\r'), 1), "copied or edited as text"},
      {std::string(saved).replace(saved.find("low"), 3, "law"), "its checksum is wrong"},
      {state::sealed(body, 4), "has format version 4, and this release reads up to version 3"},
      {state::sealed(body + "xy"), "2 bytes are left over"},
      {state::sealed(std::string(body).replace(body.find("low"), 3, "law")), "policy 'law'"},
  };

  for (const auto& [file, cause] : cases)
    EXPECT_THAT(refusal_of(file), AllOf(StartsWith("ERROR: s: "), HasSubstr(cause)));
}

std::string complaint_about(const std::string& file) {
  return complaint_of([&] { Engine::from_saved_state({"s", file}); });
}

TEST_F(Saving, EveryCutAndEveryChangedByteIsRefused) {
  const std::string saved = read("first.state");
  for (std::size_t at = 0; at < saved.size(); ++at) {
    std::string changed = saved;
    changed[at] = char(changed[at] ^ 1 << at % 8);
    ASSERT_THAT(complaint_about(changed), StartsWith("s: ")) << at;
    ASSERT_THAT(complaint_about(saved.substr(0, at)), StartsWith("s: ")) << at;
    ASSERT_THAT(complaint_about(changed), Not(HasSubstr("version"))) << at;
  }
}

// Many changes give another sound state, such as one with another name in it.
TEST_F(Saving, DamageUnderARightChecksumIsRefusedOrLeavesASoundSession) {
  std::set<std::string> complaints;
  const auto try_body = [&](const std::string& body) {
    std::optional<Engine> engine;
    const std::string file = state::sealed(body);
    const std::string complaint = complaint_of([&] {
      engine.emplace(Engine::from_saved_state({"s", file}, true));
    });
    complaints.insert(complaint);
    if (!engine) {
      EXPECT_TRUE(complaint.starts_with("s: ") && complaint.find('\n') == complaint.npos);
      return;
    }
    EXPECT_EQ(engine->ledger().audit(), std::nullopt);
    complaint_of([&] {
      engine->match(Operation::allocate_orelse_reserve, {"", read("task.yaml")});
    });
    engine->advance(horizon - engine->ledger().now() - Duration{1});
    EXPECT_EQ(engine->ledger().audit(), std::nullopt);
  };
  for (const char* name : {"first.state", "dvfs.state"}) {
    const std::string body(state::unsealed(read(name)));
    for (std::size_t at = 0; at < body.size(); ++at) {
      SCOPED_TRACE(fmt::format("{} at {}", name, at));
      try_body(body.substr(0, at));
      for (const int step : {-2, -1, 1, 2, 128})
        try_body(std::string(body).replace(at, 1, 1, char(body[at] + step)));
    }
  }

  for (const char* cause :
       {"ends too soon", "a kind number", "a vertex number", "closes a cycle", "no root reaches",
        "ids do not rise", "do not agree with its state", "does not suit its vertex",
        "do not form a tree", "by another job", "does not fit this policy"})
    EXPECT_THAT(complaints, testing::Contains(HasSubstr(cause)));
}

TEST(StateEncoding, ExtremeValuesComeBackAsTheyWere) {
  constexpr auto most = std::numeric_limits<std::int64_t>::max(), least = -most - 1;
  const std::vector<std::int64_t> values{most, least, most, -1, 0, 0, 1, 2, 3, least, 0};
  state::Encoder out;
  state::Series series;
  for (const std::int64_t value : values) {
    out.integer(value);
    series.push(value);
  }
  out.series(series);

  state::Decoder in(out.bytes());
  for (const std::int64_t value : values) EXPECT_EQ(in.integer(), value);
  series = in.series(values.size());
  for (const std::int64_t value : values) EXPECT_EQ(series.next(), value);
  EXPECT_EQ(complaint_of([] { state::Decoder(repeated("\xff", 9) + '\2').number(); }),
            "a number passes 64 bits");
}

}  // namespace
}  // namespace canopy
