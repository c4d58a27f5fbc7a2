#include "utils/flux/host.hpp"

#include <fmt/core.h>

#include "graphs/rv1/document.hpp"
#include "graphs/rv1/outline.hpp"
#include "graphs/rv1/reader.hpp"
#include "match/explain/explanation.hpp"
#include "resource/text/json_cut.hpp"
#include "resource/text/split.hpp"
#include "utils/flux/kvs.hpp"
#include "utils/flux/payload.hpp"

namespace canopy::flux {
namespace {

using UnixClock = std::chrono::system_clock;

// After so many searches, messages get a turn.
constexpr Budget budget_of_a_pass{64};
constexpr Duration no_limit = horizon - epoch;

Time time_now() { return std::chrono::floor<Duration>(UnixClock::now()); }
Time end_at(double expiration, Time start = time_now()) {
  return expiration == 0 ? start + planned_without_limit : time_at(std::int64_t(expiration));
}

double expiration_in(const Value& object, double otherwise = 0) {
  const Value* expiration = object.find("expiration");
  return expiration ? seconds_in(*expiration) : otherwise;
}

// Flux leaves a stored R as it was, and logs each change of the time limit (Flux RFC 21).
double expiration_of(const HeldJob& job, const Value& execution) {
  double expiration = expiration_in(execution);
  for_each_piece(job.eventlog, '\n', [&](std::string_view line) {
    if (line.find("resource-update") == std::string_view::npos) return;
    const Document event = read_json({key_of({job.id, "eventlog"}), std::string(line)});
    if (event.root().required("name").text() == "resource-update")
      expiration = expiration_in(event.root().required("context"), expiration);
  });
  return expiration;
}

}  // namespace

Host::Host(Broker& broker, const Options& options, Source r)
    : Host(broker, options, r, read_outline(r)) {}

Host::Host(Broker& broker, const Options& options, Source r, const Document& outline)
    : broker_(broker),
      order_(*options.order),
      scheduler_(Cluster(read_r_of_instance(r), options.cluster), options.scheduler),
      inventory_(scheduler_.cluster(), has_graph(outline)),
      waiting_(broker, scheduler_),
      instance_expiration_(expiration_in(execution_in(outline))) {
  handle(event::SetStatus{inventory_.nodes_in(outline.root()), Status::down});
}

void Host::handle(Event event) {
  scheduler_.handle(time_now(), std::move(event));
  waiting_.note_changed();
}

bool Host::holds_resources(JobId id) const {
  return !waiting_.find(id) && scheduler_.cluster().ledger().is_live(id);
}

void Host::update_resources(const Value& update) {
  for (const auto& [key, status] : {std::pair("up", Status::up), std::pair("down", Status::down)})
    if (const Value* ranks = update.find(key))
      handle(event::SetStatus{inventory_.nodes_of(idset_in(*ranks)), status});
  if (const Value* ranks = update.find("shrink")) {
    handle(TopologyChange{.leaving = inventory_.nodes_of(idset_in(*ranks))});
    inventory_.note_machine_changed();
  }
  if (auto changed = inventory_.changed_properties(update); !changed.vertices.empty())
    handle(std::move(changed));
  set_instance_expiration(expiration_in(update, instance_expiration_));
  last_refusal_ = {};
}

void Host::set_instance_expiration(double expiration) {
  if (std::exchange(instance_expiration_, expiration) == expiration) return;
  std::erase_if(ending_with_instance_, [&](JobId id) { return !holds_resources(id); });
  for (const JobId id : ending_with_instance_) handle(event::SetEnd{id, end_at(expiration)});
}

void Host::adopt(const HeldJob& job) {
  const std::string name = key_of({job.id, "R"});
  const Source r{name, job.r};
  const Document outline = read_outline(r);
  std::vector<Claim> claims = inventory_.claims_in(r, outline);
  const Tree& tree = scheduler_.cluster().tree();
  // What it has freed may be another job's by now, so that must not be adopted even for a moment.
  std::erase_if(claims, [&](const Claim& claim) {
    const TreePosition node = tree.node_above(claim.place);
    const VertexId vertex = tree.vertex(node == nowhere ? claim.place : node);
    return job.freed_ranks.contains(scheduler_.cluster().graph().rank(vertex));
  });
  drop_idle_sharing(tree, claims);
  if (claims.empty()) return;

  const Value& execution = execution_in(outline);
  const double expiration = expiration_of(job, execution);
  const Time start = window_in(execution).start;
  handle(event::Adopt{.job = job.id,
                      .claims = std::move(claims),
                      .end = end_at(expiration, start == epoch ? time_now() : start),
                      .owner = job.owner});
  if (end_at(expiration, start) == end_at(instance_expiration_, start))
    ending_with_instance_.insert(job.id);
}

bool Host::serve(const Message& request) {
  static const std::map<std::string_view, void (Host::*)(const Message&)> methods{
      {"sched.alloc", &Host::alloc},
      {"sched.cancel", &Host::cancel},
      {"sched.prioritize", &Host::prioritize},
      {"sched.free", &Host::free},
      {"sched.expiration", &Host::set_expiration},
      {"sched.property-update", &Host::update_properties},
      {"feasibility.check", &Host::check_feasibility}};
  const auto method = methods.find(request.topic);
  if (method != methods.end()) std::invoke(method->second, this, request);
  return method != methods.end();
}

// Jobs that differ only in their durations and commands share one compiled request.
std::pair<RequestHandle, Duration> Host::request_in(std::string_view jobspec) const {
  if (jobspec.empty()) throw InputError("the jobspec must be a JSON object");
  Jobspec read = read_jobspec({"jobspec", std::string(jobspec)});
  const Duration duration = std::exchange(read.duration, no_limit);
  return {scheduler_.cluster().request(read), duration};
}

// Flux's own tools look for the word "unsatisfiable".
std::optional<std::string> Host::why_never(const RequestHandle& request) try {
  const Cluster& cluster = scheduler_.cluster();
  if (cluster.is_satisfiable(request)) return std::nullopt;
  if (last_refusal_.first != request)
    last_refusal_ = {request, "unsatisfiable request. " +
                                  reasons_in_brief(cluster.explain(request, /*suggests=*/false))};
  return last_refusal_.second;
} catch (const InputError& error) {
  return error.what();
}

// An errnum in the response would take the scheduler offline, so a bad jobspec is denied.
void Host::alloc(const Message& request) {
  const auto [around, jobspec] = read_json_around(source_of(request), {{"jobspec"}});
  const Value& payload = around.root();
  const JobId id = job_in(payload);
  try {
    const auto [compiled, duration] = request_in(jobspec);
    const double key =
        order_.key({.submit = time_at(std::int64_t(seconds_in(payload.required("t_submit")))),
                    .duration = duration,
                    .priority = double(payload.required("priority").integer())});
    handle(event::Submit{.job = id,
                         .request = compiled,
                         .estimate = duration == no_limit ? planned_without_limit : duration,
                         .key = key,
                         .queue = jobspec_of(compiled).queue.value_or(""),
                         .owner = owner_in(payload),
                         .not_before = jobspec_of(compiled).begin});
    Message envelope = request;
    std::string().swap(envelope.payload);
    waiting_.add(id, {std::move(envelope), compiled, duration, key});
  } catch (const InputError& error) {
    deny(id, request, error.what());
  }
}

// A job whose grant is on its way is Flux's to free.
void Host::cancel(const Message& request) {
  const JobId id = job_in(read_json(source_of(request)).root());
  if (!waiting_.find(id)) return;
  handle(event::Cancel{id});
  broker_.respond(waiting_.take(id).alloc,
                  alloc_response(id, Answer::cancelled, [](JsonWriter&) {}));
}

void Host::prioritize(const Message& request) {
  if (order_.name != "priority") return;
  const Document payload = read_json(source_of(request));
  for (const Value& pair : payload.root().required("jobs").items()) {
    if (pair.items().size() != 2) pair.must_be("an id and a priority");
    const JobId id{pair.items()[0].integer()};
    if (!waiting_.find(id)) continue;
    const double key = order_.key({.priority = double(pair.items()[1].integer())});
    handle(event::Reprioritise{id, key});
    waiting_.set_key(id, key);
  }
}

void Host::free(const Message& request) {
  const Document payload = read_json(source_of(request));
  const JobId id = job_in(payload.root());
  const Value* final = payload.root().find("final");
  const bool is_final = !final || final->boolean();
  if (is_final) ending_with_instance_.erase(id);
  if (!holds_resources(id)) return;
  if (is_final)
    handle(event::Ended{id});
  else
    handle(event::Released{id, inventory_.nodes_in(payload.root().required("R"))});
}

void Host::set_expiration(const Message& request) {
  const Document payload = read_json(source_of(request));
  const JobId id = job_in(payload.root());
  const Time end = end_at(seconds_in(payload.root().required("expiration")));
  if (!holds_resources(id)) return broker_.refuse(request, ENOENT, "the job holds no resources");
  handle(event::SetEnd{id, end});
  ending_with_instance_.erase(id);
  broker_.respond(request);
}

void Host::check_feasibility(const Message& request) {
  const std::string_view jobspec = read_json_around(source_of(request), {{"jobspec"}}).object;
  try {
    if (const auto refusal = why_never(request_in(jobspec).first))
      return broker_.refuse(request, ENODEV, *refusal);
  } catch (const InputError& error) {
    return broker_.refuse(request, EINVAL, error.what());
  }
  broker_.respond(request);
}

void Host::update_properties(const Message& request) {
  handle(inventory_.changed_properties(read_json(source_of(request)).root()));
  last_refusal_ = {};
  broker_.respond(request);
}

// The scheduler's clock never goes back, though the system's may.
bool Host::is_pass_due() const {
  return scheduler_.next_wakeup() <= std::max(time_now(), scheduler_.cluster().now());
}

Delay Host::schedule() {
  if (is_pass_due()) {
    std::vector<const decision::Start*> starts;
    for (const Decision& decision : scheduler_.pass(time_now(), budget_of_a_pass)) {
      if (const auto* start = std::get_if<decision::Start>(&decision)) starts.push_back(start);
      if (const auto* reserve = std::get_if<decision::Reserve>(&decision))
        waiting_.set_reserved(reserve->job, reserve->start);
      if (const auto* reject = std::get_if<decision::Reject>(&decision)) {
        const WaitingJob job = waiting_.take(reject->job);
        deny(reject->job, job.alloc, why_never(job.request).value_or(reject->cause));
      }
    }
    start(starts);
    waiting_.note_changed();
  }
  const Delay until_annotations = waiting_.annotate();
  if (is_pass_due()) return Delay{0};
  return std::min(until_annotations,
                  std::chrono::ceil<Delay>(scheduler_.next_wakeup() - UnixClock::now()));
}

Grant Host::grant_for(const WaitingJob& job, const decision::Start& start) const {
  const double now = std::chrono::duration<double>(UnixClock::now().time_since_epoch()).count();
  double expiration = job.duration == no_limit ? 0 : now + double(job.duration.count());
  if (instance_expiration_ > 0 && (expiration == 0 || expiration > instance_expiration_))
    expiration = std::max(instance_expiration_, now + 1);
  return {now, expiration, start.slots.size()};
}

// Flux reads R from its store as soon as it has the grant, so R is stored first.
void Host::start(std::span<const decision::Start* const> starts) {
  std::vector<Granted> all;
  std::vector<std::pair<JobRecord, std::string>> records;
  for (const decision::Start* start : starts) {
    const JobId id = start->job;
    WaitingJob job = waiting_.take(id);
    const Grant grant = grant_for(job, *start);
    if (std::optional<JobR> r = inventory_.r_of(id, grant)) {
      handle(event::SetEnd{id, end_at(grant.expiration)});
      if (job.duration == no_limit) ending_with_instance_.insert(id);
      records.emplace_back(JobRecord{id, "R"}, std::move(r->stored));
      all.push_back({id, std::move(job), std::move(r->bare)});
    } else {
      handle(event::Ended{id});
      deny(id, job.alloc, "the jobspec asks for no core and no GPU, so Flux cannot run it");
    }
  }
  if (all.empty()) return;
  commit(broker_, records, [this, all = std::move(all)](const Message& response) {
    for (const Granted& granted : all) answer(granted, response);
  });
}

void Host::answer(const Granted& granted, const Message& commit) {
  const auto& [id, job, r] = granted;
  if (commit.errnum != 0) {
    if (holds_resources(id)) handle(event::Ended{id});
    return deny(id, job.alloc, "its R could not be stored: " + error_text(commit));
  }
  broker_.respond(job.alloc, alloc_response(id, Answer::grant, [&granted](JsonWriter& json) {
                    json.key("R").raw() += granted.r;
                    if (granted.job.shown != Annotation{}) Annotation{}.write(json);
                  }));
}

void Host::deny(JobId id, const Message& alloc, std::string_view note) {
  broker_.respond(alloc, alloc_response(id, Answer::deny,
                                        [&](JsonWriter& json) { json.key("note").string(note); }));
}

}  // namespace canopy::flux
