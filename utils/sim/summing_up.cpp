// The end of a simulation: its totals, and the tallies of the jobs that did not run as logged.
#include "utils/sim/job_tallies.hpp"
#include "utils/sim/simulation.hpp"
#include "utils/sim/totals.hpp"

namespace canopy::sim {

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
  for (const TreePosition node : numbers_.nodes())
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

}  // namespace canopy::sim
