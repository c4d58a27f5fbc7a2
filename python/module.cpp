// canopy._core: its exceptions and the engine. An engine is not for two threads at once, so its
// calls keep the GIL; only loading, which no other thread can see, gives it up.
#include "graphs/writers.hpp"
#include "match/explain/explanation.hpp"
#include "match/jobspec/shape_options.hpp"
#include "match/schedule/verification.hpp"
#include "match/shape.hpp"
#include "python/binding.hpp"
#include "resource/limits.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/file.hpp"
#include "resource/text/names.hpp"
#include "utils/engine.hpp"
#include "utils/lookup.hpp"

namespace canopy::python {
namespace {

using Text = const std::string&;
using Path = std::optional<std::string_view>;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

// Errors are tried in the reverse of the order in which they are bound.
template <class Error>
py::handle bind_error(py::module_& module, const char* name, py::handle base, const char* summary) {
  static py::handle type;
  type = py::exception<Error>(module, name, base).release();
  type.attr("__module__") = "canopy";
  type.attr("__doc__") = summary;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      PyErr_SetObject(type.ptr(), decoded(error.what()).ptr());
    }
  });
  return type;
}

void bind_errors(py::module_& module) {
  const py::handle input_error = bind_error<InputError>(
      module, "InputError", PyExc_ValueError,
      "Bad input, told in one line with the file, the line and the cause. Nothing has changed.");
  bind_error<NoSuchJob>(module, "NoSuchJob", input_error,
                        "There is no job of that id, or it has ended.");
  bind_error<VerificationError>(module, "VerificationError", PyExc_RuntimeError,
                                "With verify=True, Canopy has found a fault in its own answer.");
}

// A jobspec that has yet to be parsed: a document, or else a shape, which is its own name.
struct RequestText {
  std::string name;
  std::optional<std::string> document;
  std::vector<std::pair<std::string, std::string>> options;

  Jobspec jobspec() const {
    std::vector<GivenOption> given;
    given.reserve(options.size());
    for (const auto& [key, value] : options) given.push_back({key, value});
    return with_options(document ? read_jobspec({name, *document}) : read_shape(name), given);
  }
};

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

py::tuple match(Engine& engine, std::string_view operation_name, const RequestText& request) {
  const Operation operation = row_named(operations, operation_name, "operation").operation;
  std::string set;
  // The engine knows a document that it has met before without parsing it.
  const Answer answer = request.document && request.options.empty()
                            ? engine.match(operation, Source{request.name, *request.document}, &set)
                            : engine.match(operation, request.jobspec(), &set);
  return py::make_tuple(verdict_name(answer.verdict), number_of(answer.job),
                        seconds_of(answer.start), decoded(set));
}

py::tuple explain(Engine& engine, const RequestText& request) {
  const Explanation explanation = engine.explain(request.jobspec());
  return py::make_tuple(decoded(as_json(explanation)), decoded(as_text(explanation)));
}

py::tuple describe_job(const Engine& engine, const JobRecord& record) {
  return py::make_tuple(number_of(record.id), lower_case(name_of(record.state)),
                        seconds_of(record.start), decoded(engine.jobs().source_name(record)));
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

std::string_view status_of(const Engine& engine, Text path) {
  const Status status = engine.graph().status(vertices_at(engine.graph(), path).front());
  return std::ranges::find(statuses, status, &StatusName::status)->name;
}

void set_status(Engine& engine, Text path, Text name) {
  engine.set_status(vertices_at(engine.graph(), path), row_named(statuses, name, "status").status);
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
      .def_readwrite("verify", &EngineOptions::verify);
  py::class_<RequestText>(module, "Ask")
      .def(
          py::init<std::string, decltype(RequestText::document), decltype(RequestText::options)>());
}

void bind_files(py::module_& module) {
  static const InputProtection protection(InputProtection::Directory::may_change);
  module.def("read_jobspec_file",
             [](Text path) { return py::bytes(read_file(path, limits::jobspec_bytes)); });
  module.def("read_state_file", [](Text path) {
    return py::bytes(read_file(path, limits::machine_bytes, FileUse::state));
  });
  module.def("write_state_file",
             [](Text path, Text state) { write_file(path, state, FileUse::state); });
  module.def("write_file", [](Text path, Text text) { write_file(path, text); });
}

void bind_engine(py::module_& module) {
  py::class_<Engine>(module, "Engine")
      .def("match", &match)
      .def("explain", &explain)
      .def("cancel", [](Engine& engine, std::int64_t job) { engine.cancel(JobId{job}); })
      .def("advance", [](Engine& engine, Text time) { engine.advance(parse_duration(time)); })
      .def("now", [](const Engine& engine) { return seconds_of(engine.ledger().now()); })
      .def("job", [](const Engine& engine,
                     std::int64_t job) { return describe_job(engine, engine.job(JobId{job})); })
      .def("jobs", &describe_jobs)
      .def("status", &status_of)
      .def("set_status", &set_status)
      .def("find", &find)
      .def("prints_json",
           [](const Engine& engine) { return writer_named(engine.options().match_format).is_json; })
      .def("outline", [](const Engine& engine, Path path) { return decoded(engine.outline(path)); })
      .def("picture", [](const Engine& engine, Text format,
                         Path path) { return py::bytes(engine.picture(format, path)); })
      .def("copy", [](const Engine& engine) { return engine; })
      .def("saved_state", [](const Engine& engine) { return py::bytes(engine.saved_state()); });

  module.def("engine_from_file", &Engine::from_file, WithoutGil());
  module.def(
      "engine_from_text",
      [](Text name, Text text, const EngineOptions& options) {
        return Engine::from_text({name, text}, options);
      },
      WithoutGil());
  module.def(
      "engine_from_state",
      [](Text name, Text state, bool verify) {
        return Engine::from_saved_state({name, state}, verify);
      },
      WithoutGil());
}

}  // namespace
}  // namespace canopy::python

PYBIND11_MODULE(_core, module) {
  using namespace canopy::python;
  module.attr("version") = CANOPY_VERSION;
  bind_errors(module);
  bind_values(module);
  bind_files(module);
  bind_engine(module);
  bind_simulator(module);
}
