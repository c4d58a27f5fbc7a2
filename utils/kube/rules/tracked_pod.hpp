// A pod, with what this scheduler has made of it.
#pragma once

#include <chrono>

#include "resource/placement.hpp"
#include "utils/kube/objects/pod.hpp"

namespace canopy::kube {

// Nodes are numbered densely. In the graph, the number is the node's rank.
enum class NodeNumber : std::uint32_t {};
inline constexpr NodeNumber no_node{~0U};

struct TrackedPod : Pod {
  // In all but the first, it holds room on a node.
  enum class Stage : std::uint8_t {
    waiting,
    nominated,  // by us or by another scheduler, until the pods that were evicted for it are gone
    starting,   // from our decision until the server shows it bound
    bound,
  };

  JobId job{};  // the older pod has the lower id
  Stage stage = Stage::waiting;
  NodeNumber place = no_node;
  Time end = horizon;      // as it is planned, while it has a place
  std::uint32_t turn = 0;  // how often it has been given a place, so that late replies are known

  std::optional<JobId> queued_as;
  std::string obstacle;  // why it is not in the queue
  // After a start has failed:
  Time not_before = epoch;
  int setbacks = 0;
  std::string setback;
  NodeNumber avoided_node = no_node;

  std::chrono::steady_clock::time_point told_at;  // when its condition was last written
};

// By uid.
using PodTable = std::unordered_map<std::string, TrackedPod>;

// Enough to find a pod again, unless it has left the stage that it was in.
struct PodTicket {
  explicit PodTicket(const TrackedPod& pod) : uid(pod.uid), stage(pod.stage), turn(pod.turn) {}

  TrackedPod* in(PodTable& pods) const {
    const auto found = pods.find(uid);
    const bool is_valid =
        found != pods.end() && found->second.stage == stage && found->second.turn == turn;
    return is_valid ? &found->second : nullptr;
  }

  std::string uid;
  TrackedPod::Stage stage;
  std::uint32_t turn;
};

}  // namespace canopy::kube
