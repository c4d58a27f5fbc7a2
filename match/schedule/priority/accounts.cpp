#include "match/schedule/priority/accounts.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace canopy {

Accounts::Accounts(double usage_weight, Duration half_life, Amount most_jobs)
    : usage_weight_(usage_weight),
      decay_rate_(std::numbers::ln2 / double(std::max<Amount>(half_life.count(), 1))),
      most_jobs_(most_jobs) {}

AccountId Accounts::add_job(const std::string& name) {
  if (name.empty()) return AccountId{0};
  const auto [known, is_new] = by_name_.try_emplace(name, AccountId(accounts_.size()));
  if (is_new && unused_.empty()) {
    accounts_.emplace_back();
    offsets_.push_back(0);
  } else if (is_new) {
    known->second = unused_.back();
    unused_.pop_back();
  }
  at(known->second).name = name;
  ++at(known->second).jobs;
  return known->second;
}

void Accounts::remove_job(AccountId account) {
  if (account != AccountId{0} && --at(account).jobs == 0 && !orders_by_usage()) forget(account);
}

void Accounts::forget(AccountId account) {
  by_name_.erase(std::exchange(at(account), {}).name);
  offsets_[index_of(account)] = 0;
  unused_.push_back(account);
}

void Accounts::catch_up(Account& account, Time now) const {
  const double seconds = double((now - std::exchange(account.reckoned, now)).count());
  const double lost = -std::expm1(-decay_rate_ * seconds);
  account.usage += (account.cores / decay_rate_ - account.usage) * lost;
}

void Accounts::charge(AccountId account, Time now, double cores) {
  catch_up(at(account), now);
  at(account).cores = std::max(at(account).cores + cores, 0.0);
}

bool Accounts::reckon(Time now) {
  if (!orders_by_usage() || std::exchange(reckoned_, now) == now) return false;
  constexpr double negligible_share = 1e-6;
  double total = 0;
  for (Account& account : accounts_) {
    catch_up(account, now);
    total += account.usage;
  }
  for (std::size_t i = 0; i < accounts_.size(); ++i) {
    const double share = total > 0 ? accounts_[i].usage / total : 0;
    offsets_[i] = usage_weight_ * share;
    if (!accounts_[i].name.empty() && accounts_[i].jobs == 0 && share < negligible_share)
      forget(AccountId(i));
  }
  return true;
}

void Accounts::count_under_way(AccountId account, int step) {
  at(account).under_way += step;
  if (step < 0 && !at(account).held.empty()) below_limit_.push_back(account);
}

std::vector<JobId> Accounts::take_freed_jobs() {
  std::vector<JobId> jobs;
  for (const AccountId account : std::exchange(below_limit_, {}))
    if (!is_at_limit(account))
      for (const JobId job : std::exchange(at(account).held, {})) jobs.push_back(job);
  return jobs;
}

}  // namespace canopy
