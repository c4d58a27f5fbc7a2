#include "utils/kube/options.hpp"

#include "match/policies/policy.hpp"
#include "resource/text/duration.hpp"
#include "resource/text/help.hpp"
#include "resource/text/names.hpp"
#include "resource/text/quote.hpp"

namespace canopy::kube {
namespace {

using Text = const std::string&;

// Every node has pods of the system on it, so no policy can give out whole ones.
bool suits_pods(std::string_view policy) {
  const auto made = make_policy(policy);
  return !made->takes_whole_nodes() && !made->places_ranks();
}

void set_policy(Options& options, Text value) {
  if (!suits_pods(value))
    throw InputError("the policy " + quote(value) +
                     " is not for pods; --help lists those that are");
  options.cluster.policy = value;
}

struct Choice {
  std::string_view name, value_name, summary;
  void (*apply)(Options& options, Text value);
};

constexpr Choice choices[] = {
    {"kubeconfig", "FILE", "The cluster and the credentials (those of the pod that it runs in)",
     [](Options& o, Text v) { o.kubeconfig = v; }},
    {"context", "NAME", "The context in that file (the current one)",
     [](Options& o, Text v) { o.context = v; }},
    {"scheduler-name", "NAME", "Schedule the pods with this schedulerName (canopy)",
     [](Options& o, Text v) { o.scheduler_name = v; }},
    {"match-policy", "POLICY", "Which nodes a pod gets among those that it likes best (lonode)",
     set_policy},
    {"fair-share", "HALF_LIFE",
     "Of equal priorities, the namespace that has used least goes first (off)",
     [](Options& o, Text v) { o.scheduler.rules = fair_share_among_equals(parse_duration(v)); }},
    {"dry-run", "", "Print what would be done, and write nothing",
     [](Options& o, Text) { o.is_dry_run = true; }},
    {"leader-elect", "BOOL", "Schedule only while holding the lease of that name (true)",
     [](Options& o, Text v) { o.elects_leader = parse_truth("leader-elect", v); }},
    {"lease-namespace", "NAME", "Where the lease lies (kube-system)",
     [](Options& o, Text v) { o.lease_namespace = v; }},
    {"metrics-address", "HOST:PORT", "Serve /healthz, /readyz and /metrics there (nowhere)",
     [](Options& o, Text v) { o.metrics_address = v; }},
    {"verify", "BOOL", "Check each match by exhaustive search (false)",
     [](Options& o, Text v) { o.cluster.verify = parse_truth("verify", v); }},
};

}  // namespace

CommandLine command_line() { return CommandLine(choices); }

Options options_from(const CommandLine::Arguments& arguments) {
  if (!arguments.others.empty())
    throw InputError("unexpected argument " + quote(arguments.others.front()));
  Options options;
  for (const auto& [name, value] : arguments.options) {
    if (value.empty()) throw InputError(name + " must not be empty");
    row_named(choices, name, "option").apply(options, value);
  }
  return options;
}

std::string help() {
  std::vector<PolicyDescription> policies = describe_policies();
  std::erase_if(policies, [](const PolicyDescription& policy) { return !suits_pods(policy.name); });
  return "Usage: resource-kube [OPTION]...\n"
         "Schedules pods and gangs of a Kubernetes cluster, beside its default scheduler.\n\n" +
         command_line().describe() + describe_rows("Match policies", policies);
}

}  // namespace canopy::kube
