// The jobs that wait or run, and the kinds of request among them. Memory follows the live jobs.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <map>
#include <unordered_map>

#include "match/schedule/priority/accounts.hpp"
#include "match/schedule/trial.hpp"

namespace canopy {

struct Job {
  enum class Stage : std::uint8_t {
    deferred,  // until `not_before`
    queued,
    set_aside,  // by a limit
    stuck,      // set aside, since it fits at no time in sight
    running,
    rejected,  // and the host is still to be told
  };

  Waiting entry;
  RequestHandle request;  // null for an adopted job, and for a composed one that runs
  std::shared_ptr<Composer> composer;
  Stage stage = Stage::deferred;
  bool is_cancelled = false, is_evicted = false;  // it runs, and the host is stopping it
  std::optional<Time> submitted;
  Time not_before, started;
  Time overdue_since = horizon;
  std::optional<double> eviction_key;
  std::unique_ptr<Bill> bill;       // only if the site has rules
  std::vector<SlotContents> slots;  // of its reservation
  Moment planned{};                 // when that was last known to be the earliest
};

class JobTable {
 public:
  const std::unordered_map<JobId, Job>& all() const { return jobs_; }
  // Throws InputError if there is none.
  Job& operator[](JobId id);
  // Throws InputError if there is one.
  void require_new(JobId id) const;

  // Sets the kind and the line in the job's entry.
  Job& add(Job&& job, const std::string& queue);
  void remove(JobId id);

  const RequestHandle& request_of(RequestKind kind) const { return kinds_[index_of(kind)].request; }

 private:
  struct Kind {
    RequestHandle request;
    std::size_t jobs = 0;
  };
  using KindKey = std::tuple<const PreparedRequest*, std::size_t>;

  RequestKind kind_of(const Job& job);

  std::unordered_map<JobId, Job> jobs_;
  std::vector<Kind> kinds_;
  std::unordered_map<KindKey, RequestKind, boost::hash<KindKey>> kinds_by_key_;
  std::vector<RequestKind> unused_kinds_;
  std::map<std::string, LineId> lines_;  // the first has no name
};

}  // namespace canopy
