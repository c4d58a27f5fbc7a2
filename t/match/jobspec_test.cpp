#include "match/jobspec.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "t/complaint.hpp"

namespace canopy {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// Each part of a jobspec, on a line of its own.
struct Parts {
  std::string version = "1";
  std::string resources = "{type: core, count: 1}";
  std::string tasks{};
  std::string attributes{};
};

Jobspec jobspec(const Parts& parts) {
  const std::string text = "version: " + parts.version + "\nresources: [" + parts.resources +
                           "]\ntasks: [" + parts.tasks + "]\nattributes: " + parts.attributes;
  return read_jobspec({"job", text});
}
std::string complaint(const Parts& parts) {
  return complaint_of([&] { jobspec(parts); });
}
JobspecEntry with_count(const std::string& count) {
  return jobspec({.resources = "{type: gpu, count: " + count + "}"}).resources[0];
}
Duration with_duration(const std::string& duration) {
  return jobspec({.attributes = "{system: {duration: " + duration + "}}"}).duration;
}

TEST(Jobspec, KeepsItsEntriesAsWritten) {
  const Jobspec job = jobspec({.resources = "{type: slot, label: work, count: 2, with: [\n"
                                            "{type: memory, count: 8, unit: GB, exclusive: True}]}",
                               .attributes = "{user: [any], system: {queue: batch, other: {}}}"});
  const JobspecEntry &slot = job.resources.at(0), &memory = slot.with.at(0);

  EXPECT_EQ(slot.label, "work");
  EXPECT_EQ(slot.count.least(), 2);
  EXPECT_FALSE(slot.exclusive);
  EXPECT_EQ(memory.type, "memory");
  EXPECT_EQ(memory.unit, "GB");
  EXPECT_TRUE(memory.exclusive);
  EXPECT_EQ(memory.line, 3);
  EXPECT_EQ(job.queue, "batch");
}

TEST(Jobspec, TakesARangeAsAMapOrAsText) {
  EXPECT_EQ(with_count("{min: 2}").count.target(), unlimited);
  EXPECT_EQ(with_count("{min: 2, max: 5}").count.target(), 5);
  EXPECT_EQ(with_count("{min: 3, max: 20, operator: '*', operand: 2}").count.target(), 12);
  EXPECT_EQ(with_count("'3-20:2:*'").count.target(), 12);
}

TEST(Jobspec, KeepsADecimalCountInExactThousandths) {
  EXPECT_EQ(with_count("1.001").count.least(), 1001);
  EXPECT_EQ(with_count("0.25").count.least(), 250);
  EXPECT_TRUE(with_count("0.25").in_thousandths);
  EXPECT_EQ(with_count("2.0").count.least(), 2);
  EXPECT_FALSE(with_count("2.0").in_thousandths);
  for (const char* count : {"0.0", "0.0001", "-0.5", "1.2.3", "9223372036854775807.5"})
    EXPECT_THAT(complaint_of([&] { with_count(count); }), HasSubstr("three decimal places"))
        << count;
}

TEST(Jobspec, RoundsItsDurationUpAndRunsToTheHorizonWithoutOne) {
  EXPECT_EQ(with_duration("0.2"), 1s);
  EXPECT_EQ(with_duration("3.6e3"), 1h);
  EXPECT_EQ(with_duration("0"), horizon - epoch);
  EXPECT_EQ(jobspec({}).duration, horizon - epoch);
  for (const char* duration : {"-1", "1h", "nan", "inf", "3153600001", "''"})
    EXPECT_THAT(complaint_of([&] { with_duration(duration); }), HasSubstr("number of seconds"))
        << duration;
}

TEST(Jobspec, RefusesAMalformedEntry) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "resources must be a list of at least one entry, got an empty list"},
      {"{type: core}", "an item of resources lacks the key 'count'"},
      {"{type: core, count: 0}", "count must be at least 1, got 0"},
      {"{type: core, count: {min: 1, operand: 2}}", "count lacks the key 'operator'"},
      {"{type: core, count: 1, exclusiv: true}",
       "unknown key 'exclusiv'; did you mean 'exclusive'?"},
      {"{type: slot, count: 1, with: [{type: core, count: 1}]}", "a slot needs a label"},
      {"{type: slot, count: 1, label: a}", "a slot needs at least one entry"},
      {"{type: slot, count: 1, label: a, with: [{type: slot, count: 1}]}",
       "a slot cannot lie directly in a slot"},
      {"{type: node, count: 1, exclusive: true, with: [{type: socket, count: 1, with: ["
       "{type: core, count: 1, exclusive: false}]}]}",
       "exclusive cannot be false"},
  };
  for (const auto& [entry, cause] : cases)
    EXPECT_THAT(complaint({.resources = entry}),
                testing::StartsWith(std::string("job:2: ") + cause));
}

TEST(Jobspec, ChecksTheFormOfWhatItDoesNotUse) {
  EXPECT_EQ(complaint({.version = "0"}),
            "job:1: version must be an integer from 1 to 9999, got '0'");
  EXPECT_EQ(complaint({.tasks = "{command: [a], slot: any, count: {total: 1}}"}), "accepted");
  EXPECT_EQ(complaint({.tasks = "{command: [a], slot: s, attributes: {environment: {A: b}}}"}),
            "accepted");
  EXPECT_EQ(complaint({.tasks = "{command: a, slot: s}"}),
            "job:3: command must be a list, got 'a'");
  EXPECT_THAT(complaint({.tasks = "{command: [a], slot: s}"}), HasSubstr("lacks the key 'count'"));
  EXPECT_THAT(complaint({.tasks = "{command: [a], slot: s, count: {}}"}),
              HasSubstr("exactly one key"));
  EXPECT_THAT(complaint({.attributes = "{duration: 1}"}),
              HasSubstr("job:4: unknown key 'duration'"));
}

TEST(Jobspec, DoesNotIgnoreAnAttributeThatLacksItsBlank) {
  EXPECT_EQ(complaint({.attributes = "{system: {duration:60}}"}),
            "job:4: a blank must follow the colon in 'duration:60'");
}

TEST(Jobspec, RefusesEntriesPastTheLimits) {
  const auto side_by_side = [](std::size_t n) { return repeated("{type: core, count: 1},", n); };
  const auto nested = [&](std::size_t n) {
    return repeated("{type: a, count: 1, with: [", n - 1) + side_by_side(1) + repeated("]}", n - 1);
  };

  EXPECT_EQ(complaint({.resources = side_by_side(limits::jobspec_entries)}), "accepted");
  EXPECT_THAT(complaint({.resources = side_by_side(limits::jobspec_entries + 1)}),
              HasSubstr("limit of 1000 entries"));
  EXPECT_EQ(complaint({.resources = nested(limits::jobspec_depth)}), "accepted");
  EXPECT_THAT(complaint({.resources = nested(limits::jobspec_depth + 1)}),
              HasSubstr("limit of 64 levels"));
}

TEST(Jobspec, EverySampleIsValid) {
  int samples = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(CANOPY_SOURCE_DIR "/graphs/jobspecs")) {
    const std::string name = file.path(), text = read_file(name, limits::yaml_bytes);
    EXPECT_EQ(complaint_of([&] { read_jobspec({name, text}); }), "accepted");
    ++samples;
  }
  EXPECT_GE(samples, 3);
}

}  // namespace
}  // namespace canopy
