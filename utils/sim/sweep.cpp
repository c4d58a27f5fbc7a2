#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "resource/limits.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"
#include "utils/sim/machine.hpp"
#include "utils/sim/needs.hpp"
#include "utils/sim/simulate.hpp"
#include "utils/sim/site/site.hpp"
#include "utils/sim/totals.hpp"

namespace canopy::sim {
namespace {

std::vector<Settings> combinations_of(std::span<const Axis> axes) {
  std::vector<Settings> combinations(1);
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, axis.key, &Axis::key) > 1)
      throw InputError(fmt::format("{} is swept twice", printable(axis.key)));
    if (combinations.size() * axis.values.size() > limits::sweep_runs)
      throw InputError(fmt::format("a sweep has at most {} runs", limits::sweep_runs));
    std::vector<Settings> longer;
    for (const Settings& combination : combinations)
      for (const std::string& value : axis.values)
        longer.emplace_back(combination).emplace_back(axis.key, value);
    combinations = std::move(longer);
  }
  return combinations;
}

auto log_choices(const Options& options) {
  return std::tie(options.jobs, options.log.format, options.log.columns, options.log.is_snapshot);
}

auto machine_choices(const Options& options) {
  return std::tuple(options.machine, options.processors, options.capacity, options.gpu_shares,
                    options.blocks.has_value(), options.maintenance.empty());
}

}  // namespace

Axis parse_axis(std::string_view text) {
  const auto [key, values] = cut_at(text, '=');
  if (!values || values->empty())
    throw InputError("a sweep must be KEY=A,B,..., got " + quote(text));
  Axis axis{std::string(key)};
  std::ranges::replace(axis.key, '-', '_');
  for_each_piece(*values, ',', [&](std::string_view value) { axis.values.emplace_back(value); });
  return axis;
}

Sweep::Sweep(const Settings& settings, std::span<const Axis> axes,
             const std::function<void(Options&)>& adjust) {
  for (Settings& swept : combinations_of(axes)) {
    Settings all = settings;
    all.insert(all.end(), swept.begin(), swept.end());
    runs_.push_back({std::move(swept), options_from(all)});
    if (adjust) adjust(runs_.back().options);
  }
  // A sweep can be long, so its last run is refused before its first begins.
  for (Run& run : runs_) {
    load_inputs(run);
    require_columns(run.options, *run.log, *run.machine);
    require_grouping(*run.log, run.options.by);
    if (runs_.size() > 1) load_site(run.options, *run.log, *run.machine);
  }
}

void Sweep::load_inputs(Run& run) const {
  for (const Run& other : std::span(runs_.data(), &run)) {
    if (log_choices(other.options) != log_choices(run.options)) continue;
    run.log = other.log;
    if (machine_choices(other.options) != machine_choices(run.options)) continue;
    run.machine = other.machine;
    return;
  }
  if (!run.log)
    run.log =
        std::make_shared<JobLog>(read_jobs(run.options.input(run.options.jobs), run.options.log));
  run.machine = std::make_shared<Machine>(load_machine(run.options, *run.log));
}

std::size_t Sweep::job_count() const {
  std::size_t count = 0;
  for (const Run& run : runs_) count += run.log->jobs.size();
  return count;
}

// Runs begin in order, so all before one that fails are finished, and the first error is known.
std::vector<Outcome> Sweep::run(unsigned threads, const Observer& observer) const {
  std::vector<Outcome> outcomes(runs_.size());
  std::vector<std::exception_ptr> errors(runs_.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = 0; (i = next++) < runs_.size();) {
      try {
        outcomes[i] = simulate(runs_[i].options, runs_[i].log, *runs_[i].machine, observer);
        outcomes[i].swept = runs_[i].swept;
      } catch (...) {
        errors[i] = std::current_exception();
        next = runs_.size();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(threads, runs_.size()))
      helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& error : errors)
    if (error) std::rethrow_exception(error);
  return outcomes;
}

}  // namespace canopy::sim
