// The resource-query program itself, driven through pipes and through a terminal.
#include <poll.h>
#include <pty.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

enum class Link { pipes, terminal };

// resource-query on the two nodes. Its standard error goes to the file "err".
class Process {
 public:
  explicit Process(Link link) {
    int input[2], output[2];
    if (link == Link::pipes) {
      EXPECT_EQ(::pipe(input) + ::pipe(output), 0);
    } else {
      EXPECT_EQ(::openpty(&input[1], &input[0], nullptr, nullptr, nullptr), 0);
      output[0] = ::dup(input[1]);
      output[1] = ::dup(input[0]);
    }
    for (const int end : {input[0], input[1], output[0], output[1]})
      ::fcntl(end, F_SETFD, FD_CLOEXEC);
    spawn(input[0], output[1]);
    ::close(input[0]);
    ::close(output[1]);
    to_ = input[1];
    from_ = output[0];
  }

  ~Process() {
    if (id_ != 0 && ::kill(id_, SIGKILL) == 0) exit_status();
    ::close(to_);
    stop_listening();
  }

  void send(std::string_view text) const {
    EXPECT_EQ(::write(to_, text.data(), text.size()), std::ssize(text));
  }

  // Whether the text arrives. It uses up the output as far as that text.
  testing::AssertionResult says(std::string_view text) {
    constexpr int patience_ms = 30'000;  // only a failing test waits this long
    for (pollfd ready{from_, POLLIN, 0}; heard_.find(text) == std::string::npos;) {
      char chunk[4096];
      const ssize_t count =
          ::poll(&ready, 1, patience_ms) == 1 ? ::read(from_, chunk, sizeof chunk) : 0;
      if (count <= 0) return testing::AssertionFailure() << "it said only: " << heard_;
      heard_.append(chunk, count);
    }
    heard_.erase(0, heard_.find(text) + text.size());
    return testing::AssertionSuccess();
  }

  void stop_listening() { ::close(std::exchange(from_, -1)); }

  // -1 if a signal ended it.
  int exit_status() {
    int status = 0;
    ::waitpid(std::exchange(id_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  void spawn(int in, int out) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "err", O_WRONLY | O_CREAT, 0600);
    const char* arguments[] = {RESOURCE_QUERY, "-Ltwo-nodes.json", "-frv1exec", nullptr};
    const std::string home = "HOME=" + std::filesystem::current_path().string();
    const char* environment[] = {"TERM=dumb", "EDITRC=/dev/null", home.c_str(), nullptr};
    EXPECT_EQ(::posix_spawn(&id_, RESOURCE_QUERY, &actions, nullptr, const_cast<char**>(arguments),
                            const_cast<char**>(environment)),
              0);
    ::posix_spawn_file_actions_destroy(&actions);
  }

  pid_t id_ = 0;
  int to_, from_;
  std::string heard_;
};

using OverAPipe = ShellFixture;
using AtATerminal = ShellFixture;

TEST_F(OverAPipe, EachAnswerComesBeforeTheNextCommandIsComplete) {
  Process shell(Link::pipes);

  shell.send("match allocate cores4.yaml\nmatch allo");
  ASSERT_TRUE(shell.says(allocated(1)));
  shell.send("cate cores1.yaml\n");
  ASSERT_TRUE(shell.says(no_match(2)));
  shell.send("quit\n");
  EXPECT_EQ(shell.exit_status(), 0);
}

TEST_F(OverAPipe, ARewrittenJobspecIsReadAgain) {
  Process shell(Link::pipes);
  write("job.yaml", samples::cores(5));
  const auto written = std::filesystem::last_write_time("job.yaml");
  shell.send("match allocate job.yaml\n");
  ASSERT_TRUE(shell.says(no_match(1)));

  write("job.yaml", samples::cores(4));
  std::filesystem::last_write_time("job.yaml", written);
  shell.send("match allocate job.yaml\n");

  EXPECT_TRUE(shell.says(allocated(2)));
}

TEST_F(OverAPipe, AReaderThatHasGoneIsAnError) {
  Process shell(Link::pipes);

  shell.stop_listening();
  shell.send("stat\n");

  EXPECT_EQ(shell.exit_status(), 1);
  EXPECT_EQ(read("err"), "ERROR: cannot write to standard output: Broken pipe\n");
}

TEST_F(AtATerminal, AFailedMatchSaysWhyOnStandardError) {
  Process shell(Link::terminal);

  ASSERT_TRUE(shell.says("resource-query> "));
  shell.send("match allocate nodes4.yaml\n");
  ASSERT_TRUE(shell.says("No matching resources found"));
  ASSERT_TRUE(shell.says("resource-query> "));
  EXPECT_EQ(read("err"), "Never fits. Needs 4 nodes, and 2 of 2 fit.\n");
}

TEST_F(AtATerminal, TabCompletesAndControlPRecalls) {
  Process shell(Link::terminal);

  ASSERT_TRUE(shell.says("resource-query> "));
  shell.send("mat\tallocate_o\tcores4\t\n");
  ASSERT_TRUE(shell.says("RESOURCES=ALLOCATED"));
  ASSERT_TRUE(shell.says("resource-query> "));
  shell.send("\x10\n");
  ASSERT_TRUE(shell.says("RESOURCES=RESERVED"));
  ASSERT_TRUE(shell.says("resource-query> "));
  shell.send("quit\n");
  EXPECT_EQ(shell.exit_status(), 0);
}

TEST_F(AtATerminal, TheHistoryOutlastsAKillAndKeepsTheLinesOfEveryShell) {
  {
    Process one(Link::terminal), other(Link::terminal);
    ASSERT_TRUE(one.says("resource-query> ") && other.says("resource-query> "));
    one.send("get-status node0\n");
    ASSERT_TRUE(one.says("node0 is up"));
    other.send("get-status node1\n");
    ASSERT_TRUE(other.says("node1 is up"));
  }
  Process later(Link::terminal);

  ASSERT_TRUE(later.says("resource-query> "));
  later.send("\x10\x10\n");
  EXPECT_TRUE(later.says("node0 is up"));
  EXPECT_EQ(std::filesystem::status(".local/state/canopy/history").permissions(),
            std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

}  // namespace
}  // namespace canopy
