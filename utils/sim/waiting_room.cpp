#include "utils/sim/waiting_room.hpp"

#include <fmt/core.h>

#include <cmath>

#include "resource/text/names.hpp"

namespace canopy::sim {
namespace {

struct Column {
  std::string_view name;
  std::vector<double> JobLog::*cells;
  double JobFacts::*fact;
};

constexpr Column columns[] = {{"user_dur", &JobLog::user_dur, &JobFacts::user_dur},
                              {"group_dur", &JobLog::group_dur, &JobFacts::group_dur},
                              {"group_gpu_dur", &JobLog::group_gpu_dur, &JobFacts::group_gpu_dur},
                              {"priority", &JobLog::priority, &JobFacts::priority}};

}  // namespace

WaitingRoom::WaitingRoom(const Options& options, const Outcome& outcome, const Site& site,
                         const Requests& requests, Scheduler& scheduler)
    : log_(*outcome.log),
      arrivals_(outcome.arrivals),
      site_(site),
      requests_(requests),
      scheduler_(scheduler),
      victim_order_(row_named(victim_orders, options.victim_order, "victim_order")),
      key_(options.queue_key),
      tickets_(log_.jobs.size()) {
  if (key_) return;
  const QueueOrder order = row_named(queue_orders, options.queue_order, "queue_order");
  key_ = order.key;
  follows_critical_test_ = order.follows_critical_test;
  if (!order.needs.empty()) require_column(order.needs);
}

void WaitingRoom::require_column(std::string_view name) const {
  const std::vector<double>& cells = log_.*row_named(columns, name, "column").cells;
  if (cells.empty())
    throw InputError(log_.file, fmt::format("this queue order needs the column {}", name));
  const auto empty = std::ranges::find_if(cells, [](double cell) { return std::isnan(cell); });
  if (empty != cells.end())
    throw InputError(log_.file, log_.jobs[empty - cells.begin()].line,
                     fmt::format("{} is empty, and this queue order needs it", name));
}

double WaitingRoom::key_of(std::uint32_t job, Time now) {
  const LoggedJob& logged = log_.jobs[job];
  const Demand& demand = log_.demands[logged.demand];
  const Owner& owner = log_.owners[logged.owner];
  JobFacts facts{.id = logged.id,
                 .submit = arrivals_[job],
                 .ready = tickets_[job].ready,
                 .duration = logged.duration,
                 .estimate = logged.estimate,
                 .instances = demand.instances,
                 .cpus = double(demand.cpus) / hundredths_in_one,
                 .gpus = double(demand.gpus) / hundredths_in_one,
                 .memory = double(demand.memory),
                 .is_critical = critical_test_.is_critical(logged.estimate),
                 .user = owner.user,
                 .account = owner.account,
                 .partition = owner.partition,
                 .qos = owner.qos,
                 .clock = now};
  for (const Column& column : columns)
    if (!(log_.*column.cells).empty()) facts.*column.fact = (log_.*column.cells)[job];
  const double key = key_(facts);
  if (facts.was_asked_the_time) ageing_[job] = now;
  return key;
}

void WaitingRoom::follow_the_clock(Time now) {
  for (const auto& [job, as_of] : ageing_)
    if (as_of != now) scheduler_.handle(now, event::Reprioritise{JobId{job}, key_of(job, now)});
}

void WaitingRoom::submit(std::uint32_t job, Time now) {
  const LoggedJob& logged = log_.jobs[job];
  tickets_[job].ready = now;
  enter(job);
  event::Submit submit{JobId{job}, requests_[logged].request, logged.estimate, key_of(job, now)};
  if (has_rules_) {
    submit.owner = site_.owner_of(log_, logged);
    submit.size = size_of(log_.demands[logged.demand]);
    if (site_.ages_from_submission)
      submit.submitted = arrivals_[job];
    else if (log_.snapshot)
      submit.submitted = arrivals_[job] + (log_.holds.empty() ? Duration{0} : log_.holds[job]);
  }
  if (victim_order_.key)
    submit.eviction_key = victim_order_.key(log_.demands[logged.demand], logged.duration);
  scheduler_.handle(now, std::move(submit));
}

void WaitingRoom::requeue(std::uint32_t job, Time now) {
  enter(job);
  scheduler_.handle(now, event::Reprioritise{JobId{job}, key_of(job, now)});
  scheduler_.handle(now, event::Requeue{JobId{job}});
}

void WaitingRoom::cancel(std::uint32_t job, Time now) {
  scheduler_.handle(now, event::Cancel{JobId{job}});
  leave(job);
}

void WaitingRoom::enter(std::uint32_t job) {
  tickets_[job].index = jobs_.size();
  jobs_.push_back(job);
  if (follows_critical_test_) by_estimate_.emplace(log_.jobs[job].estimate, job);
}

void WaitingRoom::leave(std::uint32_t job) {
  const std::uint32_t index = tickets_[job].index;
  tickets_[jobs_[index] = jobs_.back()].index = index;
  jobs_.pop_back();
  ageing_.erase(job);
  if (follows_critical_test_) by_estimate_.erase({log_.jobs[job].estimate, job});
}

// Only the jobs that the mean has moved across change their keys.
void WaitingRoom::note_finished(std::uint32_t job, Time now) {
  const Duration before = critical_test_.threshold();
  critical_test_.note_finished(log_.jobs[job].duration);
  if (by_estimate_.empty()) return;
  const auto [low, high] = std::minmax({before, critical_test_.threshold()});
  for (auto each = by_estimate_.lower_bound({low + Duration{1}, 0});
       each != by_estimate_.end() && each->first <= high; ++each)
    scheduler_.handle(now, event::Reprioritise{JobId{each->second}, key_of(each->second, now)});
}

}  // namespace canopy::sim
