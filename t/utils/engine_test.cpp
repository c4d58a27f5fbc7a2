#include "utils/engine.hpp"

#include <gmock/gmock.h>

#include "match/schedule/request_cache.hpp"
#include "match/schedule/verification.hpp"
#include "t/utils/samples.hpp"
#include "utils/lookup.hpp"

namespace canopy {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Engine small_engine() {
  return Engine::from_text({"machine", samples::two_nodes}, {.load_format = "rv1exec"});
}

Answer allocate(Engine& engine, const std::string& jobspec, std::string* set = nullptr) {
  return engine.match(Operation::allocate, {"job", jobspec}, set);
}

Answer book_rank(Engine& engine, JobId job, std::string_view rank, std::string* set = nullptr) {
  return engine.update(job, set_reader_named("rv1exec"), {"set", samples::r_of(rank)}, std::nullopt,
                       set);
}

TEST(Engine, BooksNothingIfTheFormatCannotExpressTheSet) {
  const std::string rankless = R"({"graph": {"nodes": [
    {"id": "0", "metadata": {"type": "node", "paths": {"containment": "/node0"}}},
    {"id": "1", "metadata": {"type": "core", "paths": {"containment": "/node0/core1"}}}],
    "edges": [{"source": "0", "target": "1"}]}})";
  Engine engine = Engine::from_text({"machine.json", rankless}, {.match_format = "rv1"});
  std::string set = "earlier text";

  EXPECT_THAT([&] { allocate(engine, samples::cores(1), &set); },
              ThrowsMessage<InputError>(HasSubstr("rank")));
  EXPECT_EQ(set, "earlier text");
  EXPECT_TRUE(engine.ledger().bookings().empty());
  EXPECT_EQ(engine.next_job(), JobId{1});
}

TEST(Engine, NamesTheFileAtHandThoughAnotherHadTheSameText) {
  Engine engine = Engine::from_text({"machine.yaml", R"(version: 1
machine: {type: cluster, with: [{type: node, count: 5, with: [
  {type: memory, size: 1000, divisible: true}]}]})"});
  const std::string crumbs = R"(version: 1
resources: [{type: slot, count: {min: 1}, label: a, with: [{type: memory, count: 0.001}]}]
tasks: []
attributes: {system: {duration: 1}})";

  for (const std::string name : {"a.yaml", "b.yaml"})
    EXPECT_THAT(([&] {
                  engine.match(Operation::allocate, {name, crumbs}, nullptr);
                }),
                ThrowsMessage<InputError>(testing::StartsWith(name + ":2: the slots cut")));
}

TEST(Engine, CountsNoVisitsOfAnEarlierMatchForSatisfiability) {
  Engine engine = small_engine();

  EXPECT_GT(allocate(engine, samples::cores(1)).effort.entered, 0U);
  EXPECT_EQ(engine.match(Operation::satisfiability, {"job", samples::cores(1)}).effort.entered, 0U);
}

TEST(Engine, PrintsNothingOfASetThatClashes) {
  Engine engine = small_engine();
  book_rank(engine, JobId{1}, "0");
  std::string set;

  EXPECT_THROW(book_rank(engine, JobId{2}, "0", &set), InputError);
  EXPECT_EQ(set, "");
  EXPECT_THROW(engine.job(JobId{2}), NoSuchJob);
}

TEST(Engine, CompilesAKnownJobspecAgainAfterAPropertyIsSet) {
  Engine engine = small_engine();
  const std::string fast =
      samples::jobspec(samples::slots(1, "core"), "constraints: {properties: [fast]}");
  ASSERT_EQ(allocate(engine, fast).verdict, Verdict::no_match);

  engine.set_property(vertices_at(engine.graph(), "/cluster0/node0"), "fast", "yes");

  EXPECT_EQ(allocate(engine, fast).verdict, Verdict::allocated);
}

TEST(Engine, ListsJobsByRisingIdInWhateverOrderTheyCame) {
  Engine engine = small_engine();
  for (const int id : {9, 2, 5, 2}) engine.cancel(book_rank(engine, JobId{id}, "0").job);

  std::vector<std::int64_t> ids;
  for (const JobRecord& record : engine.jobs().all()) ids.push_back(number_of(record.id));

  EXPECT_THAT(ids, testing::ElementsAre(2, 5, 9));
}

TEST(Engine, CountsFromOneAgainAfterTheLargestId) {
  Engine engine = small_engine();

  engine.count_on_from(JobId{INT64_MAX});

  EXPECT_EQ(engine.next_job(), JobId{1});
}

TEST(Engine, AnswersAlikeWhenThereAreMoreJobspecsThanItKeeps) {
  Engine engine = small_engine();

  for (std::size_t seconds = 1; seconds <= 2 * RequestCache::most_entries + 1; ++seconds) {
    const std::string duration = fmt::format("duration: {}", seconds);
    const JobId job = allocate(engine, samples::jobspec(samples::slots(4, "core"), duration)).job;
    ASSERT_EQ(engine.ledger().bookings().at(job).plan.window.length(), Duration(seconds));
    engine.cancel(job);
  }
}

TEST(Verification, NamesTheVertexOnWhichTwoSearchesDiffer) {
  const Engine engine = small_engine();
  const auto holding = [&](std::string_view path, Time start = epoch) {
    const Tree& tree = engine.ledger().tree();
    const TreePosition position = tree.position_of(vertices_at(engine.graph(), path).front());
    return Placement{{{start, horizon}, arrange_claims(tree, {{position, Hold::held}})}};
  };
  const auto against = [&](const std::optional<Placement>& other) {
    return [&, other] { verify_placement(engine.ledger(), holding("/cluster0/node0"), other); };
  };

  EXPECT_NO_THROW(against(holding("/cluster0/node0"))());
  EXPECT_THAT(against(holding("/cluster0/node1")),
              ThrowsMessage<VerificationError>(HasSubstr("holds /cluster0/node1")));
  EXPECT_THAT(against(holding("/cluster0/node0", time_at(7))),
              ThrowsMessage<VerificationError>(HasSubstr("from 7")));
  EXPECT_THAT(against(std::nullopt), ThrowsMessage<VerificationError>(HasSubstr("no match")));
  EXPECT_THROW(verify_satisfiability(true, false), VerificationError);
}

}  // namespace
}  // namespace canopy
