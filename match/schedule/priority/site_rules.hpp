// Who goes first at a site, and how much each may hold: Slurm's multifactor priority and its
// limits. docs/priority.md has the rules. With the defaults, only the keys of the jobs count.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planner/time.hpp"

namespace canopy {

// Whom a job is charged to. Each name may be empty.
struct Owner {
  std::string user{}, account{}, partition{}, qos{};

  friend bool operator==(const Owner&, const Owner&) = default;
};

// Amounts or weights, by resource. Memory is in MiB.
struct JobSize {
  double cpus = 0, memory = 0, nodes = 0, gpus = 0;

  JobSize& operator+=(const JobSize& other) {
    return *this = {cpus + other.cpus, memory + other.memory, nodes + other.nodes,
                    gpus + other.gpus};
  }
};

// `jobs` run or have a reservation, and `submitted` are all that are live. `seconds` is an
// estimate.
enum class Measure : std::uint8_t { jobs, submitted, cpus, memory, nodes, gpus, billing, seconds };
using Limits = std::map<Measure, double>;

// An account, or a user in one. Those that no rule names get one share and no limit of their own.
struct AssociationRules {
  static constexpr std::string_view root = "root";

  std::string account, user{};
  std::string parent{};                // of an account; it must be listed earlier, or be the root
  std::string partition{};             // if a user's association holds only there
  std::optional<double> shares = 1.0;  // nothing for Slurm's `parent`
  std::optional<double> priority{};    // its parent's, if it has none
  double usage = 0;                    // of a user so far, in billed seconds
  // The first two are inherited. The last is for all that lie beneath it together.
  Limits per_job{}, per_user{}, group{};
};

struct QosRules {
  double priority = 0, usage_factor = 1;
  Limits per_job{}, per_user{}, per_account{}, group{};
};

struct PartitionRules {
  double tier = 1, job_factor = 1;
  std::string qos{};
  JobSize size{};
  std::optional<JobSize> billing{};  // otherwise a job is billed for its CPUs
  Limits per_job{};
};

// Each factor lies between 0 and 1. A job's key falls by the sum of the factors times their
// weights.
struct PriorityWeights {
  double age = 0, fair_share = 0, job_size = 0, partition = 0, qos = 0, association = 0;
  JobSize resources{};

  bool any() const {
    return std::max({age, fair_share, job_size, partition, qos, association, resources.cpus,
                     resources.memory, resources.nodes, resources.gpus}) > 0;
  }
};

struct SiteRules {
  PriorityWeights weights{};
  bool heeds_tiers = false;  // of partitions, before all factors
  Duration max_age = std::chrono::days{7};
  Duration half_life = std::chrono::days{7};  // of usage, or 0 if it never decays
  Duration period = std::chrono::minutes{5};  // between renewals of fair share
  bool is_fair_tree = true, favours_small = false, is_size_relative_to_time = false;
  bool bills_the_largest = false;  // of the terms for a node's resources, and not their sum
  // Whether these factors are divided by the largest, or by what the partition has.
  struct {
    bool partition = true, qos = true, association = true, resources = true;
  } normalises{};

  JobSize machine{};
  std::vector<AssociationRules> associations{};
  std::map<std::string, QosRules> qos{};
  std::map<std::string, PartitionRules> partitions{};

  // If not, the owner and the size of a job play no part.
  bool says_anything() const {
    return heeds_tiers || !associations.empty() || !qos.empty() || weights.any() ||
           std::ranges::any_of(partitions,
                               [](const auto& each) { return !each.second.per_job.empty(); });
  }
};

// For a live scheduler whose keys are whole priorities. Fair share then orders those that are
// equal.
inline SiteRules fair_share_among_equals(Duration half_life) {
  return {.weights = {.fair_share = 0.5}, .half_life = half_life, .period = Duration{1}};
}

}  // namespace canopy
