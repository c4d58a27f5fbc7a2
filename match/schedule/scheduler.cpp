#include "match/schedule/scheduler.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "match/explain/explanation.hpp"
#include "match/schedule/dispatcher.hpp"
#include "match/schedule/eviction.hpp"
#include "resource/text/names.hpp"

namespace canopy {

using Stage = Job::Stage;

class Scheduler::State {
 public:
  State(Cluster cluster, SchedulerOptions options)
      : cluster_(std::move(cluster)),
        options_(std::move(options)),
        backfill_(row_named(backfills(), options_.backfill, "backfill")),
        accounts_(options_.rules),
        dispatcher_(cluster_, jobs_, accounts_, backfill_.reserves, options_),
        queue_(backfill_.make(dispatcher_, {accounts_.offsets()}, options_.backfill_depth)) {
    if (!cluster_.ledger().bookings().empty())
      throw InputError("a scheduler needs a cluster without jobs; adopt those that run");
  }

  const Cluster& cluster() const { return cluster_; }
  std::size_t job_count() const { return jobs_.all().size(); }

  void handle(Time now, Event&& event) {
    advance(now);
    std::visit([this](auto& each) { on(std::move(each)); }, event);
    has_work_ = true;
  }

  const std::vector<Decision>& pass(Time now, Budget budget) {
    advance(now);
    catch_up_with_the_clock();
    hand_over_rejections();
    // The host frees the victim's resources before anything is planned around them.
    may_be_overfull_ = may_be_overfull_ && !cluster_.overfull_nodes().empty();
    if (const auto victim =
            may_be_overfull_ && may_evict_ ? next_victim(cluster_, jobs_) : std::nullopt) {
      jobs_[*victim].is_evicted = true;
      dispatcher_.decide(decision::Evict{*victim});
      has_work_ = true;
      return dispatcher_.take_decisions();
    }
    queue_those_that_may_go();
    if (accounts_.renew(cluster_.now())) queue_->note_reordered();
    while (const auto aged = accounts_.take_aged(cluster_.now())) place_again(jobs_[*aged]);
    dispatcher_.set_budget(budget);
    has_work_ = !queue_->pass(cluster_.now());
    for (decision::Reject& failure : dispatcher_.take_failures()) reject(std::move(failure));
    hand_over_rejections();
    if (const std::exception_ptr fault = dispatcher_.take_fault()) {
      take_back_the_pass();
      std::rethrow_exception(fault);
    }
    return dispatcher_.take_decisions();
  }

  Time next_wakeup() const {
    if (has_work_ || accounts_.quotas().has_loose() || dispatcher_.stuck_jobs().are_loose())
      return cluster_.now();
    Time next = std::min(queue_->next_start(), cluster_.next_maintenance_edge());
    if (!deferred_.empty()) next = std::min(next, deferred_.begin()->first);
    // Renewals count only while something is to end, or they would go on for ever.
    if (const auto end = cluster_.ledger().first_end())
      next = std::min({next, end->first, accounts_.next_renewal()});
    return next;
  }

  Explanation explain(JobId id) {
    const auto trial = trial_for(id);
    const Job& job = jobs_[id];
    Jobspec jobspec = jobspec_of(job.request);
    jobspec.duration = job.entry.estimate;
    jobspec.begin = job.not_before;
    return cluster_.explain(cluster_.request(jobspec), /*suggests=*/false);
  }

  std::string limit_in_the_way(JobId id) {
    const Job& job = jobs_[id];
    if (!job.bill || cluster_.ledger().is_live(id)) return {};
    return Quotas::obstacle(job.bill->payer.binds, job.bill->size);
  }

  std::unique_ptr<Trial> trial_for(JobId id) {
    const Job& job = jobs_[id];
    if (job.stage == Stage::running)
      throw InputError(fmt::format("job {} does not wait", number_of(id)));
    catch_up_with_the_clock();
    auto trial = std::make_unique<Trial>(cluster_, Timing{job.entry.estimate});
    trial->lift(id);
    return trial;
  }

  void advance(Time now) {
    if (now <= cluster_.now()) return;
    if (cluster_.next_maintenance_edge() <= now) {
      note_gained();
      has_work_ = true;
    }
    cluster_.advance(now);
  }

 private:
  // The host never hears of these starts, so the jobs wait again. A composer has been told of its.
  void take_back_the_pass() {
    for (const Decision& decision : dispatcher_.take_decisions()) {
      const auto* const start = std::get_if<decision::Start>(&decision);
      if (start && jobs_[start->job].request)
        on(event::Requeue{start->job});
      else if (!std::holds_alternative<decision::Reserve>(decision))
        dispatcher_.decide(decision);
    }
    queue_->drop_reservations();
    note_gained();
    has_work_ = true;
  }

  void on(event::Submit&& submit) {
    jobs_.require_new(submit.job);
    if (!submit.request)
      throw InputError(fmt::format("job {} has no request", number_of(submit.job)));
    Job& job =
        add({.entry = {.job = submit.job,
                       .estimate = std::clamp(submit.estimate, Duration{1}, horizon - epoch)},
             .request = std::move(submit.request),
             .composer = std::move(submit.composer),
             .submitted = submit.submitted,
             .eviction_key = submit.eviction_key},
            submit.owner, submit.size, submit.queue);
    set_key(job, submit.key);
    may_evict_ |= submit.eviction_key.has_value();
    wait(job, submit.not_before);
    if (const std::string limit = job.bill ? accounts_.submit(*job.bill) : ""; !limit.empty())
      return reject({submit.job, "it passes " + limit, limit});
    reject_if_unsatisfiable(job);
  }

  void on(event::Cancel cancel) {
    Job& job = jobs_[cancel.job];
    if (job.stage == Stage::running)
      job.is_cancelled = true;
    else
      forget(job);
  }

  void on(event::Ended ended) { forget(jobs_[ended.job]); }

  void on(const event::Released& released) {
    Job& job = running(released.job);
    std::vector<TreePosition> tops;
    for (const VertexId vertex : released.vertices)
      if (const TreePosition top = cluster_.tree().position_of(vertex); top != nowhere)
        tops.push_back(top);
    if (!cluster_.release_part(released.job, tops, /*with_subtrees=*/true)) forget(job);
    note_gained();
  }

  void on(event::SetEnd change) {
    running(change.job).overdue_since = horizon;
    const Time end = std::clamp(change.end, cluster_.now() + Duration{1}, horizon);
    const Time booked = cluster_.ledger().find(change.job)->plan.window.end;
    if (end != booked) extend(change.job, end);
    if (end < booked) booked == horizon ? note_gained() : queue_->note_freed();
  }

  void on(event::Reprioritise change) {
    Job& job = jobs_[change.job];
    set_key(job, change.key);
  }

  void on(event::Requeue requeue) {
    Job& job = jobs_[requeue.job];
    if (job.stage != Stage::running || !job.request)
      throw InputError(
          fmt::format("job {} is not one that the scheduler has started", number_of(requeue.job)));
    if (job.is_cancelled) return forget(job);
    withdraw(job);
    job.is_evicted = false;
    if (job.bill) accounts_.enter_line(*job.bill, cluster_.now());
    wait(job, requeue.not_before);
    reject_if_unsatisfiable(job);
  }

  void on(event::Adopt adopt) {
    jobs_.require_new(adopt.job);
    catch_up_with_the_clock();
    const Window window{epoch, std::clamp(adopt.end, cluster_.now() + Duration{1}, horizon)};
    Plan plan{window, arrange_claims(cluster_.tree(), std::move(adopt.claims))};
    replan_if(cluster_.adopt(adopt.job, std::move(plan), std::move(adopt.portions)));
    may_be_overfull_ = true;
    Job& job = add({.entry = {.job = adopt.job}}, adopt.owner, adopt.size, {});
    if (job.bill) accounts_.submit(*job.bill);
    dispatcher_.count_under_way(job, 1);
    dispatcher_.note_running(job);
  }

  void on(const event::SetStatus& change) {
    replan_if(cluster_.set_status(change.vertices, change.status));
    if (change.status == Status::up) note_gained();
  }

  void on(const TopologyChange& change) {
    const Affected affected = cluster_.apply(change);
    // The slots of a reservation name positions, which may have moved.
    const auto has_slots = [](const auto& each) { return !each.second.slots.empty(); };
    if (!affected.empty() || (backfill_.reserves && std::ranges::any_of(jobs_.all(), has_slots)))
      queue_->drop_reservations();
    note_gained();
    if (!change.leaving.empty()) reject_all_unsatisfiable();
  }

  void on(const event::SetProperties& change) {
    for (const auto& [vertex, properties] : change.vertices) {
      for (const auto& [key, value] : Properties(cluster_.graph().properties(vertex)))
        if (!properties.contains(key)) cluster_.set_property(vertex, key, std::nullopt);
      for (const auto& [key, value] : properties) cluster_.set_property(vertex, key, value);
    }
    queue_->drop_reservations();
    note_gained();
    reject_all_unsatisfiable();
  }

  void on(MaintenanceWindow&& window) {
    replan_if(cluster_.schedule_maintenance(std::move(window)));
  }

  void on(event::Reconsider /*event*/) { note_gained(); }

  // More than the end of a job that was to end anyway, which cannot help one that is stuck.
  void note_gained() {
    queue_->note_freed();
    dispatcher_.stuck_jobs().loosen();
  }

  Job& running(JobId id) {
    if (jobs_[id].stage != Stage::running)
      throw InputError(fmt::format("job {} does not run", number_of(id)));
    return jobs_[id];
  }

  void extend(JobId job, Time end) {
    replan_if(cluster_.extend(job, end));
    may_be_overfull_ = true;
  }

  void reject_all_unsatisfiable() {
    if (!options_.rejects_unsatisfiable) return;
    std::set<JobId> waiting;
    for (const auto& [id, job] : jobs_.all())
      if (job.stage != Stage::running) waiting.insert(id);
    for (const JobId id : waiting) reject_if_unsatisfiable(jobs_[id]);
  }

  // A key of NaN comes last.
  void set_key(Job& job, double key) {
    Waiting moved = job.entry;
    moved.key = std::isnan(key) ? std::numeric_limits<double>::infinity() : key;
    if (!job.bill) return move(job, moved);
    job.bill->key = moved.key;
    if (job.stage != Stage::running) place_again(job);
  }

  void place_again(Job& job) {
    Waiting moved = job.entry;
    accounts_.place(*job.bill, moved, cluster_.now());
    if (!job.bill->held_by) return move(job, moved);
    withdraw(job);
    wait(job, epoch);
  }

  void move(Job& job, const Waiting& moved) {
    if (job.stage == Stage::queued) queue_->move(job.entry, moved);
    job.entry = moved;
  }

  Job& add(Job&& job, const Owner& owner, const JobSize& size, const std::string& queue) {
    if ((job.bill = accounts_.open(owner, size, job.entry.estimate)))
      accounts_.enter_line(*job.bill, cluster_.now());
    return jobs_.add(std::move(job), queue);
  }

  void wait(Job& job, Time not_before) {
    job.not_before = not_before;
    job.stage = not_before > cluster_.now() ? Stage::deferred : Stage::queued;
    if (job.stage == Stage::deferred) return void(deferred_.emplace(not_before, job.entry.job));
    if (Bill* bill = job.bill.get()) {
      bill->held_by = nullptr;
      if (bill->ages_from == horizon) bill->ages_from = job.submitted.value_or(cluster_.now());
      accounts_.place(*bill, job.entry, cluster_.now());
    }
    queue_->add(job.entry);
  }

  // Takes the job out of the stage that it is in.
  void withdraw(Job& job) {
    switch (job.stage) {
      case Stage::deferred: deferred_.erase({job.not_before, job.entry.job}); break;
      case Stage::queued: queue_->remove(job.entry); break;
      case Stage::set_aside:
        if (job.bill && job.bill->held_by)
          Quotas::let_go(*std::exchange(job.bill->held_by, nullptr), job.entry);
        break;
      case Stage::rejected: rejections_.erase(job.entry.job); break;
      case Stage::stuck: dispatcher_.stuck_jobs().remove(job.entry); break;
      case Stage::running:
        if (may_be_overfull_ || has_no_end(job)) note_gained();
        dispatcher_.stop(job);
        queue_->note_freed();
    }
  }

  bool has_no_end(const Job& job) const {
    if (!options_.sets_aside_stuck_jobs) return false;
    const Booking* const booking = cluster_.ledger().find(job.entry.job);
    return booking && booking->plan.window.end == horizon;
  }

  void forget(Job& job) {
    if (job.bill && job.stage != Stage::running) accounts_.leave_line(*job.bill, job.entry.job);
    withdraw(job);
    if (job.bill) accounts_.close(*job.bill);
    jobs_.remove(job.entry.job);
  }

  // The job is known until a pass has told the host, which may have more to say about it first.
  void reject(decision::Reject rejection) {
    Job& job = jobs_[rejection.job];
    withdraw(job);
    job.stage = Stage::rejected;
    rejections_.emplace(job.entry.job, std::move(rejection));
  }

  void hand_over_rejections() {
    if (rejections_.empty()) return;
    for (auto& [job, rejection] : std::exchange(rejections_, {})) {
      forget(jobs_[job]);
      dispatcher_.decide(std::move(rejection));
    }
  }

  void reject_if_unsatisfiable(const Job& job) try {
    if (options_.rejects_unsatisfiable && !cluster_.is_satisfiable(job.request))
      reject({job.entry.job,
              "the machine could not hold it even with no other job and everything up"});
  } catch (const InputError& error) {
    reject({job.entry.job, error.what()});
  }

  // If only the reservations that are hit were made anew, they would fall behind all the others.
  void replan_if(const Affected& affected) {
    if (!affected.empty()) queue_->drop_reservations();
  }

  void catch_up_with_the_clock() {
    const Time now = cluster_.now();
    // A pass has come late, so a job that starts now would outlast its reservation.
    if (queue_->next_start() < now) queue_->drop_reservations();
    for (auto end = cluster_.ledger().first_end(); end && end->first <= now;
         end = cluster_.ledger().first_end()) {
      Job& job = jobs_[end->second];
      job.overdue_since = std::min(job.overdue_since, end->first);
      extend(end->second, std::min(now + time_still_needed(job), horizon));
    }
  }

  // Nobody knows by how much an estimate was short, so the time that the job has had is doubled. Of
  // a job that is being stopped, it is the time that stopping it has taken.
  Duration time_still_needed(const Job& job) const {
    constexpr Duration usual_cleanup{10};
    return options_.enforces_estimates ? std::max(cluster_.now() - job.overdue_since, usual_cleanup)
                                       : std::max(cluster_.now() - job.started, Duration{1});
  }

  void queue_those_that_may_go() {
    while (!deferred_.empty() && deferred_.begin()->first <= cluster_.now())
      wait(jobs_[deferred_.extract(deferred_.begin()).value().second], epoch);
    if (StuckJobs& stuck = dispatcher_.stuck_jobs(); stuck.are_loose()) {
      for (const JobId job : stuck.take_all()) wait(jobs_[job], epoch);
      queue_->note_freed();
    }
    if (!accounts_.quotas().has_loose()) return;
    for (const JobId job : accounts_.quotas().take_loose()) wait(jobs_[job], epoch);
  }

  Cluster cluster_;
  const SchedulerOptions options_;
  const Backfill& backfill_;
  JobTable jobs_;
  Accounts accounts_;
  Dispatcher dispatcher_;
  std::unique_ptr<Queue> queue_;
  std::set<std::pair<Time, JobId>> deferred_;
  std::map<JobId, decision::Reject> rejections_;
  bool has_work_ = false, may_be_overfull_ = false, may_evict_ = false;
};

Scheduler::Scheduler(Cluster cluster, SchedulerOptions options)
    : state_(std::make_unique<State>(std::move(cluster), std::move(options))) {}
Scheduler::Scheduler(Scheduler&&) noexcept = default;
Scheduler& Scheduler::operator=(Scheduler&&) noexcept = default;
Scheduler::~Scheduler() = default;

const Cluster& Scheduler::cluster() const { return state_->cluster(); }
std::size_t Scheduler::job_count() const { return state_->job_count(); }
void Scheduler::advance(Time now) { state_->advance(now); }
void Scheduler::handle(Time now, Event event) { state_->handle(now, std::move(event)); }
const std::vector<Decision>& Scheduler::pass(Time now, Budget budget) {
  return state_->pass(now, budget);
}
Time Scheduler::next_wakeup() const { return state_->next_wakeup(); }
Explanation Scheduler::explain(JobId job) { return state_->explain(job); }
std::string Scheduler::limit_in_the_way(JobId job) { return state_->limit_in_the_way(job); }
std::unique_ptr<Trial> Scheduler::trial_for(JobId job) { return state_->trial_for(job); }

}  // namespace canopy
