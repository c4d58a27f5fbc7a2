// The jobs whose `sched.alloc` has no final answer yet, and what `flux jobs` shows of them: why
// each waits, and when it should start.
//
// An explanation costs a look at the whole machine. So explanations come in rounds, only after
// something has changed, only for the front of each queue, and with pauses between them.
#pragma once

#include <map>
#include <set>

#include "match/schedule/scheduler.hpp"
#include "resource/text/json_writer.hpp"
#include "utils/flux/broker.hpp"

namespace canopy::flux {

struct Annotation {
  std::string reason;
  Time start = horizon;

  // The member `annotations` of a response. It takes away what this one lacks.
  void write(JsonWriter& json) const;
  friend bool operator==(const Annotation&, const Annotation&) = default;
};

struct WaitingJob {
  Message alloc;  // without its payload
  RequestHandle request;
  Duration duration;
  double key;
  Time reserved = horizon;
  Annotation shown{};
};

class WaitingJobs {
 public:
  WaitingJobs(Broker& broker, Scheduler& scheduler) : broker_(broker), scheduler_(scheduler) {}

  const WaitingJob* find(JobId id) const;
  void add(JobId id, WaitingJob job);
  WaitingJob take(JobId id);
  void set_key(JobId id, double key);
  void set_reserved(JobId id, Time start);

  // Any job may now wait for another reason.
  void note_changed();
  // Sends the annotations that are due. Returns how soon it should be called again.
  Delay annotate();

 private:
  using Clock = std::chrono::steady_clock;
  using Place = std::pair<double, JobId>;

  std::set<Place>& line_of(const WaitingJob& job);
  void begin_round();
  bool is_in_sight(Time start) const;
  Annotation annotation_of(JobId id, const WaitingJob& job);
  void explain(JobId id, const WaitingJob& job, Annotation& annotation);

  Broker& broker_;
  Scheduler& scheduler_;
  std::unordered_map<JobId, WaitingJob> jobs_;
  std::map<std::string, std::set<Place>> lines_;  // by queue
  std::set<JobId> front_;                         // as of the latest round
  std::set<JobId> outdated_;                      // for the next round, beside the front
  std::set<Place> round_;                         // what is left of this one
  std::optional<Clock::time_point> next_round_;
  Clock::time_point pause_until_;
};

}  // namespace canopy::flux
