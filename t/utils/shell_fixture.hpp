// Runs resource-query, within the test's process, in a scratch folder that holds the samples.
#pragma once

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "resource/text/file.hpp"
#include "t/scratch_folder.hpp"
#include "t/utils/samples.hpp"
#include "utils/shell/program.hpp"

namespace canopy {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using testing::StartsWith;

using Words = std::vector<std::string>;

struct Transcript {
  int status;
  std::string out, err;
};

inline std::string block(const Words& lines) {
  const std::string rule = "INFO: " + std::string(29, '=') + "\n";
  std::string text = rule;
  for (const std::string& line : lines) text += "INFO: " + line + "\n";
  return text + rule;
}

inline std::string allocated(int job) {
  return block({fmt::format("JOBID={}", job), "RESOURCES=ALLOCATED", "SCHEDULED AT=Now"});
}

inline std::string reserved(int job, int start) {
  return block(
      {fmt::format("JOBID={}", job), "RESOURCES=RESERVED", fmt::format("SCHEDULED AT={}", start)});
}

inline std::string no_match(int job) {
  return block({"No matching resources found", fmt::format("JOBID={}", job)});
}

inline std::string unsatisfiable(int job) {
  return block(
      {"No matching resources found", "Unsatisfiable request", fmt::format("JOBID={}", job)});
}

class ShellFixture : public testing::Test {
 protected:
  ShellFixture() {
    write("racks.yaml", samples::racks);
    write("two-nodes.json", samples::two_nodes);
    for (const int count : {1, 2, 4, 5}) {
      write(fmt::format("cores{}.yaml", count), samples::cores(count));
      write(fmt::format("nodes{}.yaml", count), samples::nodes(count));
    }
  }

  static void write(const std::string& file, std::string_view text) { std::ofstream(file) << text; }
  static std::string read(const std::string& file) { return read_file(file, 1 << 24); }

  static Transcript run(const Words& arguments, std::string_view script = "") {
    write("in", script);
    const shell::Descriptors streams{::open("in", O_RDONLY), ::creat("out", 0600),
                                     ::creat("err", 0600)};
    const int status = shell::run_program(arguments, streams);
    for (const int stream : {streams.in, streams.out, streams.err}) ::close(stream);
    return {status, read("out"), read("err")};
  }

  static Transcript on_racks(std::string_view script, const Words& options = {}) {
    return run_verified({"-L", "racks.yaml"}, options, script);
  }

  static Transcript on_two_nodes(std::string_view script, const Words& options = {}) {
    return run_verified({"-L", "two-nodes.json", "-f", "rv1exec"}, options, script);
  }

 private:
  static Transcript run_verified(Words arguments, const Words& options, std::string_view script) {
    arguments.insert(arguments.end(), {"-P", "low", "--verify"});
    arguments.insert(arguments.end(), options.begin(), options.end());
    Transcript transcript = run(arguments, script);
    EXPECT_NE(transcript.status, shell::verification_failure) << transcript.err;
    return transcript;
  }

  ScratchFolder folder_;
};

}  // namespace canopy
