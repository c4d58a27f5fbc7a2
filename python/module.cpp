// canopy._core: its exceptions and its files.
#include "match/schedule/verification.hpp"
#include "python/binding.hpp"
#include "resource/limits.hpp"
#include "resource/text/file.hpp"
#include "utils/engine.hpp"

namespace canopy::python {
namespace {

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

void bind_files(py::module_& module) {
  static const InputProtection protection(InputProtection::Directory::may_change);
  module.def("read_jobspec_file",
             [](Text path) { return py::bytes(read_file(path, limits::jobspec_bytes)); });
  module.def("read_machine_file",
             [](Text path) { return py::bytes(read_file(path, limits::machine_bytes)); });
  module.def("read_state_file", [](Text path) {
    return py::bytes(read_file(path, limits::machine_bytes, FileUse::state));
  });
  module.def("write_state_file",
             [](Text path, Text state) { write_file(path, state, FileUse::state); });
  module.def("write_file", [](Text path, Text text) { write_file(path, text); });
}

}  // namespace
}  // namespace canopy::python

PYBIND11_MODULE(_core, module) {
  using namespace canopy::python;
  module.attr("version") = CANOPY_VERSION;
  bind_errors(module);
  bind_files(module);
  bind_ranking(module);
  bind_engine(module);
  bind_scheduler(module);
  bind_simulator(module);
}
