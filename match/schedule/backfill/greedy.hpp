// Every job that fits starts, in queue order, and nothing is reserved.
#pragma once

#include "match/schedule/backfill/jobs_by_kind.hpp"

namespace canopy {

class Greedy final : public Queue {
 public:
  Greedy(QueueBackend& backend, Precedence precedence) : jobs_(backend, precedence) {}

  void add(const Waiting& job) override { jobs_.add(job); }
  void remove(const Waiting& job) override { jobs_.remove(job); }
  void note_freed() override { jobs_.note_freed(); }

  bool pass(Time /*now*/) override {
    return !jobs_.find_candidates() || jobs_.start_candidates([](const Waiting& /*job*/) {});
  }

 private:
  JobsByKind jobs_;
};

}  // namespace canopy
