// Placements that are tried out part by part. They serve a host whose own rules make one request
// depend on where others lie, and one that asks which jobs would have to give way.
#pragma once

#include "match/schedule/cluster.hpp"

namespace canopy {

// While it lasts, the cluster takes only questions. Afterwards the cluster is as it was.
class Trial {
 public:
  Trial(Cluster& cluster, Timing timing);
  Trial(const Trial&) = delete;
  ~Trial();

  Time start() const;

  // Finds room beside the parts so far, from start() on. The result lasts until the next call, and
  // is null if there is none. A part that has no slots counts as one. Throws InputError as a match
  // does.
  const Placement* add(const RequestHandle& request);
  std::size_t part_count() const;
  // Drops all but the first so many parts.
  void cut_back(std::size_t count);
  // Of all parts, with their slots in order.
  Placement placement() const;

  // Frees what a job holds, if it holds anything.
  void lift(JobId job);
  // Books it again, unless the parts have taken its room. Returns whether it has done so.
  bool put_back(JobId job);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Makes the requests of one job at the moment when it is tried.
class Composer {
 public:
  virtual ~Composer() = default;

  // Equal for jobs that, given the same request and estimate, fit or fail together.
  virtual std::size_t kind() const = 0;
  // Adds the job's parts to a trial that has none. If they do not all fit, leaves none.
  virtual bool compose(Trial& trial) = 0;
  // The job starts in these slots, unless the result is false. A reservation may have been composed
  // long ago, and a job that is refused waits again.
  virtual bool accept(std::span<const SlotContents> slots) = 0;
};

// As Cluster::find, for a job that needs at least `outline` and is made by the composer. A later
// start may not be the very earliest: after each that fails, twice as many are passed over.
std::optional<Placement> find_composed(Cluster& cluster, const RequestHandle& outline,
                                       Composer& composer, Timing timing, When when);

}  // namespace canopy
