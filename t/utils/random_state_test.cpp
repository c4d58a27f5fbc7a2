// Two engines take the same random steps. One is saved and restored along the way, and must never
// answer otherwise than one that was never saved.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "graphs/dump.hpp"
#include "graphs/writers.hpp"
#include "match/policies/policy.hpp"
#include "t/match/random_inputs.hpp"
#include "t/positions.hpp"
#include "t/utils/samples.hpp"
#include "utils/engine.hpp"

namespace canopy {
namespace {

struct Step {
  std::string_view kind;
  std::function<void(Engine&, std::string& said)> take;
};

void say(const Answer& answer, std::string& said) {
  said += fmt::format("verdict {}, job {} at {}", int(answer.verdict), number_of(answer.job),
                      seconds_of(answer.start));
}

// Draws steps that have a fair chance on the engine as it stands.
class RandomSteps {
 public:
  RandomSteps(Dice& dice, const Engine& engine) : dice_(dice), engine_(engine) {}

  Step next() {
    using Self = RandomSteps;
    return (this->*dice_.among({&Self::match, &Self::match, &Self::match, &Self::match,
                                &Self::match, &Self::match, &Self::advance, &Self::update,
                                &Self::cancel, &Self::cancel_part, &Self::attach, &Self::remove,
                                &Self::mark, &Self::find, &Self::look}))();
  }

 private:
  const Graph& graph() const { return engine_.graph(); }
  const Tree& tree() const { return engine_.ledger().tree(); }
  TreePosition any_position() { return dice_.among(all_positions(tree())); }
  JobId any_job() { return JobId{number_of(engine_.next_job()) - dice_.from(0, 4)}; }
  std::string path_of(TreePosition position) const {
    return graph().path(tree().subsystem(), tree().vertex(position)).value_or("");
  }

  std::string jgf_of(std::span<const Claim> claims) const {
    std::string text;
    writer_named("jgf").write({graph(), tree(), claims}, text);
    return text;
  }

  std::string any_jobspec() {
    const int count = dice_.from(1, 3);
    const std::string inner = samples::slots(count, "core");
    const std::string entry = dice_.among(
        {inner, inner, samples::slots(count, "node"), samples::slots(count, "gpu"),
         fmt::format("{{type: node, count: {}, with: [{}]}}", dice_.from(1, 2), inner),
         fmt::format("{{type: slot, count: 1, label: a, with: [{{type: memory, count: {}}}]}}",
                     dice_.among({"1", "3", "0.5"}))});
    return samples::jobspec(
        entry, fmt::format("duration: {}, mhz: {}{}", 40 * dice_.from(1, 5), 500 * dice_.from(1, 6),
                           dice_.among({"", "", ", colocate: a", ", partition: '1000'",
                                        ", colocate: b, exclusive_tag: true"})));
  }

  Step match() {
    const Operation operation =
        dice_.one_in(2) ? Operation::allocate_orelse_reserve : dice_.among(operations).operation;
    return {"match", [operation, text = any_jobspec()](Engine& engine, std::string& said) {
              say(engine.match(operation, {"job.yaml", text}, &said), said);
            }};
  }

  Step advance() {
    return {"advance", [seconds = Duration{20 * dice_.from(0, 4)}](Engine& engine, std::string&) {
              engine.advance(seconds);
            }};
  }

  Step update() {
    const Time start = engine_.ledger().now() + Duration{50 * dice_.from(-1, 3)};
    const auto window =
        dice_.one_in(4) ? std::nullopt : std::optional(Window{start, start + Duration{90}});
    const JobId job{dice_.from(-3, 40)};
    const Claim claim{any_position(), dice_.among({Hold::held, Hold::whole})};
    return {"update",
            [=, set = jgf_of(arrange_claims(tree(), {claim}))](Engine& engine, std::string& said) {
              say(engine.update(job, set_reader_named("jgf"), {"set.json", set}, window), said);
            }};
  }

  Step cancel() {
    return {"cancel", [job = any_job()](Engine& engine, std::string&) { engine.cancel(job); }};
  }

  Step cancel_part() {
    const JobId job = any_job();
    const Booking* booking = engine_.ledger().find(job);
    if (!booking || booking->plan.claims.empty()) return match();
    Claim claim = booking->plan.claims.front();
    if (claim.hold == Hold::whole) claim = {TreePosition(index_of(claim.place) + 1), Hold::held};
    return {
        "cancel part", [job, set = jgf_of({&claim, 1})](Engine& engine, std::string& said) {
          said = engine.cancel_part(job, set_reader_named("jgf"), {"set.json", set}) ? "all" : "";
        }};
  }

  // A new vertex anywhere. Its path may be one of its own, and it may become the second parent of
  // an old vertex.
  Step attach() {
    const auto old_node = [&](std::string_view id, TreePosition position) {
      return fmt::format(R"({{"id": "{}", "metadata": {{"type": "old", "rank": {}, )"
                         R"("paths": {{"containment": "{}"}}}}}})",
                         id, graph().rank(tree().vertex(position)), path_of(position));
    };
    const TreePosition parent = dice_.one_in(2) ? root_position : any_position();
    const int id = 1000 + int(graph().vertex_count());
    const std::string_view type = dice_.among({"node", "core", "shelf"});
    const std::string jgf = fmt::format(
        R"({{"graph": {{"nodes": [{0}, {1}, {{"id": "{2}", "metadata": {{"type": "{3}", )"
        R"("id": {2}, "paths": {{"containment": "{4}/{3}{2}"}}}}}}], )"
        R"("edges": [{{"source": "1", "target": "{2}"}}{5}]}}}})",
        old_node("1", parent), old_node("2", any_position()), id, type,
        dice_.one_in(4) ? "/elsewhere" : path_of(parent),
        dice_.one_in(4) ? fmt::format(R"(, {{"source": "{}", "target": "2"}})", id) : "");
    return {"attach", [jgf](Engine& engine, std::string&) { engine.attach({"more.json", jgf}); }};
  }

  Step remove() {
    return {"remove", [path = path_of(any_position())](Engine& engine, std::string&) {
              engine.remove_path(path);
            }};
  }

  Step mark() {
    const TreePosition position = any_position(), node = tree().node_above(position);
    // Only in an engine that has been restored are there no gaps among the ids.
    const auto vertices = [chosen = tree().ordinal(node == nowhere || dice_.one_in(3)
                                                       ? position
                                                       : node)](const Engine& engine) {
      const Tree& own = engine.ledger().tree();
      return std::vector{own.vertex(all_positions(own)[chosen])};
    };
    if (dice_.one_in(3))
      return {"status",
              [vertices, status = dice_.among({Status::up, Status::down})](
                  Engine& engine, std::string&) { engine.set_status(vertices(engine), status); }};
    const std::string key = dice_.among({"max_mhz", "max_mhz", "block", "partition", "perf_class"});
    return {"property",
            [=, value = std::to_string(1000 * dice_.from(1, 3))](Engine& engine, std::string&) {
              engine.set_property(vertices(engine), key, value);
            }};
  }

  Step find() {
    const std::string expression = dice_.among<std::string>(
        {"sched-now=allocated", "sched-future=reserved", "agfilter=true",
         "status=up and sched-now=free", "status=down or sched-future=free and property=block",
         fmt::format("jobid-tag={}", index_of(any_job()) % 50)});
    return {"find", [expression](Engine& engine, std::string& said) {
              said = engine.find_as_json(expression, writer_named("jgf"));
            }};
  }

  Step look() {
    return {"look", [](Engine& engine, std::string& said) { said = engine.outline(); }};
  }

  Dice& dice_;
  const Engine& engine_;
};

Engine any_engine(Dice& dice, std::string_view policy) {
  EngineOptions options{.policy = std::string(policy),
                        .traverser = dice.among({"simple", "flexible"}),
                        .match_format = dice.among({"simple", "simple", "jgf"}),
                        .prune_filters = dice.among({"ALL:core,ALL:node", "node:gpu"}),
                        .rng = ~std::uint64_t(dice.from(0, 9))};
  if (!dice.one_in(5)) return Engine::from_graph("", RandomMachine(dice).build(), options);
  options.subsystems = dice.among({"C+PA", "C+PA", "PA"});
  return Engine::from_file(CANOPY_SOURCE_DIR "/graphs/machines/powered-racks.graphml", options);
}

std::string outcome(const Step& step, Engine& engine) try {
  std::string said;
  step.take(engine, said);
  return said;
} catch (const InputError& error) {
  return fmt::format("refused: {}", error.what());
}

std::string machine_and_jobs(const Engine& engine) {
  std::string text = fmt::format("next job {}\n", number_of(engine.next_job()));
  dumper_named("graphml").dump(engine.ledger(), text);
  for (const JobRecord& record : engine.jobs().all())
    text += fmt::format("{} {} {} {}\n", number_of(record.id), name_of(record.state),
                        seconds_of(record.start), engine.jobs().source_name(record));
  return text;
}

TEST(RandomSessions, SavingAndRestoringChangesNoLaterAnswer) {
  constexpr int sessions_per_policy = 12, steps_per_session = 60;
  std::map<std::string_view, int> accepted;
  std::uint64_t seed = 0;
  for (const PolicyDescription& policy : describe_policies())
    for (int session = 0; session < sessions_per_policy; ++session) {
      SCOPED_TRACE(fmt::format("policy {}, seed {}", policy.name, ++seed));
      Dice dice(seed);
      Engine unbroken = any_engine(dice, policy.name), broken = unbroken;
      for (int count = 0; count < steps_per_session; ++count) {
        if (dice.one_in(3)) broken = Engine::from_saved_state({"state", broken.saved_state()});
        const Step step = RandomSteps(dice, unbroken).next();
        const std::string expected = outcome(step, unbroken);
        ASSERT_EQ(outcome(step, broken), expected) << step.kind << ", step " << count;
        accepted[step.kind] += !expected.starts_with("refused");
      }
      ASSERT_EQ(machine_and_jobs(broken), machine_and_jobs(unbroken));
      ASSERT_EQ(broken.ledger().audit(), std::nullopt);
    }

  for (const auto& [kind, count] : accepted) EXPECT_GT(count, 50) << kind;
}

}  // namespace
}  // namespace canopy
