// Applies a site's rules to jobs: what each adds to its priority, what it is charged, and which
// limits bind it.
//
// All jobs of a user move in the queue together when its fair share changes, so that factor is kept
// once, as an offset to their keys. Age rises alike for all jobs that have not reached the
// greatest, so it is a part of the offset too. Each user thus has two AccountIds: for jobs that
// age, and for those that do not.
#pragma once

#include <unordered_map>

#include "match/schedule/priority/factors.hpp"
#include "match/schedule/priority/quotas.hpp"

namespace canopy {

// What the jobs of one Owner have in common.
struct Payer {
  Association& association;
  const PartitionRules& partition;
  double usage_factor, priority;
  std::vector<Bind> binds;
  Amount jobs = 0;
};

// Of one live job.
struct Bill {
  Payer& payer;
  Measures size;
  double key = 0;  // the host's
  double priority;
  Time ages_from = horizon;  // once it has been in the queue
  bool is_ageing = false;
  Quota* held_by = nullptr;
  double rate = 0;  // at which it is charged, while it runs
};

class Accounts {
 public:
  // The rules must outlive it. Throws InputError if they contradict each other.
  explicit Accounts(const SiteRules& rules);

  // Null if there are no rules, and then none of the calls that take a bill is needed.
  std::unique_ptr<Bill> open(const Owner& owner, const JobSize& size, Duration estimate);
  // Returns the title of a limit that refuses the job, or nothing. It counts as submitted anyway.
  std::string submit(const Bill& bill);
  void close(const Bill& bill);
  Quotas& quotas() { return quotas_; }
  const Quotas& quotas() const { return quotas_; }

  // Sets the key and the account of a job that is not in the queue.
  void place(Bill& bill, Waiting& entry, Time now);
  // A job is in line from its submission until it starts, and again if it is requeued.
  void enter_line(const Bill& bill, Time now);
  void leave_line(Bill& bill, JobId job);
  // The next job that has reached the greatest age, and is to be placed again.
  std::optional<JobId> take_aged(Time now);

  // By AccountId. For jobs in line they change only in renew(), which returns whether they have.
  const std::vector<double>& offsets() const { return offsets_; }
  bool renew(Time now);
  // The horizon if it could not change the order.
  Time next_renewal() const { return watched_.size() > 1 ? next_renewal_ : horizon; }

  bool charges() const { return rules_.weights.fair_share != 0; }
  void start_charging(Bill& bill, Time now, double billing);
  void stop_charging(Bill& bill, Time now);

 private:
  struct OwnerHash {
    std::size_t operator()(const Owner& owner) const;
  };

  Payer& payer_of(const Owner& owner);
  void forget_idle();
  std::size_t slot_of(const Association& association) const;
  void set_offsets(const Association& association);

  const SiteRules& rules_;
  const bool has_rules_;
  const double age_rate_;  // for each second
  const Factors factors_{rules_};
  ShareTree shares_{rules_.half_life, rules_.is_fair_tree};
  Associations associations_{rules_.associations, shares_};
  Quotas quotas_;
  std::unordered_map<Owner, Payer, OwnerHash> payers_;
  std::size_t most_entries_ = 0;  // before the idle ones are forgotten

  std::vector<double> offsets_{0, 0};
  std::vector<Association*> watched_;        // all that have jobs in line, and some that had
  std::set<std::pair<Time, JobId>> ageing_;  // by the time from which they age
  Time renewed_ = epoch, next_renewal_ = epoch;
};

}  // namespace canopy
