// canopy._core: one run of the simulator. It loads and finishes without the GIL.
#include <chrono>

#include "python/binding.hpp"
#include "resource/limits.hpp"
#include "resource/text/names.hpp"
#include "utils/engine.hpp"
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

// A copy that Python may keep after the log is gone.
struct KeptFacts : JobFacts {
  Owner owner;
};

QueueKey queue_key_of(py::handle function) {
  return [function](const JobFacts& job) {
    const py::gil_scoped_acquire gil;
    const py::object facts =
        py::cast(KeptFacts{job,
                           {std::string(job.user), std::string(job.account),
                            std::string(job.partition), std::string(job.qos)}});
    const double key = number_from(function(facts), "a queue order");
    job.was_asked_the_time = facts.cast<const KeptFacts&>().was_asked_the_time;
    return key;
  };
}

py::object id_in(const JobLog& log, std::size_t job) {
  return log.names.empty() ? py::object(py::int_(log.jobs[job].id)) : decoded(log.names[job]);
}

py::tuple ids_in(const JobLog& log, std::span<const std::uint32_t> jobs) {
  py::list ids;
  for (const std::uint32_t job : jobs) ids.append(id_in(log, job));
  return {std::move(ids)};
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
  add("job_id", [&](auto job) { return id_in(log, job); });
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

py::dict series_columns(const Series& series) {
  py::list times;
  for (Amount step = 0; step < std::ssize(series.queue_length); ++step)
    times.append(seconds_of(series.start + series.step * step));
  py::dict columns(py::arg("time") = times, py::arg("queue_length") = series.queue_length);
  for (const Series::Use& use : series.use)
    columns[decoded("utilisation_" + use.type)] = use.fraction;
  return columns;
}

// What a report is made from.
struct KeptOutcome {
  std::shared_ptr<const Outcome> outcome;
};

py::bytes report_of(const std::vector<std::pair<KeptOutcome, Settings>>& runs) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(runs.size());
  for (const auto& [kept, swept] : runs) outcomes.emplace_back(*kept.outcome).swept = swept;
  return report_html(outcomes);
}

class SteppedRun {
 public:
  // The caller keeps the functions alive.
  SteppedRun(const Settings& settings, const std::map<std::string, std::string>& texts,
             py::handle queue_key, const std::optional<NodeRanking>& ranking, py::handle poll)
      : interruptions_(poll) {
    Options options = options_from(settings);
    options.keeps_history = true;
    options.ranking = ranking.value_or(NodeRanking{});
    if (!queue_key.is_none()) options.queue_key = queue_key_of(queue_key);
    for (const auto& [name, text] : texts)
      options.texts[name] = std::make_shared<std::string>(text);
    const py::gil_scoped_release others_go_on;
    replay_ = std::make_unique<Replay>(
        options, Observer{.job_done = [this] { interruptions_.check(); },
                          .job_reserved = [this](std::uint32_t, Time) { interruptions_.check(); }});
  }

  const Ledger& ledger() const { return replay_->cluster().ledger(); }
  Amount now() const { return seconds_of(replay_->now()); }
  std::optional<Amount> next_time() {
    const auto next = replay_->next_time();
    return next ? std::optional(seconds_of(*next)) : std::nullopt;
  }

  py::tuple step() {
    const Instant& instant = replay_->step();
    return py::make_tuple(now(), ids_in(log(), instant.ended), ids_in(log(), instant.queued),
                          ids_in(log(), instant.started), ids_in(log(), instant.evicted));
  }

  py::tuple waiting() const { return ids_in(log(), replay_->waiting()); }
  py::dict running() const {
    py::dict nodes;
    for (const std::uint32_t job : replay_->running())
      nodes[id_in(log(), job)] = nodes_of_job(ledger(), JobId{job});
    return nodes;
  }
  py::str why(const py::object& id) {
    for (const std::uint32_t job : replay_->waiting())
      if (id_in(log(), job).equal(id)) return decoded(replay_->why_waits(job));
    throw NoSuchJob(py::str("job {!r} does not wait").format(id));
  }

  py::tuple finish() {
    KeptOutcome kept;
    {
      const py::gil_scoped_release others_go_on;
      kept.outcome = replay_->finish();
    }
    const Outcome& run = *kept.outcome;
    py::dict in_force;
    for (const auto& [key, value] : run.options) in_force[key.c_str()] = decoded(value);
    return py::make_tuple(in_force, decoded(summary_json({&run, 1})), job_columns(run),
                          decoded(summary_table({&run, 1})), series_columns(run.series), kept);
  }

 private:
  const JobLog& log() const { return *replay_->outcome().log; }

  Interruptions interruptions_;
  std::unique_ptr<Replay> replay_;
};

void bind_replay(py::module_& module) {
  // It stays behind when a run is sent to another process.
  py::class_<KeptOutcome>(module, "Outcome").def("__reduce__", [](const KeptOutcome&) {
    return py::make_tuple(py::type::of(py::none()), py::tuple());
  });
  module.def("report", &report_of);
  with_views(py::class_<SteppedRun>(module, "Replay"),
             [](const SteppedRun& run) -> const Ledger& { return run.ledger(); })
      .def(py::init<const Settings&, const std::map<std::string, std::string>&, py::handle,
                    const std::optional<NodeRanking>&, py::handle>())
      .def("now", &SteppedRun::now)
      .def("next_time", &SteppedRun::next_time)
      .def("step", &SteppedRun::step)
      .def("waiting", &SteppedRun::waiting)
      .def("running", &SteppedRun::running)
      .def("why", &SteppedRun::why)
      .def("finish", &SteppedRun::finish);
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
  using Job = const KeptFacts&;
  const auto name = [](std::string Owner::*field) {
    return [field](Job job) { return decoded(job.owner.*field); };
  };
  py::class_<KeptFacts>(module, "JobFacts", "What a queue order may go by. Times are in seconds.")
      .def_property_readonly(
          "now", [](Job job) { return seconds_of(job.now()); },
          "The present time. An order that reads it is asked again before each pass.")
      .def_property_readonly("user", name(&Owner::user), "Empty if the log does not say.")
      .def_property_readonly("account", name(&Owner::account), "Empty if the log does not say.")
      .def_property_readonly("partition", name(&Owner::partition), "Only from sacct.")
      .def_property_readonly("qos", name(&Owner::qos), "Only from sacct.")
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
  bind_replay(module);
  module.def("read_settings", &settings_in);
  module.def("option_table", &describe_options);
  module.def("option_kind", [](std::string_view name) {
    return row_named(option_table(), name, "option").value_name;
  });
}

}  // namespace canopy::python
