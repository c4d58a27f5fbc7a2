// Bookings that last as long as this value, under ids that are not live.
#pragma once

#include "resource/ledger.hpp"

namespace canopy {

class TrialBookings {
 public:
  explicit TrialBookings(Ledger& ledger) : ledger_(ledger) {}
  TrialBookings(const TrialBookings&) = delete;
  ~TrialBookings() { cut_back(0); }

  void add(Plan plan) {
    while (ledger_.is_live(JobId{next_})) ++next_;
    ledger_.commit(JobId{next_}, std::move(plan));
    jobs_.push_back(JobId{next_});
  }
  std::size_t size() const { return jobs_.size(); }
  // Cancels all but the first so many.
  void cut_back(std::size_t size) {
    for (; jobs_.size() > size; jobs_.pop_back()) ledger_.cancel(jobs_.back());
  }

 private:
  Ledger& ledger_;
  std::vector<JobId> jobs_;
  std::int64_t next_ = std::numeric_limits<std::int64_t>::min();
};

}  // namespace canopy
