// canopy._core: one run of the simulator, made without the GIL.
#include <chrono>

#include "python/binding.hpp"
#include "resource/limits.hpp"
#include "resource/text/names.hpp"
#include "utils/sim/results/results.hpp"
#include "utils/sim/simulate.hpp"

namespace canopy::python {
namespace {

using namespace canopy::sim;

// Lets Python handle signals, and call `poll`, which ends the run by raising. Taking the GIL from
// a busy thread costs 5 ms, so this goes by the clock and not by the number of jobs.
class Interruptions {
 public:
  explicit Interruptions(py::handle poll) : poll_(poll) {}

  void check() {
    if (Clock::now() < due_) return;
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!poll_.is_none()) poll_();
    due_ = Clock::now() + std::chrono::milliseconds{100};
  }

 private:
  using Clock = std::chrono::steady_clock;

  py::handle poll_;
  Clock::time_point due_;
};

QueueKey queue_key_of(py::handle function) {
  return [function](const JobFacts& job) {
    const py::gil_scoped_acquire gil;
    const py::object key = function(job);  // it gets a copy, which it may keep
    if (!PyNumber_Check(key.ptr()))
      throw py::type_error(py::str("a queue order must return one number, got {!r}").format(key));
    return double(py::float_(key));
  };
}

py::list names_of_nodes(const Outcome& run, const JobResult& job, const py::list& all_names) {
  py::list names;
  for (const NodeRun& share : run.shares_of(job))
    for (std::uint32_t i = 0; i < share.nodes; ++i) names.append(all_names[share.first_node + i]);
  return names;
}

// In the order of the log.
py::dict job_columns(const Outcome& run) {
  const JobLog& log = *run.log;
  py::list node_names;
  for (const std::string& name : run.node_names) node_names.append(decoded(name));

  py::dict columns;
  const auto add = [&](const char* name, const auto& cell_of) {
    py::list cells;
    for (std::size_t job = 0; job < log.jobs.size(); ++job) cells.append(cell_of(job));
    columns[name] = cells;
  };
  const auto add_if_ran = [&](const char* name, const auto& cell_of) {
    add(name, [&](auto job) {
      return run.jobs[job].ran() ? std::optional<std::int64_t>(cell_of(job)) : std::nullopt;
    });
  };
  // A jobspec may ask for a range, so it has no one size.
  const auto add_size = [&](const char* name, const auto& hundredths_of) {
    add(name, [&](auto job) -> std::optional<double> {
      const Demand& demand = log.demands[log.jobs[job].demand];
      if (demand.jobspec) return std::nullopt;
      return double(hundredths_of(demand)) / hundredths_in_one;
    });
  };
  if (log.names.empty())
    add("job_id", [&](auto job) { return log.jobs[job].id; });
  else
    add("job_id", [&](auto job) { return decoded(log.names[job]); });
  add("submit", [&](auto job) { return seconds_of(run.arrivals[job]); });
  add_if_ran("start", [&](auto job) { return seconds_of(run.jobs[job].start); });
  add_if_ran("end", [&](auto job) { return seconds_of(run.jobs[job].end); });
  add_if_ran("wait", [&](auto job) { return (run.jobs[job].start - run.arrivals[job]).count(); });
  add_size("cpus", [](const Demand& demand) { return demand.total_cpus; });
  add_size("gpus", [](const Demand& demand) { return demand.total_gpus(); });
  add("nodes", [&](auto job) { return py::tuple(names_of_nodes(run, run.jobs[job], node_names)); });
  if (run.has_mhz) add_if_ran("mhz", [&](auto job) { return run.jobs[job].mhz; });
  return columns;
}

py::tuple replay(const Settings& settings, const py::object& queue_key, const py::object& poll) {
  Options options = options_from(settings);
  if (!queue_key.is_none()) options.queue_key = queue_key_of(queue_key);
  Interruptions interruptions(poll);
  const Observer observer{.job_done = [&] { interruptions.check(); },
                          .job_reserved = [&](std::uint32_t, Time) { interruptions.check(); }};
  Outcome run;
  {
    const py::gil_scoped_release others_go_on;
    run = simulate(options, observer);
  }
  py::dict in_force;
  for (const auto& [key, value] : run.options) in_force[key.c_str()] = decoded(value);
  return py::make_tuple(in_force, decoded(summary_json({&run, 1})), job_columns(run),
                        decoded(summary_table({&run, 1})));
}

// Values are bytes, since paths are among them.
py::dict settings_in(const std::string& path) {
  py::dict settings;
  for (const auto& [key, value] : read_settings(path)) settings[key.c_str()] = py::bytes(value);
  return settings;
}

py::list describe_options() {
  py::list rows;
  for (const OptionRow& row : option_table())
    rows.append(py::make_tuple(row.name, row.value_name, row.summary));
  return rows;
}

void bind_job_facts(py::module_& module) {
  using Job = const JobFacts&;
  py::class_<JobFacts>(module, "JobFacts", "What a queue order may go by. Times are in seconds.")
      .def_readonly("id", &JobFacts::id, "Its id, or its position in a log whose ids are text.")
      .def_property_readonly(
          "submit", [](Job job) { return seconds_of(job.submit); }, "When it arrived.")
      .def_property_readonly(
          "ready", [](Job job) { return seconds_of(job.ready); },
          "When it had arrived and the jobs that it follows had ended.")
      .def_property_readonly(
          "duration", [](Job job) { return job.duration.count(); }, "Its true run time.")
      .def_property_readonly(
          "estimate", [](Job job) { return job.estimate.count(); }, "The run time it asked for.")
      .def_readonly("instances", &JobFacts::instances, "How many alike parts it has.")
      .def_readonly("cpus", &JobFacts::cpus, "For each instance.")
      .def_readonly("gpus", &JobFacts::gpus, "For each instance.")
      .def_readonly("memory", &JobFacts::memory, "For each instance, in MiB.")
      .def_readonly("user_dur", &JobFacts::user_dur, "The log's column, or NaN.")
      .def_readonly("group_dur", &JobFacts::group_dur, "The log's column, or NaN.")
      .def_readonly("group_gpu_dur", &JobFacts::group_gpu_dur, "The log's column, or NaN.")
      .def_readonly("priority", &JobFacts::priority, "The log's column, or NaN.")
      .def_readonly("is_critical", &JobFacts::is_critical,
                    "Whether its estimate exceeds the mean run time of the jobs finished so far.");
}

}  // namespace

void bind_simulator(py::module_& module) {
  bind_job_facts(module);
  module.attr("sweep_runs") = limits::sweep_runs;
  module.def("simulate", &replay);
  module.def("read_settings", &settings_in);
  module.def("option_table", &describe_options);
  module.def("option_kind", [](std::string_view name) {
    return row_named(option_table(), name, "option").value_name;
  });
}

}  // namespace canopy::python
