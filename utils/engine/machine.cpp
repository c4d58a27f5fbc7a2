// The engine's calls that load, search and change the machine.
#include <algorithm>

#include "graphs/readers.hpp"
#include "graphs/sets.hpp"
#include "graphs/writers.hpp"
#include "match/find/find.hpp"
#include "match/policies/policy.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "utils/engine.hpp"
#include "utils/engine/stopwatch.hpp"
#include "utils/engine/subsystems.hpp"
#include "utils/lookup.hpp"

namespace canopy {
namespace {

struct Traverser {
  std::string_view name;
  bool flexible;
};

constexpr Traverser traversers[] = {{"simple", false}, {"flexible", true}};

Listing listing_of(const Ledger& ledger, const Found& found) {
  return {.graph = ledger.graph(),
          .tree = ledger.tree(),
          .claims = found.claims,
          .is_find_result = true,
          .usage = &found.usage};
}

}  // namespace

// The options, looked up before a machine is read, so that a slip in one is reported at once.
struct Engine::Settings {
  Settings(std::string_view machine_name, EngineOptions given)
      : machine_name(machine_name),
        options(std::move(given)),
        reader(options.load_format.empty() ? reader_for_file(machine_name)
                                           : reader_named(options.load_format)),
        writer(writer_named(options.match_format)),
        subsystems(subsystem_choice_named(options.subsystems)),
        matching{
            options.policy,        row_named(traversers, options.traverser, "traverser").flexible,
            options.prune_filters, options.rng,
            writer.needs_slots,    options.verify,
            options.ranking} {
    std::ignore = Filters(options.prune_filters);
    make_policy(options.policy);
    options.load_format = reader.name;
  }

  Graph read(std::string_view text) const {
    return reader.read({machine_name, text}, {options.load_allowlist});
  }

  Cluster cluster_of(Graph graph) const try {
    const SubsystemId dominant = dominant_subsystem(graph, subsystems);
    return Cluster(std::move(graph), matching, dominant);
  } catch (const InputError& error) {
    throw InputError(machine_name, error.what());
  }

  std::string_view machine_name;
  EngineOptions options;
  const Reader& reader;
  const Writer& writer;
  const SubsystemChoice& subsystems;
  ClusterOptions matching;
};

Engine Engine::from_file(const std::string& path, EngineOptions options) {
  const Stopwatch loading;
  const Settings settings(path, std::move(options));
  // The text is freed before the ledger is built, which keeps the peak of memory down.
  Graph graph = settings.read(read_file(path, limits::machine_bytes));
  return {std::move(graph), settings, loading};
}

Engine Engine::from_text(Source machine, EngineOptions options) {
  const Stopwatch loading;
  const Settings settings(machine.name, std::move(options));
  return {settings.read(machine.text), settings, loading};
}

Engine Engine::from_graph(std::string_view name, Graph machine, EngineOptions options) {
  return {std::move(machine), Settings(name, std::move(options)), Stopwatch()};
}

Engine::Engine(Graph graph, const Settings& settings, const Stopwatch& loading)
    : options_(settings.options),
      writer_(&settings.writer),
      cluster_(settings.cluster_of(std::move(graph))),
      whole_nodes_(std::in_place),
      load_seconds_(loading.seconds()) {}

void Engine::find(std::string_view expression, std::string& set) const {
  const Found found = cluster_.select(expression);
  std::string text;
  writer_->write(listing_of(ledger(), found), text);
  set += text;
}

std::string Engine::find_as_json(std::string_view expression, const Writer& writer) const {
  const Found found = cluster_.select(expression);
  return write_compact_json(writer, listing_of(ledger(), found));
}

void Engine::set_status(std::span<const VertexId> vertices, Status status) {
  cluster_.set_status(vertices, status);
  if (status == Status::up) plan_pending_jobs();
}

void Engine::set_property(std::span<const VertexId> vertices, const std::string& key,
                          const std::string& value) {
  for (const VertexId vertex : vertices) cluster_.set_property(vertex, key, value);
  plan_pending_jobs();
}

void Engine::schedule_maintenance(std::string_view names, Time start, Duration duration) {
  for (const JobId job :
       cluster_.schedule_maintenance(maintenance_of(ledger(), names, start, duration)))
    jobs_.set_state(job, JobState::pending);
  plan_pending_jobs();
}

void Engine::attach(Source jgf) {
  Graft graft = read_jgf_graft(graph(), jgf);
  try {
    apply({std::move(graft)});
  } catch (const InputError& error) {
    throw InputError(jgf.name, error.what());
  }
}

void Engine::remove_path(std::string_view path) { apply(removal_of(ledger(), path)); }

void Engine::remove_ranks(std::string_view idset) {
  apply({.leaving = nodes_of_ranks(ledger(), Idset(idset))});
}

void Engine::apply(const TopologyChange& change) {
  for (const JobId job : cluster_.apply(change)) waiting_[job].has_lost_vertices = true;
  *whole_nodes_ = {};
  plan_pending_jobs();
}

}  // namespace canopy
