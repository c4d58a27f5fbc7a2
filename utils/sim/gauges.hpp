// Reads the state of a run between two instants: what is in use, and what jobs wait for.
#pragma once

#include <map>
#include <random>

#include "utils/sim/capacity.hpp"
#include "utils/sim/history.hpp"
#include "utils/sim/stranded_gpus.hpp"
#include "utils/sim/wait_reasons.hpp"

namespace canopy::sim {

class Gauges {
 public:
  Gauges(const Options& options, const Machine& machine, const Outcome& outcome,
         Scheduler& scheduler, const Requests& requests, const Capacity& capacity,
         const NodeNumbers& numbers)
      : log_(*outcome.log),
        scheduler_(scheduler),
        requests_(requests),
        capacity_(capacity),
        keeps_history_(options.keeps_history),
        names_(types_that_count(machine, log_)),
        uses_(names_.size()),
        history_(names_, std::ranges::min(outcome.arrivals), keeps_history_),
        stranded_(cluster_, numbers, requests, log_),
        changes_(machine.changes),
        node_count_(numbers.nodes().size()) {}

  // What came before is not known.
  void begin_at(Time time) { history_ = History(names_, time, keeps_history_); }

  // Nothing has changed since the last call, and nothing will before `end`.
  void read_until(Time end, std::span<const std::uint32_t> waiting) {
    types_.resize(names_.size(), no_type);
    for (std::size_t i = 0; i < types_.size(); ++i) {
      if (types_[i] == no_type) types_[i] = cluster_.graph().type_or_none(names_[i]);
      const Amount size = cluster_.tree().class_of(root_position).total(types_[i]);
      const Amount booked = cluster_.booked_now(types_[i]);
      const Amount withheld =
          capacity_.withheld(types_[i]) + cluster_.in_maintenance_now(types_[i]);
      uses_[i] = {double(booked - withheld), double(size - withheld)};
    }
    history_.record(end, waiting.size(), uses_, stranded_.counts() ? stranded_now() : 0);
    if (keeps_history_ && !waiting.empty()) sample(waiting);
  }

  // The queue does not see a job until it is ready, so the time before that is counted here.
  void note_ready(std::uint32_t job, Duration since_arrival) {
    if (!keeps_history_ || since_arrival <= Duration{0}) return;
    // Only a jobspec has a begin time, only sacct shows holds, and only other logs have `after`.
    const bool has_jobspec = log_.demands[log_.jobs[job].demand].jobspec != nullptr;
    const char* const cause = has_jobspec          ? "their begin time"
                              : log_.holds.empty() ? "jobs that they follow"
                                                   : "their Eligible time";
    waits_[cause] += double(since_arrival.count());
  }

  void note_changed(std::span<const NodeRun> nodes) {
    for (const NodeRun run : nodes) stranded_.note_changed(run);
  }
  void note_job_ended() { history_.note_job_ended(); }

  void write_into(Outcome& outcome) const {
    history_.append_utilisation(outcome.totals);
    if (stranded_.counts())
      outcome.totals.push_back(
          {"stranded_gpus", "mean GPUs stranded", Figure::Unit::ratio, history_.mean_stranded()});
    if (!keeps_history_) return;
    outcome.series = history_.series();
    for (const auto& [cause, seconds] : waits_) outcome.waits.push_back({cause, seconds});
    std::ranges::stable_sort(outcome.waits, std::greater{}, &WaitCause::seconds);
  }

 private:
  static std::vector<std::string> types_that_count(const Machine& machine, const JobLog& log) {
    std::vector<std::string> names{"core"};
    if (machine.graph.find_type("gpu")) names.emplace_back("gpu");
    for (const char* part : {"shard", "mps"})
      if (machine.site && machine.graph.find_type(part)) names.emplace_back(part);
    const auto may_take_memory = [](const Demand& each) {
      return each.asks_for_memory() || each.jobspec;
    };
    if (machine.graph.find_type("memory") && !machine.has_unbounded_memory &&
        std::ranges::any_of(log.demands, may_take_memory))
      names.emplace_back("memory");
    return names;
  }

  double stranded_now() {
    for (; !changes_.empty() && changes_.front().time < capacity_.next_change();
         changes_ = changes_.subspan(1))
      stranded_.note_changed({changes_.front().node});
    if (std::exchange(maintenance_edge_, cluster_.next_maintenance_edge()) <= cluster_.now())
      stranded_.note_changed({0, node_count_});
    return stranded_.now();
  }

  // The queue is sampled each time that the waiting has grown by a small share, so the number of
  // samples goes with the logarithm of the log's length. Greater growth takes more jobs.
  void sample(std::span<const std::uint32_t> waiting) {
    constexpr double least_growth = 0.003;
    const double growth = history_.waited() - sampled_;
    if (growth <= sampled_ * least_growth) return;
    sampled_ += growth;
    const auto count =
        std::clamp<std::size_t>(std::size_t(growth / (sampled_ * least_growth)), 1, waiting.size());
    const std::size_t first = draws_();
    WaitReasons reasons(scheduler_, requests_, log_);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t job = waiting[(first + i * waiting.size() / count) % waiting.size()];
      waits_[reasons.of(job)] += growth / double(count);
    }
  }

  const JobLog& log_;
  Scheduler& scheduler_;
  const Cluster& cluster_ = scheduler_.cluster();
  const Requests& requests_;
  const Capacity& capacity_;
  bool keeps_history_;
  std::vector<std::string> names_;
  std::vector<TypeId> types_;  // elastic blocks bring theirs only when the first is up
  std::vector<History::Use> uses_;
  History history_;
  StrandedGpus stranded_;
  std::span<const CapacityChange> changes_;  // that it has not been told of
  std::uint32_t node_count_;
  Time maintenance_edge_ = horizon;
  std::minstd_rand draws_;
  double sampled_ = 0;
  std::map<std::string, double> waits_;
};

}  // namespace canopy::sim
