// canopy._core: a Scheduler, whose host is the caller.
#include "match/schedule/scheduler.hpp"

#include "graphs/sets.hpp"
#include "graphs/writers.hpp"
#include "python/binding.hpp"
#include "resource/text/duration.hpp"
#include "utils/engine.hpp"
#include "utils/lookup.hpp"

namespace canopy::python {
namespace {

struct Host {
  Scheduler scheduler;

  Time now() const { return ledger().now(); }
  const Ledger& ledger() const { return scheduler.cluster().ledger(); }
  void handle(Event event) { scheduler.handle(now(), std::move(event)); }
};

// The engine has loaded the machine, and checked the options for matching.
Host host_on(const Engine& engine, Text backfill, std::optional<std::size_t> depth,
             const std::optional<std::string>& half_life) {
  if (depth == 0) throw InputError("backfill_depth must be at least 1");
  const EngineOptions& given = engine.options();
  Cluster cluster(engine.graph(),
                  {.policy = given.policy,
                   .flexible = given.traverser == "flexible",
                   .rng = given.rng,
                   .verify = given.verify,
                   .ranking = given.ranking},
                  engine.ledger().tree().subsystem());
  SchedulerOptions options{.backfill = backfill, .backfill_depth = depth.value_or(SIZE_MAX)};
  if (half_life) options.rules = fair_share_among_equals(parse_duration(*half_life));
  return {Scheduler(std::move(cluster), std::move(options))};
}

Time time_from(Text text) { return epoch + parse_duration(text); }

void submit(Host& host, std::int64_t job, const RequestText& request, double key, Text queue,
            Text user, Text account) {
  Jobspec jobspec = request.jobspec();
  const Cluster& cluster = host.scheduler.cluster();
  require_something_held(cluster, jobspec);
  // Jobs that differ only in their times then share one request, which the queue tries once.
  const Duration limit = std::exchange(jobspec.duration, horizon - epoch);
  const Time begin = std::exchange(jobspec.begin, epoch);
  host.handle(event::Submit{.job = JobId{job},
                            .request = cluster.request(jobspec),
                            .estimate = limit == horizon - epoch ? planned_without_limit : limit,
                            .key = key,
                            .queue = queue,
                            .owner = {user, account},
                            .not_before = begin});
}

void adopt(Host& host, std::int64_t job, Text name, Text text,
           const std::optional<std::string>& end) {
  const Source source{name, text};
  GivenSet given =
      set_reader_for(source, "jgf").read_set(host.ledger().graph(), host.ledger().tree(), source);
  host.handle(event::Adopt{.job = JobId{job},
                           .claims = std::move(given.claims),
                           .end = end ? time_from(*end) : given.window.end});
}

void maintain(Host& host, Text names, Text start, Text duration) {
  host.handle(maintenance_of(host.ledger(), names, time_from(start), parse_duration(duration)));
}

void advance(Host& host, Text duration) {
  host.scheduler.advance(host.now() + parse_duration(duration));
}

std::optional<Amount> seconds_unless_horizon(Time time) {
  return time == horizon ? std::nullopt : std::optional(seconds_of(time));
}

// As the kind, the job, the time, the nodes and the cause.
struct DecisionFields {
  const Host& host;

  py::tuple operator()(const decision::Start& start) const {
    return py::make_tuple("start", number_of(start.job), seconds_of(host.now()),
                          nodes_of_job(host.ledger(), start.job));
  }
  py::tuple operator()(const decision::Reserve& reserve) const {
    return py::make_tuple("reserve", number_of(reserve.job), seconds_unless_horizon(reserve.start));
  }
  py::tuple operator()(const decision::Evict& evict) const {
    return py::make_tuple("evict", number_of(evict.job));
  }
  py::tuple operator()(const decision::Reject& reject) const {
    return py::make_tuple("reject", number_of(reject.job), py::none(), py::tuple(),
                          decoded(reject.cause));
  }
};

py::list run_pass(Host& host) {
  py::list decisions;
  for (const Decision& decision : host.scheduler.pass(host.now()))
    decisions.append(std::visit(DecisionFields{host}, decision));
  return decisions;
}

py::tuple resources_of(const Host& host, std::int64_t job, Text format) {
  const Writer& writer = writer_named(format);
  const Booking* const booking = host.ledger().find(JobId{job});
  if (!booking) throw NoSuchJob("job " + std::to_string(job) + " has no resources");
  if (writer.needs_slots) throw InputError("the format " + format + " is only for a new match");
  std::string set;
  writer.write(
      {host.ledger().graph(), host.ledger().tree(), booking->plan.claims, booking->plan.window},
      set);
  return py::make_tuple(decoded(set), writer.is_json);
}

}  // namespace

void bind_scheduler(py::module_& module) {
  using Id = std::int64_t;
  with_views(py::class_<Host>(module, "Scheduler"),
             [](const Host& host) -> const Ledger& { return host.ledger(); })
      .def(py::init(&host_on))
      .def("now", [](const Host& host) { return seconds_of(host.now()); })
      .def("advance", &advance)
      .def("submit", &submit)
      .def("adopt", &adopt)
      .def("cancel", [](Host& host, Id job) { host.handle(event::Cancel{JobId{job}}); })
      .def("end", [](Host& host, Id job) { host.handle(event::Ended{JobId{job}}); })
      .def("requeue", [](Host& host, Id job) { host.handle(event::Requeue{JobId{job}}); })
      .def("reprioritise",
           [](Host& host, Id job, double key) {
             host.handle(event::Reprioritise{JobId{job}, key});
           })
      .def("set_end",
           [](Host& host, Id job, Text end) {
             host.handle(event::SetEnd{JobId{job}, time_from(end)});
           })
      .def("release",
           [](Host& host, Id job, Text names) {
             host.handle(event::Released{JobId{job}, vertices_named(host.ledger(), names)});
           })
      .def("set_status",
           [](Host& host, Text names, Text status) {
             host.handle(
                 event::SetStatus{vertices_named(host.ledger(), names), status_named(status)});
           })
      .def("maintenance", &maintain)
      .def("attach",
           [](Host& host, Text name, Text text) {
             host.handle(TopologyChange{read_jgf_graft(host.ledger().graph(), {name, text})});
           })
      .def("remove", [](Host& host, Text names) { host.handle(removal_of(host.ledger(), names)); })
      .def("schedule", &run_pass)
      .def("next_wakeup",
           [](const Host& host) {
             return seconds_unless_horizon(std::max(host.scheduler.next_wakeup(), host.now()));
           })
      .def("explain",
           [](Host& host, Id job) { return json_and_text(host.scheduler.explain(JobId{job})); })
      .def("resources", &resources_of);
}

}  // namespace canopy::python
