#include "utils/sim/simulation.hpp"

#include "match/schedule/verification.hpp"
#include "resource/error.hpp"
#include "utils/sim/needs.hpp"
#include "utils/sim/shortage.hpp"
#include "utils/sim/totals.hpp"

namespace canopy::sim {
namespace {

Site checked_site(const Options& options, const JobLog& log, const Machine& machine) {
  require_columns(options, log, machine);
  require_grouping(log, options.by);
  return load_site(options, log, machine);
}

Options in_force(Options options, const JobLog& log, const Machine& machine, const Site& site) {
  options.queue_order = site.queue_order;
  if (options.gpu_type_match != "any" && lacks_gpu_models(machine, log))
    options.gpu_type_match = "any";
  return options;
}

Outcome blank_outcome(const Options& options, std::shared_ptr<const JobLog> log,
                      const Machine& machine, const Site& site) {
  Outcome outcome{.options = describe(options),
                  .unused_node_columns = machine.unused_node_columns,
                  .unused_capacity_columns = machine.unused_capacity_columns,
                  .log = with_capped_limits(std::move(log), site, options.max_time),
                  .unlisted = site.unlisted,
                  .not_modelled = {site.not_modelled.begin(), site.not_modelled.end()}};
  outcome.arrivals = arrivals_under(*outcome.log, options.load);
  outcome.jobs.resize(outcome.arrivals.size());
  return outcome;
}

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
                  .verify = options.verify,
                  .ranking = options.ranking},
                 *machine.graph.find_subsystem(containment));
} catch (const InputError& error) {
  throw InputError(machine.file, error.what());
}

}  // namespace

Simulation::Simulation(const Options& options, std::shared_ptr<const JobLog> log,
                       const Machine& machine, Observer observer)
    : site_(checked_site(options, *log, machine)),
      options_(in_force(options, *log, machine, site_)),
      observer_(std::move(observer)),
      shared_outcome_(
          std::make_shared<Outcome>(blank_outcome(options_, std::move(log), machine, site_))),
      log_(*outcome_.log),
      origin_(origin_of(outcome_.arrivals)),
      scheduler_(cluster_of(machine, log_, options_), scheduler_options()),
      requests_(machine, cluster_, log_, options_),
      numbers_(cluster_, options_.blocks.has_value()),
      capacity_(machine, scheduler_, numbers_),
      arrivals_(log_, outcome_.arrivals),
      room_(options_, outcome_, site_, requests_, scheduler_),
      gauges_(options_, machine, outcome_, scheduler_, requests_, capacity_, numbers_),
      last_end_(origin_),
      states_(log_.jobs.size()) {
  if (options_.blocks) elastic_pool_.emplace(*options_.blocks, scheduler_, origin_);
  if (options_.scale)
    frequencies_.emplace(machine, cluster_, numbers_, origin_,
                         [this](JobId job, Time end) { set_end(index_of(job), end); });
  refusals_at_last_ = refusals_at_first_ = refusals();
  if (!machine.changes.empty()) {
    capacity_.change_until(horizon - Duration{1}, now_);
    refusals_at_last_ = refusals();
    capacity_.rewind();
  }
  outcome_.lacks_gpu_models = options_.gpu_type_match != options.gpu_type_match;
  if (log_.snapshot) {
    begin_forecast();
  } else {
    for (const MaintenanceWindow& window : site_.maintenance) scheduler_.handle(now_, window);
    run_passes();
  }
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

void Simulation::run_to_the_end() {
  for (Time next; (next = next_instant()) != never;) step_to(next);
  sum_up();
}

const Instant& Simulation::step_to(Time time) {
  if (time >= horizon) throw InputError(log_.file, "the run goes on past 100 years from time 0");
  gauges_.read_until(time, room_.jobs());
  instant_.time = now_ = time;
  for (auto* jobs : {&instant_.ended, &instant_.queued, &instant_.started, &instant_.evicted})
    jobs->clear();
  step();
  return instant_;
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
  room_.follow_the_clock(now_);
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
    instant_.ended.push_back(job);
    room_.note_finished(job, now_);
    arrivals_.note_ended(job);
    gauges_.note_job_ended();
    last_end_ = now_;
  }
}

void Simulation::stop(std::uint32_t job) {
  if (frequencies_) frequencies_->stop(now_, JobId{job}, shares_of(job).front().first_node);
  if (elastic_pool_) elastic_pool_->note_ended(shares_of(job).front().first_node, now_);
  gauges_.note_changed(shares_of(job));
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
      instant_.queued.push_back(job);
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
  instant_.evicted.push_back(job);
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
  gauges_.note_changed(shares_of(job));
  instant_.started.push_back(job);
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

}  // namespace canopy::sim
