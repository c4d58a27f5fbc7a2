#include "utils/kube/diagnosis.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "match/explain/explanation.hpp"

namespace canopy::kube {
namespace {

// The matcher sees only a mask, and knows resources by their types in the graph.
void translate(Census& census, const std::map<std::string_view, Amount>& objections) {
  std::erase_if(census.reasons,
                [](const Reason& reason) { return reason.cause <= Cause::constraint; });
  for (Reason& reason : census.reasons) {
    reason.resource = resource_of_type(reason.resource);
    if (!reason.figures || !is_counted_in_bytes(reason.resource)) continue;
    const auto in_mebibytes = [](double units) {
      return std::round(units * parts_per_unit / 0x1p20 * 100) / 100;
    };
    reason.figures = {in_mebibytes(reason.figures->needed), in_mebibytes(reason.figures->most),
                      "MiB"};
  }
  for (const auto& [objection, count] : objections)
    census.reasons.push_back(
        {Cause::constraint, Reason::Where::itself, count, "node", std::string(objection)});
}

Explanation explain_part(const Site& site, const Gang& gang, const Gang::Part& part) {
  const Eligibility eligibility(site.world, *part.pods.front());
  std::map<std::string_view, Amount> objections;
  std::vector<ScoredNode> admitted;
  site.world.nodes.for_each_node([&](NodeNumber number, const Node& /*node*/) {
    std::string_view objection = gang.objection_to(part, eligibility, number);
    if (objection.empty() && site.inventory.is_overfull(number))
      objection = "are overfull, or being cleared for another pod";
    objection.empty() ? admitted.push_back({number, 0}) : void(++objections[objection]);
  });
  Jobspec jobspec = site.inventory.jobspec_for(
      {part.pods.front()->footprint->requests, std::ssize(part.pods), part.one_to_a_node,
       NodeChoice(std::move(admitted), site.world.nodes).tiers.back(), part.topology});
  jobspec.duration = gang.estimate();
  const Cluster& cluster = site.scheduler.cluster();
  Explanation explanation =
      cluster.explain(cluster.request(alone(std::move(jobspec))), /*suggests=*/false);
  translate(explanation.census, objections);
  return explanation;
}

std::string shortage_of(Explanation explanation, const Gang::Part& part) {
  // With a time, the text leaves the verdict to its caller.
  explanation.at = epoch;
  std::string text = reasons_in_brief(std::move(explanation));
  boost::replace_first(text, " slot", " pod");
  boost::replace_first(
      text, "as the request and the policy ask",
      part.topology.is_required ? "in one domain of " + part.topology.key : "as its rules ask");
  return text;
}

}  // namespace

std::string diagnose(const Site& site, JobId job, Gang& gang, Time reserved) try {
  const std::unique_ptr<Trial> trial = site.scheduler.trial_for(job);
  const Time out_of_sight = site.scheduler.cluster().now() + planned_without_limit / 2;
  const std::string promise =
      reserved < out_of_sight ? fmt::format(" It should start by {}.", timestamp(reserved)) : "";
  for (const Gang::Part& part : gang.parts()) {
    const Explanation explanation = explain_part(site, gang, part);
    if (explanation.verdict == Outlook::now) continue;
    const std::string shortage = shortage_of(explanation, part);
    if (!promise.empty() || explanation.verdict != Outlook::later) return shortage + promise;
    return shortage +
           (explanation.at.value_or(horizon) < out_of_sight
                ? fmt::format(" The earliest start in sight is {}.", timestamp(*explanation.at))
                : " It waits for pods that have no deadline.");
  }
  return (gang.compose(*trial) ? "It fits, but other pods come first."
                               : "The pods of its gang do not fit together under their rules.") +
         promise;
} catch (const InputError& error) {
  return fmt::format("It cannot be scheduled: {}.", cause_of(error));
}

}  // namespace canopy::kube
