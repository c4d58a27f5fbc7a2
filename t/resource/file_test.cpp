#include "resource/text/file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <future>

#include "t/complaint.hpp"

namespace canopy {
namespace {

namespace fs = std::filesystem;
using testing::EndsWith;

class Files : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder); }

  std::string path(const std::string& name = "file") const { return folder + "/" + name; }
  std::string through_a_pipe(const std::string& text, std::size_t limit) const {
    mkfifo(path().c_str(), 0600);
    const auto writer = std::async(std::launch::async, [&] { write_file(path(), text); });
    return read_file(path(), limit);
  }

  std::string folder = testing::TempDir() + "canopy-XXXXXX";
};

TEST_F(Files, ComeBackByteForByte) {
  for (const std::string& text : {std::string(), std::string("a\0\r\n\xFF", 5)}) {
    write_file(path(), text);
    EXPECT_EQ(read_file(path(), 100), text);
  }
}

TEST_F(Files, AreReadUpToTheLimitAndRefusedPastIt) {
  write_file(path(), "12345");

  EXPECT_EQ(read_file(path(), 5), "12345");
  EXPECT_EQ(complaint_of([&] { read_file(path(), 4); }),
            path() + ": is larger than the limit of 4 bytes");
}

TEST_F(Files, MayBePipesOfAnyLength) {
  const std::string text = repeated("0123456789", 20'000);

  EXPECT_EQ(through_a_pipe(text, text.size()), text);
  EXPECT_TRUE(fs::is_fifo(path()));
}

TEST_F(Files, ThatArePipesAreHeldToTheLimitToo) {
  EXPECT_THAT(complaint_of([&] { through_a_pipe("12345", 4); }), EndsWith("limit of 4 bytes"));
}

TEST_F(Files, ThatCannotBeUsedAreNamedWithTheCause) {
  EXPECT_EQ(complaint_of([&] { read_file(path(), 9); }),
            path() + ": cannot be read: No such file or directory");
  EXPECT_EQ(complaint_of([&] { read_file(folder, 9); }),
            folder + ": cannot be read: Is a directory");
  EXPECT_EQ(complaint_of([&] { write_file(path("no/file"), ""); }),
            path("no/file") + ": cannot be written: No such file or directory");
}

TEST_F(Files, AreNotFoundByTheFrontOfANameWithANul) {
  write_file(path(), "text");

  EXPECT_THAT(complaint_of([&] { read_file(path() + '\0' + "more", 9); }), EndsWith("a NUL"));
}

TEST_F(Files, KeepTheirLinksAndPermissionsWhenReplaced) {
  const auto private_mode = fs::perms::owner_read | fs::perms::owner_write;
  write_file(path(), "old");
  fs::permissions(path(), private_mode);
  fs::create_symlink(path(), path("link"));

  write_file(path("link"), "new");

  EXPECT_EQ(read_file(path(), 9), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(fs::status(path()).permissions(), private_mode);
}

TEST_F(Files, KeepTheirOldTextWhenAWriteFailsHalfWay) {
  write_file(path(), "old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{4, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);

  setrlimit(RLIMIT_FSIZE, &tiny);
  const std::string complaint = complaint_of([&] { write_file(path(), "too long"); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(complaint, EndsWith("cannot be written: File too large"));
  EXPECT_EQ(read_file(path(), 9), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace canopy
