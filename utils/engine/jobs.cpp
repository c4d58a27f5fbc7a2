// The engine's calls that match, book and cancel jobs. A set is printed before it is booked, so a
// format that cannot express it leaves no job behind.
#include <fmt/core.h>

#include <algorithm>

#include "graphs/sets.hpp"
#include "graphs/writers.hpp"
#include "utils/engine.hpp"
#include "utils/engine/stopwatch.hpp"
#include "utils/lookup.hpp"

namespace canopy {
namespace {

// Takes back what was appended to a text, unless it is kept.
class Draft {
 public:
  explicit Draft(std::string* text) : text_(text), size_(text ? text->size() : 0) {}
  Draft(const Draft&) = delete;
  ~Draft() {
    if (text_) text_->resize(size_);
  }

  void keep() { text_ = nullptr; }

 private:
  std::string* text_;
  std::size_t size_;
};

JobId successor(JobId job) {
  return JobId{number_of(job) == std::numeric_limits<std::int64_t>::max() ? 1 : number_of(job) + 1};
}

Verdict booked_from(Time start, Time now) {
  return start <= now ? Verdict::allocated : Verdict::reserved;
}

Window bookable_part(Window window, Time now) {
  if (window.start < epoch || window.start >= horizon || window.end <= window.start)
    throw InputError(fmt::format("a job cannot run from {} to {}; time runs from 0 to {}",
                                 seconds_of(window.start), seconds_of(window.end),
                                 seconds_of(horizon)));
  if (window.end <= now)
    throw InputError(fmt::format("a job that ends at {} is already over; the time is {}",
                                 seconds_of(window.end), seconds_of(now)));
  return {window.start, std::min(window.end, horizon)};
}

void make_nodes_whole(const Ledger& ledger, std::vector<Claim>& claims) {
  const auto node = ledger.graph().find_type("node");
  for (Claim& claim : claims)
    if (ledger.tree().type(claim.place) == node) claim = {claim.place, Hold::whole};
  claims = arrange_claims(ledger.tree(), std::move(claims));
}

}  // namespace

const JobRecord& Engine::job(JobId job) const {
  const JobRecord* record = jobs_.find(job);
  if (!record) throw NoSuchJob(fmt::format("there is no job {}", number_of(job)));
  return *record;
}

JobId Engine::next_job() const {
  JobId job = counter_;
  while (jobs_.is_live(job)) job = successor(job);
  return job;
}

void Engine::count_on_from(JobId job) { counter_ = successor(job); }

Answer Engine::match(Operation operation, Source jobspec, std::string* set,
                     std::optional<JobId> own_id) {
  const Stopwatch stopwatch;
  const RequestHandle request = cluster_.request(jobspec);
  try {
    return decide(operation, request, jobspec.name, set, own_id, stopwatch);
  } catch (const InputError& error) {
    // A cached request bears the name of the first file that had its text.
    const std::string_view message = error.what(), first = jobspec_of(request).file;
    if (!message.starts_with(fmt::format("{}:", first))) throw;
    throw InputError(fmt::format("{}{}", jobspec.name, message.substr(first.size())));
  }
}

Answer Engine::decide(Operation operation, const RequestHandle& request, std::string_view name,
                      std::string* set, std::optional<JobId> own_id, const Stopwatch& stopwatch) {
  const OperationRules& rules = rules_of(operation);
  if (own_id && rules.books) require_free_id(*own_id);
  if (is_planning_) plan_pending_jobs();
  const JobId counted = next_job();

  Answer answer{.job = own_id.value_or(counted)};
  std::optional<Placement> placement =
      rules.when ? cluster_.find(request, timing_of(jobspec_of(request)), *rules.when)
                 : std::nullopt;
  if (rules.when) answer.effort = cluster_.last_effort();
  if (placement) {
    Draft draft(set);
    if (set) print(*placement, jobspec_of(request), *set);
    answer.start = placement->plan.window.start;
    answer.verdict = rules.books ? booked_from(answer.start, cluster_.now()) : Verdict::matched;
    if (rules.books)
      book(answer.job, request, std::move(placement->plan));
    else
      cluster_.note_shown(placement->plan);
    draft.keep();
  } else if (rules.judges && !cluster_.is_satisfiable(request)) {
    answer.verdict = Verdict::unsatisfiable;
  } else if (!rules.when) {
    answer.verdict = Verdict::satisfiable;
  }
  answer.seconds = stopwatch.seconds();
  if (answer.booked()) record(answer, name);
  if (rules.books) count_on_from(counted);
  return answer;
}

Answer Engine::update(JobId job, const SetReader& reader, Source given,
                      std::optional<Window> window, std::string* set) {
  const Stopwatch stopwatch;
  require_free_id(job);
  GivenSet wanted = reader.read_set(graph(), cluster_.tree(), given);
  if (cluster_.makes_nodes_whole()) {
    make_nodes_whole(ledger(), wanted.claims);
    make_nodes_whole(ledger(), wanted.printed);
  }
  const Window times = bookable_part(window.value_or(wanted.window), cluster_.now());

  Draft draft(set);
  if (set) writer_->write({graph(), cluster_.tree(), wanted.printed, times}, *set);
  cluster_.book_given(job, {times, std::move(wanted.claims)});
  draft.keep();
  cluster_.confirm(job);
  const Verdict verdict = window ? booked_from(times.start, cluster_.now()) : Verdict::allocated;
  const Answer answer{verdict, job, times.start, stopwatch.seconds()};
  record(answer, given.name);
  return answer;
}

void Engine::cancel(JobId job) {
  require_live(job);
  if (this->job(job).is_booked()) cluster_.release(job);
  note_ended(job, JobState::canceled);
  plan_pending_jobs();
}

bool Engine::cancel_part(JobId job, const SetReader& reader, Source given) {
  require_allocation(job);
  const Release release = reader.read_release(graph(), cluster_.tree(), given);
  return free_part(job, release.positions, release.with_subtrees);
}

bool Engine::cancel_nodes(JobId job, std::string_view names) {
  require_allocation(job);
  return free_part(job, positions_named(ledger(), names), /*with_subtrees=*/true);
}

void Engine::require_allocation(JobId job) const {
  require_live(job);
  if (this->job(job).state != JobState::allocated)
    throw NoSuchJob(
        fmt::format("job {} is a reservation, which cannot be partly cancelled", number_of(job)));
}

bool Engine::free_part(JobId job, std::span<const TreePosition> positions, bool with_subtrees) {
  const bool is_live = cluster_.release_part(job, positions, with_subtrees);
  if (!is_live) note_ended(job, JobState::canceled);
  plan_pending_jobs();
  return !is_live;
}

void Engine::note_ended(JobId job, JobState state) {
  waiting_.erase(job);
  jobs_.set_state(job, state);
}

void Engine::print(const Placement& placement, const Jobspec& jobspec, std::string& set) {
  Listing listing{.graph = graph(),
                  .tree = cluster_.tree(),
                  .claims = placement.plan.claims,
                  .window = placement.plan.window,
                  .labels = placement.labels,
                  .root_amount = placement.root_amount,
                  .queue = jobspec.queue,
                  .memo = &*whole_nodes_,
                  .slots = placement.slots};
  if (!jobspec.constraint.admits_all())
    listing.admits = [&](VertexId node) { return jobspec.constraint.admits(graph(), node); };
  writer_->write(listing, set);
}

// As in Fluxion, a reservation counts for the policy from the moment that it is made.
void Engine::book(JobId job, const RequestHandle& request, Plan plan) {
  const bool waits = plan.window.start > cluster_.now();
  cluster_.book(job, std::move(plan));
  cluster_.confirm(job, request);
  if (waits) waiting_[job] = {jobspec_text(jobspec_of(request))};
}

void Engine::require_free_id(JobId job) const {
  if (jobs_.is_live(job)) throw JobIdInUse(fmt::format("job {} is still live", number_of(job)));
}

void Engine::require_live(JobId job) const {
  if (!this->job(job).is_live())
    throw NoSuchJob(fmt::format("job {} has already ended", number_of(job)));
}

void Engine::record(const Answer& answer, std::string_view source) {
  const bool reserved = answer.verdict == Verdict::reserved;
  jobs_.add(answer.job, reserved ? JobState::reserved : JobState::allocated, answer.start, source,
            answer.seconds);
}

}  // namespace canopy
