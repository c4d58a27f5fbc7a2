// canopy._core: the engine. It is not for two threads at once, so its calls keep the GIL; only
// loading, which no other thread can see, gives it up.
#include "utils/engine.hpp"

#include "graphs/sets.hpp"
#include "graphs/writers.hpp"
#include "match/jobspec/shape_options.hpp"
#include "match/shape.hpp"
#include "python/binding.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"
#include "utils/lookup.hpp"
#include "utils/sim/machine.hpp"

namespace canopy::python {
namespace {

using WithoutGil = py::call_guard<py::gil_scoped_release>;
using MaybeText = const std::optional<std::string>&;

std::string_view verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::allocated: return "allocated";
    case Verdict::reserved: return "reserved";
    case Verdict::matched: return "matched";
    case Verdict::satisfiable: return "satisfiable";
    case Verdict::no_match: return "no_match";
    case Verdict::unsatisfiable: break;
  }
  return "unsatisfiable";
}

py::tuple describe_answer(const Answer& answer, Text set) {
  return py::make_tuple(verdict_name(answer.verdict), number_of(answer.job),
                        seconds_of(answer.start), decoded(set));
}

py::tuple match(Engine& engine, std::string_view operation_name, const RequestText& request) {
  const Operation operation = row_named(operations, operation_name, "operation").operation;
  std::string set;
  // The engine knows a document that it has met before without parsing it.
  const Answer answer = request.document && request.options.empty()
                            ? engine.match(operation, Source{request.name, *request.document}, &set)
                            : engine.match(operation, request.jobspec(), &set);
  return describe_answer(answer, set);
}

py::tuple update(Engine& engine, std::int64_t job, Text name, Text text, MaybeText start,
                 MaybeText duration) {
  if (job < 0) throw InputError("a job id cannot be negative");
  std::optional<Window> window;
  if (start || duration) {
    const Time first = start ? epoch + parse_duration(*start) : engine.ledger().now();
    window = {first, duration ? first + parse_duration(*duration) : horizon};
  }
  std::string set;
  const Source given{name, text};
  const Answer answer =
      engine.update(JobId{job}, set_reader_for(given, "jgf"), given, window, &set);
  return describe_answer(answer, set);
}

py::tuple describe_job(const Engine& engine, const JobRecord& record) {
  const Booking* const booking = engine.ledger().find(record.id);
  const bool has_end = booking && booking->plan.window.end != horizon;
  return py::make_tuple(
      number_of(record.id), lower_case(name_of(record.state)), seconds_of(record.start),
      decoded(engine.jobs().source_name(record)),
      has_end ? std::optional(seconds_of(booking->plan.window.end)) : std::nullopt,
      nodes_of_job(engine.ledger(), record.id));
}

py::list describe_jobs(const Engine& engine) {
  py::list jobs;
  for (const JobRecord& record : engine.jobs().all()) jobs.append(describe_job(engine, record));
  return jobs;
}

struct StatusName {
  std::string_view name;
  Status status;
};
constexpr StatusName statuses[] = {{"up", Status::up}, {"down", Status::down}};

// Vertices that share a path stand for each other, but those of a hostlist do not.
VertexId one_vertex(const Engine& engine, Text path) {
  const std::vector<VertexId> vertices = vertices_named(engine.ledger(), path);
  if (vertices.size() > 1 && path.find('/') == std::string::npos)
    throw InputError(quote(path) + " names several vertices, and this call takes one");
  return vertices.front();
}

std::string_view status_of(const Engine& engine, Text path) {
  const Status status = engine.graph().status(one_vertex(engine, path));
  return std::ranges::find(statuses, status, &StatusName::status)->name;
}

py::dict properties_at(const Engine& engine, Text path) {
  return as_dict(engine.graph().properties(one_vertex(engine, path)));
}

void set_property(Engine& engine, Text path, Text key, Text value) {
  if (key.empty()) throw InputError("a property needs a key");
  engine.set_property(vertices_named(engine.ledger(), path), key, value);
}

py::str find(const Engine& engine, Text expression) {
  std::string set;
  engine.find(expression, set);
  return decoded(set);
}

void bind_values(py::module_& module) {
  py::class_<EngineOptions>(module, "EngineOptions")
      .def(py::init())
      .def_readwrite("load_format", &EngineOptions::load_format)
      .def_readwrite("load_allowlist", &EngineOptions::load_allowlist)
      .def_readwrite("subsystems", &EngineOptions::subsystems)
      .def_readwrite("policy", &EngineOptions::policy)
      .def_readwrite("traverser", &EngineOptions::traverser)
      .def_readwrite("match_format", &EngineOptions::match_format)
      .def_readwrite("prune_filters", &EngineOptions::prune_filters)
      .def_readwrite("rng", &EngineOptions::rng)
      .def_readwrite("verify", &EngineOptions::verify)
      .def_readwrite("ranking", &EngineOptions::ranking);
  py::class_<RequestText>(module, "Ask")
      .def(
          py::init<std::string, decltype(RequestText::document), decltype(RequestText::options)>());
}

Engine load_engine(Text name, MaybeText text, const EngineOptions& options) {
  if (options.load_format.empty() && sim::is_node_list(name)) {
    const sim::Input input(name, text ? std::make_shared<const std::string>(*text) : nullptr);
    return Engine::from_graph(name, sim::machine_of_nodes(input).graph, options);
  }
  return text ? Engine::from_text({name, *text}, options) : Engine::from_file(name, options);
}

void bind_job_calls(py::class_<Engine>& bound) {
  bound.def("match", &match)
      .def("update", &update)
      .def("explain",
           [](Engine& engine, const RequestText& request) {
             return json_and_text(engine.explain(request.jobspec()));
           })
      .def("explain_job",
           [](Engine& engine, std::int64_t job) {
             return json_and_text(engine.explain_job(JobId{job}));
           })
      .def("cancel", [](Engine& engine, std::int64_t job) { engine.cancel(JobId{job}); })
      .def("cancel_set",
           [](Engine& engine, std::int64_t job, Text name, Text text) {
             return engine.cancel_part(JobId{job}, set_reader_for({name, text}, "jgf"),
                                       {name, text});
           })
      .def("cancel_nodes", [](Engine& engine, std::int64_t job,
                              Text names) { return engine.cancel_nodes(JobId{job}, names); })
      .def("advance", [](Engine& engine, Text time) { engine.advance(parse_duration(time)); })
      .def("now", [](const Engine& engine) { return seconds_of(engine.ledger().now()); })
      .def("job", [](const Engine& engine,
                     std::int64_t job) { return describe_job(engine, engine.job(JobId{job})); })
      .def("jobs", &describe_jobs);
}

void bind_machine_calls(py::class_<Engine>& bound) {
  bound.def("status", &status_of)
      .def("set_status",
           [](Engine& engine, Text path, Text name) {
             engine.set_status(vertices_named(engine.ledger(), path), status_named(name));
           })
      .def("properties", &properties_at)
      .def("set_property", &set_property)
      .def("maintenance",
           [](Engine& engine, Text names, Text start, Text duration) {
             engine.schedule_maintenance(names, epoch + parse_duration(start),
                                         parse_duration(duration));
           })
      .def("attach",
           [](Engine& engine, Text name, Text text) {
             engine.attach({name, text});
           })
      .def("remove", &Engine::remove_path)
      .def("remove_ranks", &Engine::remove_ranks)
      .def("find", &find)
      .def("prints_json",
           [](const Engine& engine) { return writer_named(engine.options().match_format).is_json; })
      .def("picture", [](const Engine& engine, Text format,
                         Path path) { return py::bytes(engine.picture(format, path)); })
      .def("copy", [](const Engine& engine) { return engine; })
      .def("saved_state", [](const Engine& engine) { return py::bytes(engine.saved_state()); });
}

}  // namespace

Jobspec RequestText::jobspec() const {
  std::vector<GivenOption> given;
  given.reserve(options.size());
  for (const auto& [key, value] : options) given.push_back({key, value});
  return with_options(document ? read_jobspec({name, *document}) : read_shape(name), given);
}

py::tuple json_and_text(const Explanation& explanation) {
  return py::make_tuple(decoded(as_json(explanation)), decoded(as_text(explanation)));
}

Status status_named(std::string_view name) { return row_named(statuses, name, "status").status; }

void bind_engine(py::module_& module) {
  bind_values(module);
  auto bound = with_views(py::class_<Engine>(module, "Engine"),
                          [](const Engine& engine) -> const Ledger& { return engine.ledger(); });
  bind_job_calls(bound);
  bind_machine_calls(bound);
  module.def("load_engine", &load_engine, WithoutGil());
  module.def(
      "engine_from_state",
      [](Text name, Text state, bool verify, MaybeText match_format) {
        if (match_format) writer_named(*match_format);
        return Engine::from_saved_state({name, state}, verify, match_format);
      },
      WithoutGil());
}

}  // namespace canopy::python
