// What each account has used and has under way. All jobs of an account move in the queue together
// when its usage changes, so priority is kept here once, as an offset to their keys.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "match/schedule/backfill/queue.hpp"

namespace canopy {

class Accounts {
 public:
  Accounts(double usage_weight, Duration half_life, Amount most_jobs);

  // An account is known while it has jobs, or usage that still matters.
  AccountId add_job(const std::string& name);
  void remove_job(AccountId account);

  // By AccountId. They change only in reckon(), which returns whether they have.
  const std::vector<double>& offsets() const { return offsets_; }
  bool orders_by_usage() const { return usage_weight_ != 0; }
  bool reckon(Time now);
  // From now on the account uses this many cores more, or fewer.
  void charge(AccountId account, Time now, double cores);

  // A job is under way while it runs or has a reservation. One that the limit holds back is set
  // aside until another is not under way any more.
  bool is_at_limit(AccountId account) const { return at(account).under_way >= most_jobs_; }
  void count_under_way(AccountId account, int step);
  void hold(AccountId account, JobId job) { at(account).held.insert(job); }
  void forget_held(AccountId account, JobId job) { at(account).held.erase(job); }
  bool has_freed_jobs() const { return !below_limit_.empty(); }
  std::vector<JobId> take_freed_jobs();

 private:
  struct Account {
    std::string name;
    Amount jobs = 0, under_way = 0;
    double usage = 0, cores = 0;  // core-seconds as of `reckoned`, and their rate since
    Time reckoned;
    std::set<JobId> held;
  };

  Account& at(AccountId account) { return accounts_[index_of(account)]; }
  const Account& at(AccountId account) const { return accounts_[index_of(account)]; }
  void catch_up(Account& account, Time now) const;
  void forget(AccountId account);

  double usage_weight_, decay_rate_;
  Amount most_jobs_;
  Time reckoned_ = epoch;
  std::vector<Account> accounts_{1};  // the first has no name, and is always known
  std::vector<double> offsets_{0};
  std::map<std::string, AccountId> by_name_;
  std::vector<AccountId> unused_, below_limit_;
};

}  // namespace canopy
