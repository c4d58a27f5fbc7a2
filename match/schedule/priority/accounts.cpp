#include "match/schedule/priority/accounts.hpp"

#include <boost/container_hash/hash.hpp>
#include <utility>

namespace canopy {
namespace {

void unwatch_idle(std::vector<Association*>& watched) {
  for (Association* each : watched) each->is_watched = each->waiting_jobs > 0;
  std::erase_if(watched, [](const Association* each) { return !each->is_watched; });
}

}  // namespace

Accounts::Accounts(const SiteRules& rules)
    : rules_(rules),
      has_rules_(rules.says_anything()),
      age_rate_(rules.weights.age / double(std::max(rules.max_age, Duration{1}).count())) {}

std::size_t Accounts::OwnerHash::operator()(const Owner& owner) const {
  std::size_t hash = 0;
  for (const std::string* name : {&owner.user, &owner.account, &owner.partition, &owner.qos})
    if (!name->empty()) boost::hash_combine(hash, std::hash<std::string>()(*name));
  return hash;
}

Payer& Accounts::payer_of(const Owner& owner) {
  if (const auto known = payers_.find(owner); known != payers_.end()) return known->second;
  if (payers_.size() + associations_.size() >= most_entries_) forget_idle();
  Association& association = associations_.of(owner);
  ++association.uses;
  offsets_.resize(std::max(offsets_.size(), slot_of(association) + 2));
  const PartitionRules& partition = factors_.partition(owner.partition);
  const QosRules& qos = factors_.qos(owner.qos);
  std::vector<Quotas::NamedQos> all_qos{{partition.qos, &factors_.qos(partition.qos)}};
  if (owner.qos != partition.qos) all_qos.emplace_back(owner.qos, &qos);
  Payer payer{association, partition, qos.usage_factor,
              factors_.of_owner(partition, qos, association.rules.priority.value_or(0)),
              quotas_.binds_for(owner, association, partition, all_qos)};
  return payers_.emplace(owner, std::move(payer)).first->second;
}

void Accounts::forget_idle() {
  std::erase_if(payers_, [](const auto& entry) {
    if (entry.second.jobs == 0) --entry.second.association.uses;
    return entry.second.jobs == 0;
  });
  unwatch_idle(watched_);
  // A loose quota may still be known by the address of limits that would go.
  if (!quotas_.has_loose()) associations_.forget_idle();
  quotas_.forget_unused();
  constexpr std::size_t few = 256;
  most_entries_ = few + 2 * (payers_.size() + associations_.size() + rules_.associations.size());
}

std::unique_ptr<Bill> Accounts::open(const Owner& owner, const JobSize& size, Duration estimate) {
  if (!has_rules_) return nullptr;
  Payer& payer = payer_of(owner);
  ++payer.jobs;
  return std::make_unique<Bill>(
      Bill{.payer = payer,
           .size = {1, 0, size.cpus, size.memory, size.nodes, size.gpus,
                    factors_.billing(payer.partition, size), double(estimate.count())},
           .priority = payer.priority + factors_.of_job(payer.partition, size, estimate)});
}

std::string Accounts::submit(const Bill& bill) {
  std::string refusal = Quotas::refusal(bill.payer.binds, bill.size);
  quotas_.count_submitted(bill.payer.binds, 1);
  return refusal;
}

void Accounts::close(const Bill& bill) {
  quotas_.count_submitted(bill.payer.binds, -1);
  --bill.payer.jobs;
}

// Without fair share, all users have the same offsets.
std::size_t Accounts::slot_of(const Association& association) const {
  return charges() ? 2 * std::size_t(association.share) : 0;
}

void Accounts::place(Bill& bill, Waiting& entry, Time now) {
  const bool has_age = age_rate_ != 0 && bill.ages_from < horizon;
  const bool is_ageing = has_age && now - bill.ages_from < rules_.max_age;
  if (is_ageing && !bill.is_ageing) ageing_.emplace_hint(ageing_.end(), bill.ages_from, entry.job);
  if (!is_ageing && bill.is_ageing) ageing_.erase({bill.ages_from, entry.job});
  bill.is_ageing = is_ageing;
  entry.account = AccountId(slot_of(bill.payer.association) + (is_ageing ? 1 : 0));
  entry.key = bill.key - bill.priority;
  if (has_age)
    entry.key += is_ageing ? age_rate_ * double(seconds_of(bill.ages_from)) : -rules_.weights.age;
}

void Accounts::enter_line(const Bill& bill, Time now) {
  Association& association = bill.payer.association;
  ++association.waiting_jobs;
  if (!charges() || std::exchange(association.is_watched, true)) return;
  watched_.push_back(&association);
  shares_.advance(now);
  set_offsets(association);
}

void Accounts::leave_line(Bill& bill, JobId job) {
  --bill.payer.association.waiting_jobs;
  if (std::exchange(bill.is_ageing, false)) ageing_.erase({bill.ages_from, job});
}

std::optional<JobId> Accounts::take_aged(Time now) {
  const bool has_one = !ageing_.empty() && now - ageing_.begin()->first >= rules_.max_age;
  return has_one ? std::optional(ageing_.begin()->second) : std::nullopt;
}

void Accounts::set_offsets(const Association& association) {
  const std::size_t slot = slot_of(association);
  offsets_[slot] = -rules_.weights.fair_share * shares_.factor(association.share);
  offsets_[slot + 1] = offsets_[slot] - age_rate_ * double(seconds_of(renewed_));
}

bool Accounts::renew(Time now) {
  if (now < next_renewal_ || (!charges() && age_rate_ == 0)) return false;
  const Duration period = std::max(rules_.period, Duration{1});
  renewed_ = now;
  next_renewal_ = now - (now - epoch) % period + period;
  offsets_[1] = -age_rate_ * double(seconds_of(now));
  shares_.advance(now);
  shares_.renew();
  unwatch_idle(watched_);
  for (const Association* association : watched_) set_offsets(*association);
  return true;
}

void Accounts::start_charging(Bill& bill, Time now, double billing) {
  shares_.advance(now);
  shares_.charge(bill.payer.association.share, bill.rate = billing * bill.payer.usage_factor, 1);
}

void Accounts::stop_charging(Bill& bill, Time now) {
  shares_.advance(now);
  shares_.charge(bill.payer.association.share, bill.rate, -1);
}

}  // namespace canopy
