// What the parts of canopy._core share. That module is private: it takes and gives plain values,
// and the package's Python files make the interface of them.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string_view>

#include "match/explain/explanation.hpp"
#include "match/jobspec.hpp"
#include "match/policies/node_ranking.hpp"

namespace canopy::python {

namespace py = pybind11;

using Text = const std::string&;
using Path = std::optional<std::string_view>;

// Names and messages repeat what is in users' files, which need not be UTF-8.
inline py::str decoded(std::string_view bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace");
  if (!text) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

// What a user's function has returned. `what` names the function.
inline double number_from(const py::object& key, const char* what) {
  if (!PyNumber_Check(key.ptr()))
    throw py::type_error(py::str("{} must return one number, got {!r}").format(what, key));
  return double(py::float_(key));
}

// A jobspec that has yet to be parsed: a document, or else a shape, which is its own name.
struct RequestText {
  std::string name;
  std::optional<std::string> document;
  std::vector<std::pair<std::string, std::string>> options;

  Jobspec jobspec() const;
};

// engine.cpp
py::tuple json_and_text(const Explanation& explanation);
Status status_named(std::string_view name);

// nodes.cpp
py::dict as_dict(const Properties& properties);
py::tuple nodes_of_job(const Ledger& ledger, JobId job);
py::list free_rows(const Ledger& ledger, Path path);
py::str outline_of(const Ledger& ledger, Path path);

// Gives a class the calls that look at its machine.
template <class Class, class LedgerOf>
py::class_<Class> with_views(py::class_<Class> bound, LedgerOf ledger_of) {
  bound.def("free", [=](const Class& self, Path path) { return free_rows(ledger_of(self), path); });
  return bound.def("outline",
                   [=](const Class& self, Path path) { return outline_of(ledger_of(self), path); });
}

void bind_ranking(py::module_& module);
void bind_engine(py::module_& module);
void bind_scheduler(py::module_& module);
void bind_simulator(py::module_& module);

}  // namespace canopy::python
