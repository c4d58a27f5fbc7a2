// Elastic blocks, scaled as by Parsl's htex_auto_scale. A block is a node that is attached to the
// graph when it comes up, and removed when it is released.
#pragma once

#include <map>
#include <set>

#include "match/schedule/scheduler.hpp"
#include "utils/sim/machine.hpp"

namespace canopy::sim {

class ElasticPool {
 public:
  ElasticPool(const BlockOptions& options, Scheduler& scheduler, Time origin)
      : options_(options), scheduler_(scheduler), origin_(origin), next_decision_(origin) {}

  // Time::max() if there is none.
  Time next_event() const;
  void bring_up(Time now);
  void note_started(std::uint32_t id);
  void note_ended(std::uint32_t id, Time now);
  // Is called at every event, and requests or releases blocks if it is time to. `tasks` wait or
  // run.
  void decide(Time now, Amount tasks, bool are_more_due);

  std::vector<std::string> names() const;
  Amount requested() const { return requested_; }
  Duration cost() const { return cost_; }

 private:
  struct Block {
    Time up, idle_since;
    Amount tasks = 0;
  };

  Amount count() const { return std::ssize(live_); }
  Time first_decision_from(Time time) const;
  Time next_timeout(Time now) const;
  void scale(Time now, Amount tasks);
  void request(Time now, Amount blocks);
  void release(Time now, Amount blocks, Duration idle_beyond);

  BlockOptions options_;
  Scheduler& scheduler_;
  Time origin_, next_decision_;
  std::map<std::uint32_t, Block> live_;            // requested and not released
  std::set<std::pair<Time, std::uint32_t>> idle_;  // those without tasks, by `idle_since`
  std::uint32_t requested_ = 0;
  std::uint32_t first_launching_ = 0;  // blocks come up in the order requested
  std::optional<Time> quiet_since_;
  Duration cost_{};
};

}  // namespace canopy::sim
