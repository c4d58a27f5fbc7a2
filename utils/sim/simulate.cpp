// The simulator as a host of the Scheduler. It tells it all that happens in one second, and then
// carries out the decisions of a pass.
#include "utils/sim/simulate.hpp"

#include <queue>

#include "match/schedule/verification.hpp"
#include "resource/error.hpp"
#include "utils/sim/arrivals.hpp"
#include "utils/sim/elastic_pool.hpp"
#include "utils/sim/forecast.hpp"
#include "utils/sim/frequencies.hpp"
#include "utils/sim/gauges.hpp"
#include "utils/sim/job_tallies.hpp"
#include "utils/sim/machine.hpp"
#include "utils/sim/needs.hpp"
#include "utils/sim/shortage.hpp"
#include "utils/sim/totals.hpp"
#include "utils/sim/waiting_room.hpp"

namespace canopy::sim {
namespace {

constexpr Time never = Time::max();

// The run of a log that is on the calendar's clock starts with its first job.
Time origin_of(std::span<const Time> arrivals) {
  const Time first = std::ranges::min(arrivals);
  return is_on_the_calendar(first) ? first : epoch;
}

Cluster cluster_of(const Machine& machine, const JobLog& log, const Options& options) try {
  return Cluster(machine.graph,
                 {.policy = options.match_policy,
                  .rng = options.rng,
                  .lists_slots = !options.blocks && has_gangs(log),
                  .verify = options.verify},
                 *machine.graph.find_subsystem(containment));
} catch (const InputError& error) {
  throw InputError(machine.file, error.what());
}

class Simulation {
 public:
  Simulation(const Options& options, const Machine& machine, const Site& site,
             const Observer& observer, Outcome& outcome);

  void run();
  void sum_up();

 private:
  enum class State : std::uint8_t {
    not_ready,
    waiting,
    running,
    finished,
    too_large,
    cut_off,
    refused
  };
  // At this time the job ends, unless its end has moved since.
  using Alarm = std::pair<Time, std::uint32_t>;

  SchedulerOptions scheduler_options();
  std::vector<std::string> refusals() const;
  void begin_forecast();
  std::string why_never_ran(std::uint32_t job) const;
  void tally_jobs();
  Time pass_due_at(Time time) const;
  Time next_instant();
  void step();
  void end_jobs();
  void admit_jobs();
  void change_capacity();
  void run_passes();
  void carry_out(const decision::Start& start);
  void carry_out(const decision::Reserve& reserve) const;
  void carry_out(const decision::Evict& evict);
  void carry_out(const decision::Reject& reject);
  void note_started(const decision::Start& start, Time time);
  void stop(std::uint32_t job);
  void settle(std::uint32_t job, State state);
  void set_end(std::uint32_t job, Time end);
  Amount target_mhz(JobId job) const;
  bool is_live(Alarm alarm) const {
    return states_[alarm.second] == State::running &&
           alarm.first == outcome_.jobs[alarm.second].end;
  }
  const std::string& refusal(const std::vector<std::string>& by_kind, std::uint32_t job) const {
    return by_kind[requests_.kind_of(log_.jobs[job])];
  }
  bool fits(const std::vector<std::string>& refusals, std::uint32_t job) const {
    return refusal(refusals, job).empty();
  }
  bool is_cut_off(std::uint32_t job) const {
    return capacity_.next_change() == horizon && !fits(refusals_at_last_, job);
  }
  std::span<const NodeRun> shares_of(std::uint32_t job) const {
    return outcome_.shares_of(outcome_.jobs[job]);
  }

  const Options& options_;
  const Site& site_;
  const Observer& observer_;
  Outcome& outcome_;
  const JobLog& log_;
  const Time origin_;

  Scheduler scheduler_;
  const Cluster& cluster_ = scheduler_.cluster();
  Requests requests_;
  NodeNumbers numbers_;
  Capacity capacity_;
  std::optional<ElasticPool> elastic_pool_;
  std::optional<Frequencies> frequencies_;
  Arrivals arrivals_;
  WaitingRoom room_;
  Gauges gauges_;

  Time now_ = epoch, last_end_;
  std::vector<State> states_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  // By kind, and empty for one that fits: on the whole machine, and on what is left after the last
  // change of capacity.
  std::vector<std::string> refusals_at_first_, refusals_at_last_;
  std::map<std::uint32_t, std::string> limits_passed_;  // by the jobs that were refused
  std::set<std::uint32_t> roughly_seated_;
  Amount running_ = 0, evictions_ = 0;
  double lost_gpu_seconds_ = 0;
};

Simulation::Simulation(const Options& options, const Machine& machine, const Site& site,
                       const Observer& observer, Outcome& outcome)
    : options_(options),
      site_(site),
      observer_(observer),
      outcome_(outcome),
      log_(*outcome.log),
      origin_(origin_of(outcome.arrivals)),
      scheduler_(cluster_of(machine, log_, options), scheduler_options()),
      requests_(machine, cluster_, log_, options),
      numbers_(cluster_, options.blocks.has_value()),
      capacity_(machine, scheduler_, numbers_),
      arrivals_(log_, outcome.arrivals),
      room_(options, outcome, site, requests_, scheduler_),
      gauges_(options, machine, outcome, scheduler_, requests_, capacity_),
      last_end_(origin_),
      states_(log_.jobs.size()) {
  if (options.blocks) elastic_pool_.emplace(*options.blocks, scheduler_, numbers_, origin_);
  if (options.scale)
    frequencies_.emplace(machine, cluster_, numbers_, origin_,
                         [this](JobId job, Time end) { set_end(index_of(job), end); });
  refusals_at_last_ = refusals_at_first_ = refusals();
  if (!machine.changes.empty()) {
    capacity_.change_until(horizon - Duration{1}, now_);
    refusals_at_last_ = refusals();
    capacity_.rewind();
  }
  if (!log_.snapshot) {
    for (const MaintenanceWindow& window : site.maintenance) scheduler_.handle(now_, window);
    run_passes();
  }
}

// Jobs on few nodes have the least choice, so they are seated first.
void Simulation::begin_forecast() {
  const Snapshot& snapshot = *log_.snapshot;
  gauges_.begin_at(now_ = snapshot.now);
  scheduler_.pass(now_);
  std::multimap<Amount, std::uint32_t> by_width;
  for (const auto& [job, nodes] : snapshot.node_lists)
    by_width.emplace(log_.demands[log_.jobs[job].demand].instances, job);
  for (const auto& [width, job] : by_width) {
    const LoggedJob& logged = log_.jobs[job];
    Seating seating = seat_on(cluster_, requests_[logged], snapshot.node_lists.at(job));
    if (!seating.is_exact) roughly_seated_.insert(job);
    const Time start = logged.submit + Duration{logged.recorded_wait};
    const Time end = std::clamp(start + logged.estimate, now_ + Duration{1}, horizon);
    scheduler_.handle(now_, event::Adopt{JobId{job},
                                         std::move(seating.claims),
                                         {},
                                         end,
                                         site_.owner_of(log_, logged),
                                         size_of(log_.demands[logged.demand])});
    note_started({JobId{job}}, start);
    set_end(job, end);
  }
  for (const MaintenanceWindow& window : site_.maintenance) scheduler_.handle(now_, window);
  step();
  WaitReasons reasons(scheduler_, requests_, log_);
  for (std::uint32_t job = 0; job < states_.size(); ++job)
    if (!snapshot.node_lists.contains(job))
      outcome_.forecast.push_back({job, states_[job] == State::waiting   ? reasons.of(job)
                                        : states_[job] == State::running ? "nothing"
                                                                         : "its begin time"});
}

// Unlike the scheduler, the simulator knows which nodes will never be up. So it judges by itself
// which jobs can never run.
SchedulerOptions Simulation::scheduler_options() {
  SchedulerOptions options{.backfill = options_.backfill,
                           .backfill_depth = options_.backfill_depth.value_or(SIZE_MAX),
                           .rejects_unsatisfiable = false,
                           .rules = site_.rules};
  if (options_.scale) options.mhz_of = [this](JobId job) { return target_mhz(job); };
  return options;
}

std::vector<std::string> Simulation::refusals() const {
  std::vector<std::string> by_kind;
  for (const JobKind& kind : requests_.kinds())
    by_kind.push_back(elastic_pool_ ? "" : refusal_of(cluster_, kind));
  return by_kind;
}

void Simulation::run() {
  if (log_.snapshot) begin_forecast();
  for (Time next; (next = next_instant()) != never;) {
    if (next >= horizon) throw InputError(log_.file, "the run goes on past 100 years from time 0");
    gauges_.read_until(next, room_.jobs());
    now_ = next;
    step();
  }
}

Time Simulation::pass_due_at(Time time) const {
  const Duration interval = options_.pass_interval;
  return interval <= Duration{1} ? time : time + (interval - (time - epoch) % interval) % interval;
}

Time Simulation::next_instant() {
  while (!alarms_.empty() && !is_live(alarms_.top())) alarms_.pop();
  Time next =
      std::min(arrivals_.next().value_or(never), alarms_.empty() ? never : alarms_.top().first);
  if (elastic_pool_) next = std::min(next, elastic_pool_->next_event());
  const Time planned = std::min(capacity_.next_change(), pass_due_at(scheduler_.next_wakeup()));
  return planned < horizon ? std::min(next, planned) : next;
}

void Simulation::step() {
  end_jobs();
  if (elastic_pool_) elastic_pool_->bring_up(now_);
  admit_jobs();
  if (capacity_.next_change() <= now_) change_capacity();
  run_passes();
  if (elastic_pool_) {
    elastic_pool_->decide(now_, running_ + std::ssize(room_.jobs()), arrivals_.next().has_value());
    if (scheduler_.next_wakeup() <= now_) run_passes();
  }
  if (options_.verify) verify_totals(cluster_.ledger());
}

void Simulation::run_passes() {
  if (pass_due_at(now_) != now_) return;
  do {
    for (const Decision& decision : scheduler_.pass(now_))
      std::visit([this](const auto& each) { this->carry_out(each); }, decision);
  } while (scheduler_.next_wakeup() <= now_);
}

void Simulation::set_end(std::uint32_t job, Time end) {
  if (std::exchange(outcome_.jobs[job].end, end) != end) alarms_.emplace(end, job);
}

void Simulation::end_jobs() {
  while (!alarms_.empty() && alarms_.top().first <= now_) {
    const Alarm alarm = alarms_.top();
    alarms_.pop();
    if (!is_live(alarm)) continue;
    const std::uint32_t job = alarm.second;
    stop(job);
    scheduler_.handle(now_, event::Ended{JobId{job}});
    settle(job, State::finished);
    room_.note_finished(job, now_);
    arrivals_.note_ended(job);
    gauges_.note_job_ended();
    last_end_ = now_;
  }
}

void Simulation::stop(std::uint32_t job) {
  if (frequencies_) frequencies_->stop(now_, JobId{job}, shares_of(job).front().first_node);
  if (elastic_pool_) elastic_pool_->note_ended(shares_of(job).front().first_node, now_);
  --running_;
}

void Simulation::settle(std::uint32_t job, State state) {
  states_[job] = state;
  if (observer_.job_done) observer_.job_done();
}

void Simulation::admit_jobs() {
  for (const std::uint32_t job : arrivals_.take_ready(now_)) {
    if (!fits(refusals_at_first_, job)) {
      settle(job, State::too_large);
    } else if (is_cut_off(job)) {
      settle(job, State::cut_off);
    } else {
      states_[job] = State::waiting;
      room_.submit(job, now_);
      gauges_.note_ready(job, now_ - outcome_.arrivals[job]);
    }
  }
}

void Simulation::change_capacity() {
  capacity_.change_until(now_, now_);
  if (capacity_.next_change() < horizon) return;
  for (const std::uint32_t job : std::vector(room_.jobs().begin(), room_.jobs().end())) {
    if (!is_cut_off(job)) continue;
    room_.cancel(job, now_);
    settle(job, State::cut_off);
  }
}

void Simulation::carry_out(const decision::Evict& evict) {
  const std::uint32_t job = index_of(evict.job);
  const Demand& demand = log_.demands[log_.jobs[job].demand];
  const double gpus = demand.jobspec ? holding(cluster_, evict.job, cluster_.graph().gpu_type())
                                     : double(demand.total_gpus()) / hundredths_in_one;
  lost_gpu_seconds_ += double((now_ - outcome_.jobs[job].start).count()) * gpus;
  ++evictions_;
  stop(job);
  outcome_.jobs[job] = {};
  if (is_cut_off(job)) {
    scheduler_.handle(now_, event::Ended{evict.job});
    return settle(job, State::cut_off);
  }
  states_[job] = State::waiting;
  room_.requeue(job, now_);
}

void Simulation::carry_out(const decision::Reject& reject) {
  if (reject.limit.empty()) throw InputError(reject.cause);
  const std::uint32_t job = index_of(reject.job);
  room_.leave(job);
  limits_passed_[job] = reject.limit;
  settle(job, State::refused);
}

void Simulation::carry_out(const decision::Reserve& reserve) const {
  if (observer_.job_reserved && reserve.start < horizon)
    observer_.job_reserved(index_of(reserve.job), reserve.start);
}

Amount Simulation::target_mhz(JobId job) const {
  const Amount full_speed = frequencies_->full_speed();
  if (!*options_.scale) return full_speed;
  return room_.critical_test().target_speed(log_.jobs[index_of(job)].estimate, full_speed);
}

void Simulation::note_started(const decision::Start& start, Time time) {
  const std::uint32_t job = index_of(start.job);
  states_[job] = State::running;
  ++running_;
  JobResult& result = outcome_.jobs[job];
  result.start = time;
  result.first_share = outcome_.shares.size();
  const bool is_gang = requests_[log_.jobs[job]].is_gang;
  numbers_.append_shares(start.job, std::span(start.slots).first(is_gang ? start.slots.size() : 0),
                         outcome_.shares);
  result.share_count = outcome_.shares.size() - result.first_share;
}

void Simulation::carry_out(const decision::Start& start) {
  const std::uint32_t job = index_of(start.job);
  room_.leave(job);
  note_started(start, now_);
  const auto shares = shares_of(job);
  if (elastic_pool_) elastic_pool_->note_started(shares.front().first_node);
  if (!frequencies_) {
    set_end(job, now_ + log_.jobs[job].duration);
    return;
  }
  if (shares.size() != 1 || shares.front().nodes != 1)
    throw InputError(log_.file, log_.jobs[job].line,
                     "frequency scaling takes only jobs that lie on one node");
  outcome_.jobs[job].mhz = std::int32_t(frequencies_->start(
      now_, start.job, shares.front().first_node, log_.jobs[job].duration, target_mhz(start.job)));
}

// For a job that has not finished: "that follow a job that never ran".
std::string Simulation::why_never_ran(std::uint32_t job) const {
  switch (states_[job]) {
    case State::too_large: return refusal(refusals_at_first_, job);
    case State::cut_off:
      return refusal(refusals_at_last_, job) + " after the last change of capacity";
    case State::refused: return "past " + limits_passed_.at(job);
    case State::not_ready:
      return log_.snapshot ? "with a hold or a dependency" : "that follow a job that never ran";
    default: return "for which the match policy found no place";
  }
}

void Simulation::tally_jobs() {
  JobTallies never_ran(log_, outcome_.never_ran), approximated(log_, outcome_.approximated);
  for (std::uint32_t job = 0; job < states_.size(); ++job) {
    if (states_[job] != State::finished)
      never_ran.count(job, why_never_ran(job));
    else
      for (const std::string& reason : requests_.approximations(log_.jobs[job]))
        approximated.count(job, reason);
  }
  for (const std::uint32_t job : roughly_seated_)
    approximated.count(job, "that did not fit on the nodes listed, and so hold all of them");
  for (auto& [job, reason] : outcome_.forecast)
    if (states_[job] != State::finished) reason = "no start in sight: a job " + why_never_ran(job);
  std::ranges::stable_sort(outcome_.forecast, {}, [&](const Expectation& each) {
    return outcome_.jobs[each.job].ran() ? outcome_.jobs[each.job].start : horizon;
  });
}

void Simulation::sum_up() {
  tally_jobs();
  const Ledger& ledger = cluster_.ledger();
  for (const TreePosition node : elastic_pool_ ? std::span<const TreePosition>{} : numbers_.nodes())
    outcome_.node_names.push_back(ledger.graph().name(ledger.tree().vertex(node)));

  std::vector<Figure>& totals = outcome_.totals = job_totals(outcome_, origin_);
  gauges_.write_into(outcome_);
  using enum Figure::Unit;
  if (!options_.capacity.empty() || options_.gpu_shares == "pooled") {
    totals.push_back({"evictions", "evictions", count, double(evictions_)});
    totals.push_back({"lost_gpu_seconds", "GPU-seconds lost", count, lost_gpu_seconds_});
  }
  if (elastic_pool_) {
    outcome_.node_names = elastic_pool_->names();
    totals.push_back(
        {"block_seconds", "block-seconds", count, double(elastic_pool_->cost().count())});
    totals.push_back(
        {"blocks_requested", "blocks requested", count, double(elastic_pool_->requested())});
  }
  if (frequencies_) {
    outcome_.has_mhz = true;
    totals.push_back({"energy_joules", "energy", joules, frequencies_->joules_until(last_end_)});
  }
  std::ranges::move(recorded_totals(outcome_), std::back_inserter(totals));
  if (!options_.by.empty()) outcome_.groups = group_totals(outcome_, outcome_.by = options_.by);
}

}  // namespace

Outcome simulate(const Options& options, std::shared_ptr<const JobLog> log, const Machine& machine,
                 const Observer& observer) {
  require_columns(options, *log, machine);
  require_grouping(*log, options.by);
  const Site site = load_site(options, *log, machine);
  Options in_force = options;
  in_force.queue_order = site.queue_order;
  const bool drops_models = in_force.gpu_type_match != "any" && lacks_gpu_models(machine, *log);
  if (drops_models) in_force.gpu_type_match = "any";
  Outcome outcome{.options = describe(in_force),
                  .unused_node_columns = machine.unused_node_columns,
                  .unused_capacity_columns = machine.unused_capacity_columns,
                  .lacks_gpu_models = drops_models,
                  .log = with_capped_limits(std::move(log), site, options.max_time),
                  .unlisted = site.unlisted,
                  .not_modelled = {site.not_modelled.begin(), site.not_modelled.end()}};
  outcome.arrivals = arrivals_under(*outcome.log, in_force.load);
  outcome.jobs.resize(outcome.arrivals.size());
  Simulation simulation(in_force, machine, site, observer, outcome);
  simulation.run();
  simulation.sum_up();
  return outcome;
}

}  // namespace canopy::sim
