#include "match/schedule/priority/quotas.hpp"

#include <fmt/core.h>

#include <utility>

#include "resource/text/quote.hpp"

namespace canopy {
namespace {

constexpr std::string_view measure_names[] = {"running jobs", "submitted jobs", "CPUs",    "memory",
                                              "nodes",        "GPUs",           "billing", "time"};
constexpr auto submitted_index = std::size_t(Measure::submitted);

std::optional<Measure> first_passed(const Limits& limits, const Measures& used,
                                    const Measures& job) {
  constexpr double rounding = 1e-6;
  for (const auto& [measure, most] : limits)
    if (const auto i = std::size_t(measure); job[i] > 0 && used[i] + job[i] > most + rounding)
      return measure;
  return std::nullopt;
}

std::string title_of(Measure measure, const Bind& bind) {
  return fmt::format("the limit on {} {}", measure_names[std::size_t(measure)], bind.scope);
}

void add_measures(Measures& sum, const Measures& job, int step) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += step * job[i];
}

}  // namespace

// Of the limits of one kind, the first that is set applies. Those of groups bind at every level of
// accounts, and those of a partition always.
std::vector<Bind> Quotas::binds_for(const Owner& owner, const Association& association,
                                    const PartitionRules& partition,
                                    std::span<const NamedQos> qos) {
  std::vector<Bind> binds;
  // `set` has the limits of higher standing. Without a member, the limits are for one job.
  const auto add = [&](const Limits& limits, Limits& set, const std::optional<std::string>& member,
                       std::string_view scope, const std::string& name) {
    if (limits.empty()) return;
    Bind& bind = binds.emplace_back(Bind{.scope = fmt::format("{} {}", scope, quote(name))});
    for (const auto& limit : limits)
      if (set.insert(limit).second) bind.limits.insert(limit);
    if (!member) return;
    std::weak_ptr<Quota>& known = quotas_[{&limits, *member}];
    if (bind.quota = known.lock(); !bind.quota) known = bind.quota = std::make_shared<Quota>();
  };
  Limits per_job, per_user, per_account, group, of_partition;
  add(partition.per_job, of_partition, std::nullopt, "for one job in the partition",
      owner.partition);
  for (const auto& [name, rules] : qos) {
    add(rules->per_job, per_job, std::nullopt, "for one job in the QOS", name);
    add(rules->per_user, per_user, owner.user, "for each user in the QOS", name);
    add(rules->per_account, per_account, owner.account, "for each account in the QOS", name);
    add(rules->group, group, "", "of the QOS", name);
  }
  const std::string& account = association.parent->rules.account;
  add(association.rules.per_job, per_job, std::nullopt, "for one job in the account", account);
  add(association.rules.per_user, per_user, "", "for a user in the account", account);
  for (const Association* level = &association; level; level = level->parent) {
    Limits of_qos = group;
    if (level == &association)
      add(level->rules.group, of_qos, "", "of the user", owner.user);
    else
      add(level->rules.group, of_qos, "", "of the account", level->rules.account);
  }
  return binds;
}

void Quotas::forget_unused() {
  std::erase_if(quotas_, [](const auto& entry) { return entry.second.expired(); });
}

std::string Quotas::refusal(std::span<const Bind> binds, const Measures& job) {
  for (const Bind& bind : binds) {
    Measures used{}, submission = job;
    submission[submitted_index] = 1;
    if (bind.quota) used[submitted_index] = bind.quota->used[submitted_index];
    if (const auto measure = first_passed(bind.limits, used, submission))
      return title_of(*measure, bind);
  }
  return {};
}

std::string Quotas::obstacle(std::span<const Bind> binds, const Measures& job) {
  for (const Bind& bind : binds)
    if (const auto measure =
            first_passed(bind.limits, bind.quota ? bind.quota->used : Measures{}, job))
      return title_of(*measure, bind);
  return {};
}

void Quotas::count_submitted(std::span<const Bind> binds, int step) {
  for (const Bind& bind : binds)
    if (bind.quota) bind.quota->used[submitted_index] += step;
  if (step < 0) loosen(binds);
}

void Quotas::count_under_way(std::span<const Bind> binds, const Measures& job, int step) {
  for (const Bind& bind : binds) {
    if (!bind.quota) continue;
    add_measures(bind.quota->used, job, step);
    bind.quota->is_full &= step > 0;
  }
  loosen(binds);
}

Quota* Quotas::hold_if_full(std::span<const Bind> binds, const Waiting& entry,
                            const Measures& job) {
  for (const Bind& bind : binds) {
    if (!bind.quota || !first_passed(bind.limits, bind.quota->used, job)) continue;
    bind.quota->held[entry.account].emplace(entry, Quota::Held{&job, &bind.limits});
    bind.quota->is_full = true;
    loosen(binds);
    return bind.quota.get();
  }
  return nullptr;
}

void Quotas::let_go(Quota& quota, const Waiting& entry) {
  const auto own = quota.held.find(entry.account);
  own->second.erase(entry);
  if (own->second.empty()) quota.held.erase(own);
}

// Only some jobs are let go at a time. Whatever becomes of one, the next may follow.
void Quotas::loosen(std::span<const Bind> binds) {
  for (const Bind& bind : binds)
    if (bind.quota && !bind.quota->is_full && !bind.quota->held.empty() &&
        !std::exchange(bind.quota->is_loose, true))
      loose_.push_back(bind.quota);
}

// Each account gets back as many jobs as fit together, and a few more in case those cannot start.
// To let go all would cost a whole array of jobs each time that one of them ends. One that does not
// fit even alone stays: it would push the head off its reservation, and so loosen the quota for
// ever.
std::vector<JobId> Quotas::take_loose() {
  std::vector<JobId> jobs;
  for (const auto& quota : std::exchange(loose_, {})) {
    quota->is_loose = false;
    for (auto& [account, held] : quota->held) {
      Measures used = quota->used;
      int spare = 4, patience = 64;
      for (auto each = held.begin(); each != held.end() && spare > 0 && patience > 0;) {
        const auto [size, limits] = each->second;
        if (first_passed(*limits, quota->used, *size)) {
          --patience;
          ++each;
          continue;
        }
        if (first_passed(*limits, used, *size)) --spare;
        add_measures(used, *size, 1);
        jobs.push_back(each->first.job);
        each = held.erase(each);
      }
    }
    std::erase_if(quota->held, [](const auto& each) { return each.second.empty(); });
  }
  return jobs;
}

}  // namespace canopy
