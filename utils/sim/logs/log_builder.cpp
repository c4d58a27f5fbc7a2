#include "utils/sim/logs/log_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <numeric>

#include "resource/error.hpp"
#include "resource/limits.hpp"

namespace canopy::sim {
namespace {

void count(std::string_view reason, std::vector<Tally>& tallies) {
  const auto found = std::ranges::find(tallies, reason, &Tally::reason);
  ++(found == tallies.end() ? tallies.emplace_back(Tally{std::string(reason)}) : *found).count;
}

template <class Item>
void rearrange(std::vector<Item>& items, const std::vector<std::uint32_t>& order) {
  if (items.empty()) return;
  std::vector<Item> arranged;
  arranged.reserve(items.size());
  for (const std::uint32_t index : order) arranged.push_back(items[index]);
  items = std::move(arranged);
}

}  // namespace

std::size_t LogBuilder::Hash::operator()(const Demand& demand) const {
  std::size_t hash = std::hash<std::string>()(demand.gpu_type);
  for (const Amount amount : {demand.instances, demand.total_cpus, demand.gpus, demand.memory})
    boost::hash_combine(hash, amount);
  boost::hash_combine(hash, demand.jobspec.get());
  for (const SlurmComponent& each : demand.components)
    boost::hash_combine(hash, std::tie(each.partitions, each.features, each.gpu_models));
  return hash;
}

std::uint32_t LogBuilder::share(const Demand& demand) {
  const auto [place, is_new] = shared_.try_emplace(demand, log_.demands.size());
  if (is_new) log_.demands.push_back(demand);
  return place->second;
}

std::uint32_t LogBuilder::share_owner(std::string_view user, std::string_view account,
                                      std::string_view partition, std::string_view qos) {
  if (user.empty() && account.empty() && partition.empty() && qos.empty()) return 0;
  owner_key_.clear();
  for (const std::string_view name : {user, account, partition, qos})
    owner_key_.append(name) += '\0';
  const auto [place, is_new] = owners_.try_emplace(owner_key_, log_.owners.size());
  if (is_new)
    log_.owners.push_back(
        {std::string(user), std::string(account), std::string(partition), std::string(qos)});
  return place->second;
}

void LogBuilder::add(LoggedJob job) {
  if (log_.jobs.size() == limits::log_records)
    lines_.fail(fmt::format("the log passes the limit of {} jobs", limits::log_records));
  if (job.duration < Duration{1}) {
    job.duration = Duration{1};
    count("shorter than a second, counted as one", log_.adjusted);
  }
  log_.jobs.push_back(job);
}

void LogBuilder::add_within_estimate(LoggedJob job) {
  if (job.estimate <= Duration{0}) job.estimate = std::max(job.duration, Duration{1});
  if (job.duration > job.estimate) {
    job.duration = job.estimate;
    count("cut off at the time limit", log_.adjusted);
  }
  add(job);
}

void LogBuilder::leave_out(std::string_view reason) { count(reason, log_.left_out); }
void LogBuilder::note_changed(std::string_view reason) { count(reason, log_.adjusted); }

void LogBuilder::sort_by_id() {
  std::vector<LoggedJob>& jobs = log_.jobs;
  if (!std::ranges::is_sorted(jobs, {}, &LoggedJob::id)) {
    std::vector<std::uint32_t> order(jobs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return jobs[index].id; });
    rearrange(jobs, order);
    for (auto* column : {&log_.user_dur, &log_.group_dur, &log_.group_gpu_dur, &log_.priority})
      rearrange(*column, order);
  }
  if (const auto first = std::ranges::adjacent_find(jobs, {}, &LoggedJob::id); first != jobs.end())
    throw InputError(log_.file, first[1].line,
                     fmt::format("job_id {} is already used on line {}", first->id, first->line));
}

JobLog LogBuilder::finish() {
  if (log_.jobs.empty()) {
    std::string cause = "holds no job";
    for (const Tally& tally : log_.left_out)
      cause += fmt::format("; {} {}", tally.count, tally.reason);
    throw InputError(log_.file, cause);
  }
  log_.jobs.shrink_to_fit();
  return std::move(log_);
}

}  // namespace canopy::sim
