// A whole engine as a state file, and back.
#include <charconv>

#include "match/policies/policy_state.hpp"
#include "resource/text/names.hpp"
#include "utils/engine/state/options.hpp"
#include "utils/engine/state/sections.hpp"
#include "utils/engine/stopwatch.hpp"

namespace canopy {
namespace state {
namespace {

struct TextOption {
  std::string_view name;
  std::string EngineOptions::*field;
};

constexpr TextOption text_options[] = {
    {"load-format", &EngineOptions::load_format},
    {"match-subsystems", &EngineOptions::subsystems},
    {"match-policy", &EngineOptions::policy},
    {"traverser-policy", &EngineOptions::traverser},
    {"match-format", &EngineOptions::match_format},
    {"prune-filters", &EngineOptions::prune_filters},
};
constexpr std::string_view rng_option = "rng";

void put_options(const EngineOptions& options, Encoder& out) {
  out.list(saved_options(options), [&](const SavedOption& option) {
    out.text(option.name);
    out.text(option.value);
  });
}

std::uint64_t rng_in(std::string_view text) {
  std::uint64_t rng = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), rng);
  if (error != std::errc{} || stop != text.end()) refuse_value("the option rng");
  return rng;
}

EngineOptions take_options(Decoder& in) {
  EngineOptions options;
  in.list([&] {
    const std::string_view name = in.text(), value = in.text();
    if (name == rng_option)
      options.rng = rng_in(value);
    else
      options.*row_named(text_options, name, "option").field = value;
  });
  return options;
}

void put_policy_state(const PolicyState& facts, Encoder& out) {
  out.list(facts, [&](const PolicyFact& fact) {
    out.text(fact.kind);
    out.list(fact.words, [&](const std::string& word) { out.text(word); });
    out.list(fact.numbers, [&](std::int64_t number) { out.integer(number); });
  });
}

PolicyState take_policy_state(Decoder& in) {
  PolicyState facts;
  in.list([&] {
    PolicyFact& fact = facts.emplace_back(PolicyFact{std::string(in.text())});
    in.list([&] { fact.words.emplace_back(in.text()); });
    in.list([&] { fact.numbers.push_back(in.integer()); });
  });
  return facts;
}

}  // namespace

std::vector<SavedOption> saved_options(const EngineOptions& options) {
  std::vector<SavedOption> saved{{rng_option, std::to_string(options.rng)}};
  for (const auto& [name, field] : text_options) saved.push_back({name, options.*field});
  return saved;
}

}  // namespace state

std::string Engine::saved_state() const {
  if (options_.ranking.key) throw InputError("a policy that is a function cannot be saved");
  state::Encoder out;
  state::put_options(options_, out);
  state::put_machine(graph(), out);
  state::put_jobs(ledger(), jobs_, out);
  out.integer(number_of(counter_));
  state::put_policy_state(cluster_.policy_state(), out);
  state::put_waiting_jobs(waiting_, out);
  state::put_maintenance(cluster_, out);
  return state::sealed(out.bytes());
}

Engine Engine::from_saved_state(Source file, bool verify,
                                std::optional<std::string> match_format) try {
  const Stopwatch loading;
  state::Decoder in(state::unsealed(file.text));
  try {
    EngineOptions options = state::take_options(in);
    options.verify = verify;
    if (match_format) options.match_format = std::move(*match_format);
    Engine engine = from_graph("the machine", state::take_machine(in), std::move(options));
    engine.jobs_ = state::take_jobs(in, engine.cluster_);
    engine.counter_ = JobId{in.integer()};
    engine.cluster_.restore_policy(state::take_policy_state(in));
    if (state::version_of(file.text) >= 2)
      engine.waiting_ = state::take_waiting_jobs(in, engine.jobs_);
    if (state::version_of(file.text) >= 3) state::take_maintenance(in, engine.cluster_);
    in.require_end();
    engine.load_seconds_ = loading.seconds();
    return engine;
  } catch (const InputError& error) {
    throw InputError("the state file cannot be used: " + printable(error.what()));
  }
} catch (const InputError& error) {
  throw InputError(file.name, error.what());
}

}  // namespace canopy
