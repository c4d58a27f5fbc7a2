// Turns what Flux says into the scheduler's events, and its decisions into Flux's answers. The
// scheduler's time is Unix time.
#pragma once

#include "utils/flux/inventory.hpp"
#include "utils/flux/options.hpp"
#include "utils/flux/waiting_jobs.hpp"

namespace canopy::flux {

// A job that held resources before the scheduler started.
struct HeldJob {
  JobId id;
  Idset freed_ranks;
  Owner owner;
  std::string r{}, eventlog{};
};

class Host {
 public:
  // It takes the instance's R, in which every rank is down until an update says otherwise.
  Host(Broker& broker, const Options& options, Source r);

  // These two throw InputError for what they cannot read. An update is a response of
  // `resource.acquire`.
  void update_resources(const Value& update);
  void adopt(const HeldJob& job);

  // Returns false for a topic that it does not know, and throws InputError for a malformed request.
  bool serve(const Message& request);
  // Starts the jobs that can start. Returns how soon it should be called again.
  Delay schedule();

 private:
  struct Granted {
    JobId id;
    WaitingJob job;
    std::string r;
  };

  Host(Broker& broker, const Options& options, Source r, const Document& outline);

  void alloc(const Message& request);
  void cancel(const Message& request);
  void prioritize(const Message& request);
  void free(const Message& request);
  void set_expiration(const Message& request);
  void check_feasibility(const Message& request);
  void update_properties(const Message& request);

  void handle(Event event);
  bool holds_resources(JobId id) const;
  std::pair<RequestHandle, Duration> request_in(std::string_view jobspec) const;
  std::optional<std::string> why_never(const RequestHandle& request);
  void set_instance_expiration(double expiration);
  bool is_pass_due() const;
  void start(std::span<const decision::Start* const> starts);
  Grant grant_for(const WaitingJob& job, const decision::Start& start) const;
  void answer(const Granted& granted, const Message& commit);
  void deny(JobId id, const Message& alloc, std::string_view note);

  Broker& broker_;
  const QueueOrder& order_;
  Scheduler scheduler_;
  Inventory inventory_;
  WaitingJobs waiting_;
  double instance_expiration_ = 0;  // 0 is none
  std::set<JobId> ending_with_instance_;
  // Jobs often come in runs of one kind. This holds until the machine changes.
  std::pair<RequestHandle, std::string> last_refusal_;
};

}  // namespace canopy::flux
