#include "utils/shell/jobspec_files.hpp"

#include <sys/stat.h>

#include <thread>

#include "t/utils/shell_fixture.hpp"

namespace canopy {
namespace {

using KeptJobspecs = ShellFixture;

TEST_F(KeptJobspecs, AreReadOnceUntilTheyAreForgotten) {
  shell::JobspecFiles files;
  write("job.yaml", "old");
  const auto first = files.text_of("job.yaml");
  write("job.yaml", "new");

  EXPECT_EQ(files.text_of("job.yaml"), first);
  files.forget();
  EXPECT_EQ(*files.text_of("job.yaml"), "new");
  EXPECT_EQ(*first, "old");
}

TEST_F(KeptJobspecs, DoNotOutlastAWaitForAPipe) {
  write("job.yaml", samples::cores(1));
  ASSERT_EQ(mkfifo("pipe", 0600), 0);
  std::jthread writer([] {
    std::ofstream pipe("pipe");
    write("job.yaml", samples::cores(4));
    pipe << samples::cores(2);
  });

  const Transcript transcript = on_racks("cat job.yaml\ncat pipe\ncat job.yaml\n");

  EXPECT_THAT(transcript.out, AllOf(StartsWith(samples::cores(1)), HasSubstr(samples::cores(2)),
                                    HasSubstr(samples::cores(4))));
}

}  // namespace
}  // namespace canopy
