#include "utils/sim/simulate.hpp"

#include "utils/sim/simulation.hpp"

namespace canopy::sim {
namespace {

std::shared_ptr<const JobLog> log_of(const Options& options) {
  return std::make_shared<const JobLog>(read_jobs(options.input(options.jobs), options.log));
}

}  // namespace

Outcome simulate(const Options& options, std::shared_ptr<const JobLog> log, const Machine& machine,
                 const Observer& observer) {
  Simulation simulation(options, std::move(log), machine, observer);
  simulation.run_to_the_end();
  return std::move(*simulation.outcome());
}

Outcome simulate(const Options& options, const Observer& observer) {
  const auto log = log_of(options);
  return simulate(options, log, load_machine(options, *log), observer);
}

Replay::Replay(const Options& options, Observer observer) {
  const auto log = log_of(options);
  machine_ = std::make_unique<const Machine>(load_machine(options, *log));
  simulation_ = std::make_unique<Simulation>(options, log, *machine_, std::move(observer));
}

Replay::~Replay() = default;

std::optional<Time> Replay::next_time() {
  const Time next = simulation_->next_instant();
  return next == never ? std::nullopt : std::optional(next);
}

// A step that throws stops halfway through its instant.
void Replay::begin_step() {
  if (std::exchange(is_in_a_step_, true))
    throw InputError("this replay has met an error, and cannot go on");
}

const Instant& Replay::step() {
  const auto next = next_time();
  if (!next) throw InputError("this replay is over");
  begin_step();
  const Instant& instant = simulation_->step_to(*next);
  is_in_a_step_ = false;
  return instant;
}

std::shared_ptr<const Outcome> Replay::finish() {
  begin_step();
  if (!std::exchange(is_summed_up_, true)) simulation_->run_to_the_end();
  is_in_a_step_ = false;
  return simulation_->outcome();
}

Time Replay::now() const { return simulation_->now(); }
const Cluster& Replay::cluster() const { return simulation_->cluster(); }
const Outcome& Replay::outcome() const { return *simulation_->outcome(); }

std::vector<std::uint32_t> Replay::waiting() const {
  std::vector jobs(simulation_->waiting().begin(), simulation_->waiting().end());
  std::ranges::sort(jobs);
  return jobs;
}

// Reservations, lost capacity and maintenance are bookings too.
std::vector<std::uint32_t> Replay::running() const {
  std::vector<std::uint32_t> jobs;
  for (const auto& [job, booking] : cluster().ledger().bookings())
    if (std::size_t(job) < outcome().jobs.size() && simulation_->is_running(index_of(job)))
      jobs.push_back(index_of(job));
  std::ranges::sort(jobs);
  return jobs;
}

std::string Replay::why_waits(std::uint32_t job) {
  if (job >= outcome().jobs.size() || !simulation_->is_waiting(job))
    throw InputError("that job does not wait");
  return simulation_->wait_reasons().of(job);
}

}  // namespace canopy::sim
