// Our pods that wait: which of them form gangs, which cannot go yet, and their jobs in the
// scheduler's queue. Changes are noted as they come, and worked off together.
#pragma once

#include "utils/kube/gang.hpp"

namespace canopy::kube {

// When a pod that has a place is expected to give it up.
Time planned_end(const Pod& pod, Time now);

class Backlog {
 public:
  struct Entry {
    std::shared_ptr<Gang> gang;
    Time reserved = horizon;
  };
  // Those that wait or are nominated, the highest priority first.
  using Line = std::map<std::pair<std::int64_t, JobId>, TrackedPod*>;

  explicit Backlog(const Site& site) : site_(site) {}

  // Every pod is removed before it changes, and added again afterwards.
  void add(TrackedPod& pod);
  void remove(TrackedPod& pod);
  void set_pod_group(const std::string& key, std::optional<PodGroup> group);
  void note_storage_changed() { has_storage_changed_ = true; }
  void withdraw_all();
  // Queues all that may go. Returns whether anything had changed.
  bool catch_up();

  void note_reserved(JobId job, Time start);
  void note_rejected(JobId job, const std::string& cause);
  // The members have their places, and hold their room from now on. These two return them.
  std::vector<TrackedPod*> start(JobId job);
  std::vector<TrackedPod*> nominate(JobId job, std::span<const SlotContents> slots);
  void start_nominated(TrackedPod& pod);
  // The pod gives up its place and waits again. With a cause, it first stays away for a while.
  void put_back(TrackedPod& pod, std::string cause = {});

  const Line& line() const { return line_; }
  const Entry& entry(JobId job) const { return entries_.at(job); }
  // Whether a pod waits whose rules go by other pods.
  bool watches_others() const { return dependent_ > 0; }
  bool has_bound_siblings(const TrackedPod& pod) const;

 private:
  PodSet* set_of(const TrackedPod& pod);
  void note_changed(TrackedPod& pod);
  void withdraw(std::optional<JobId> job);
  std::shared_ptr<Gang> take(JobId job);
  void hold_room(TrackedPod& pod, TrackedPod::Stage stage);

  std::string obstacle_to(const TrackedPod& pod) const;
  void queue_singly(TrackedPod& pod, const PodSet* set);
  void queue_set(const std::string& key, PodSet& set);
  void submit(std::span<TrackedPod* const> pods, const PodSet* set, bool is_half_bound = false);

  Site site_;
  Line line_;
  std::size_t dependent_ = 0;
  std::unordered_map<JobId, Entry> entries_;
  std::unordered_map<std::string, PodSet> sets_;
  std::unordered_map<std::string, PodGroup> pod_groups_;
  std::map<JobId, TrackedPod*> changed_pods_;  // those of no gang
  std::set<std::string> changed_sets_;
  bool has_storage_changed_ = false;
};

}  // namespace canopy::kube
