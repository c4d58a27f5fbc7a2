// Requests on one line: shapes, durations and options.
#include "match/shape.hpp"

#include <gmock/gmock.h>

#include "match/jobspec/shape_options.hpp"
#include "resource/limits.hpp"
#include "resource/text/duration.hpp"
#include "t/complaint.hpp"

namespace canopy {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;

std::string rewritten(std::string_view shape) { return shape_text(read_shape(shape).resources); }

ShapeFault fault_of(std::string_view shape) try {
  return {"accepted as " + rewritten(shape)};
} catch (const InputError& error) {
  return fault_in(shape, error).value();
}

Jobspec one_core_with(const std::vector<GivenOption>& options) {
  return with_options(read_shape("slot/core"), options);
}

TEST(Shape, StandsForTheEntriesOfAJobspec) {
  const Jobspec file = read_jobspec({"job.yaml", R"(version: 1
resources:
  - type: node
    count: {min: 2, max: 8, operator: "*", operand: 2}
    label: a b
    with:
      - type: slot
        count: 4
        label: task
        with:
          - {type: gpu, count: 0.25}
          - {type: memory, count: 8, unit: GiB, exclusive: true}
tasks: []
attributes:
)"});

  EXPECT_EQ(jobspec_text(read_shape(
                R"(node=2-8:2:*{label:"a b"}/slot=4{task}/[gpu=0.25;memory=8{unit:GiB,x}])")),
            jobspec_text(file));
}

TEST(Shape, IsWrittenAsItIsRead) {
  for (const char* shape :
       {"slot=4/node", "slot=3-30/node{x}", "slot=1,4,9/node/socket=2+/core=2-8:3",
        "node/[slot=3{io}/[core;memory=1.5{unit:GB}];slot{default}/core=6]",
        "[rack/slot{a,x}/node;ssd=2+:2:^{x,label:scratch}]", R"(slot{"a/b \"c\""}/"odd;type"=2)",
        "[xor_slot/core;xor_slot/gpu]"})
    EXPECT_EQ(rewritten(shape), shape);
}

TEST(Shape, HasSeveralSpellings) {
  for (const char* shape : {"node=1{exclusive}", "[node{+x}]", "node{exclusive:true}",
                            " node = 1 { x }\t", "node=[1]{x,id:n}", "\"node\"=1.0{\"x\"}"})
    EXPECT_EQ(rewritten(shape), "node{x}") << shape;
  EXPECT_EQ(rewritten("node{-x}/slot{}/[core=[2,4]; memory=8GB]"),
            "node/slot/[core=2,4;memory=8{unit:GB}]");
}

TEST(Shape, ABadOneGetsAMarkUnderTheFault) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"", "^", "expected a resource type, got the end"},
      {"node=/core", "     ^", "expected a count"},
      {"node=0", "     ^", "count must be at least 1"},
      {"node=two", "     ^", "got 'two'"},
      {"gpu=0.1234", "    ^", "three decimal places"},
      {"memory=4Q", "        ^", "unknown unit 'Q'"},
      {"core=4,gpu=1", "      ^", "[core=4;gpu]"},
      {"core=4;gpu=1", "      ^", "need brackets"},
      {"[core;gpu", "         ^", "expected ';' or ']'"},
      {"core]", "    ^", "expected the end"},
      {"slot=2", "      ^", "what the slot holds"},
      {"slot/slot/core", "     ^", "directly in a slot"},
      {"slot/node{-x}", "          ^", "cannot be false"},
      {"slot{unit:GB}/core", "         ^", "label alone"},
      {"node{exclusve}", "     ^", "did you mean 'exclusive'"},
      {"node{x,exclusive}", "       ^", "given twice"},
      {"node{x:yes}", "       ^", "true or false"},
      {"node{unit}", "     ^", "needs a value"},
      {"slot{\"a}/core", "     ^", "not closed"},
      {"slot{\"\\q\"}/core", "     ^", "JSON string"},
      {"nœud=0", "     ^", "at least 1"},
  };
  for (const auto& [shape, mark, cause] : cases) {
    EXPECT_THAT(fault_of(shape).cause, HasSubstr(cause));
    EXPECT_EQ(fault_of(shape).picture, "    " + shape + "\n    " + mark + "\n");
  }
}

TEST(Shape, IsRefusedPastTheLimits) {
  const ShapeFault too_deep = fault_of(repeated("a/", limits::jobspec_depth) + "a");

  EXPECT_THAT(too_deep.cause, HasSubstr("limit of 64 levels"));
  EXPECT_EQ(too_deep.picture,
            "    ..." + repeated("a/", 30) + "a\n    " + repeated(" ", 63) + "^\n");
  EXPECT_THAT(fault_of("[" + repeated("a;", limits::jobspec_entries) + "a]").cause,
              HasSubstr("limit of 1000 entries"));
  EXPECT_THAT(complaint_of([] { read_shape(repeated("a", limits::shape_bytes + 1)); }),
              HasSubstr("limit"));
}

TEST(Shape, ThatHoldsNothingIsMendedAtItsInnermostEntries) {
  const auto mended = [](std::string_view shape) {
    const auto holding = made_to_hold(read_shape(shape).resources);
    return holding ? shape_text(*holding) : "holds already";
  };

  EXPECT_EQ(mended("node=2"), "node=2{x}");
  EXPECT_EQ(mended("rack/node=2/[core=4;gpu]"), "rack/node=2/slot/[core=4;gpu]");
  EXPECT_EQ(mended("node/[core{x};memory]"), "holds already");
}

TEST(Durations, HaveUnitsAndRoundUpToSeconds) {
  EXPECT_EQ(parse_duration("90"), 90s);
  EXPECT_EQ(parse_duration("30m"), 30min);
  EXPECT_EQ(parse_duration("1.1h"), 66min);
  EXPECT_EQ(parse_duration("2d"), 48h);
  EXPECT_EQ(parse_duration("01:00:00"), 1h);
  EXPECT_EQ(parse_duration("1:30"), 90s);
  EXPECT_EQ(parse_duration("2-12"), 60h);
  EXPECT_EQ(parse_duration("1-00:30"), 24h + 30min);
  EXPECT_EQ(parse_duration("1e-3"), 1s);
  EXPECT_EQ(parse_duration("1e3s"), 1000s);
  EXPECT_EQ(parse_duration("1001ms"), 2s);
  EXPECT_EQ(parse_duration("0"), 0s);
  EXPECT_EQ(parse_duration("3153600000"), horizon - epoch);
  EXPECT_EQ(parse_duration("infinity"), horizon - epoch);
  EXPECT_EQ(parse_duration("INF"), horizon - epoch);
}

TEST(Durations, AreRefusedIfTheyAreNoneOrTooLong) {
  for (const char* text :
       {"", "h", "-1", "nan", "2H", "1h30m", "1:", "1:2:3:4", "1-", "1:30m", "5 m"})
    EXPECT_THAT(complaint_of([&] { parse_duration(text); }), HasSubstr("30m or 1.5h")) << text;
  EXPECT_THAT(complaint_of([] { parse_duration("3153600001"); }), EndsWith("100 years"));
}

TEST(RequestOptions, StandForTheSystemAttributes) {
  const Jobspec file = read_jobspec({"job.yaml", R"(version: 1
resources: [{type: slot, count: 1, label: default, with: [{type: core, count: 1}]}]
tasks: []
attributes:
  system:
    duration: 7200
    begin_time: 90
    topology: {level: rack, prefer: pack, max: 2}
    constraints: {and: [{hostlist: ["n[01-16]"]}, {properties: [a100, ^old]}]}
)"});

  EXPECT_EQ(jobspec_text(one_core_with({{"--max-span", "2"},
                                        {"--pack", "rack"},
                                        {"--hosts", "n[01-16]"},
                                        {"--require", "a100,^old"},
                                        {"--at", "1.5m"},
                                        {"--duration", "2h"}})),
            jobspec_text(file));
  EXPECT_EQ(file.begin, time_at(90));
  EXPECT_EQ(one_core_with({}).duration, horizon - epoch);
  EXPECT_EQ(one_core_with({{"--duration", "0"}}).duration, horizon - epoch);
  EXPECT_EQ(one_core_with({{"--max-span", "rack=2"}}).topology->level, "rack");
}

TEST(RequestOptions, ABadOneIsNamed) {
  const std::string too_many = repeated("a,", limits::constraint_terms) + "a";
  const std::pair<std::vector<GivenOption>, std::string> cases[] = {
      {{{"--require", too_many}}, "limit of 1000"},
      {{{"--at", "inf"}}, "--at: a job must begin within 100 years"},
      {{{"--hosts", "n[1-"}}, "--hosts: "},
      {{{"--hosts", ""}}, "--hosts needs a value"},
      {{{"--require", "a,,b"}}, "--require: a property is missing"},
      {{{"--at", "1"}, {"--at", "2"}}, "--at is given twice"},
      {{{"--pack", "rack"}, {"--spread", "rack"}}, "cannot be given together"},
      {{{"--max-span", "2"}}, "needs a level"},
      {{{"--max-span", "rack=0"}}, "positive integer"},
      {{{"--pack", "rack"}, {"--max-span", "switch=2"}}, "one topology level"},
      {{{"--host", "n1"}}, "did you mean '--hosts'"},
  };
  for (const auto& each : cases)
    EXPECT_THAT(complaint_of([&] { one_core_with(each.first); }), HasSubstr(each.second));
}

TEST(JobspecText, ReadsBackAsTheSameJobspec) {
  const std::string text = R"(version: 1
resources:
  - type: "slot"
    count: 1,4
    label: "null"
    with:
      - type: "core"
        count: 2+:2:*
tasks: []
attributes:
  system:
    duration: 0
    queue: "a: b"
    constraints: {"or": [{"ranks": ["0-3"]}, {"hostlist": ["a[08-10]-ib", "b"]}, {"not": [{}]}]}
    topology: {level: "rack", prefer: spread}
    colocate: "tag"
    partition: "p"
    exclusive_tag: true
    mhz: 2000
)";

  EXPECT_EQ(jobspec_text(read_jobspec({"job.yaml", text})), text);
}

}  // namespace
}  // namespace canopy
