// Keeps the scheduler's machine in step with the nodes, and books the pods on them.
//
// Beneath the root is a level of domains for each topology label that gangs have named, the widest
// first. Each node has a divisible pool for each resource. Every pod that holds room is a job.
#pragma once

#include <set>

#include "match/schedule/scheduler.hpp"
#include "utils/kube/rules/node_table.hpp"

namespace canopy::kube {

// With no nodes.
Graph empty_machine();
// The name in Kubernetes of what a type of the graph stands for.
std::string resource_of_type(std::string_view type);

// What some like pods ask of the matcher.
struct PodsWanted {
  const Resources& each;
  Amount count = 1;
  bool one_to_a_node = false;
  Constraint nodes{};
  TopologyWish topology{};  // which counts only if its label is a level
};

class Inventory {
 public:
  Inventory(Scheduler& scheduler, NodeTable& nodes) : scheduler_(scheduler), nodes_(nodes) {}

  // Changes the table at once, and the machine in catch_up(). Throws InputError past a limit.
  void set_node(const std::string& name, std::optional<Node> node);
  void want_level(const std::string& key);
  // If so, no job may wait during catch_up(), since masks name nodes by number.
  bool is_outdated() const { return is_outdated_; }
  void catch_up();

  // For a pod that has a place. One whose node is missing is booked when that joins.
  void book(const TrackedPod& pod);
  void unbook(const TrackedPod& pod);
  void note_end(const TrackedPod& pod);
  bool is_overfull(NodeNumber number) const;

  // One that no node has, or null. Only requests without any can be made.
  const std::string* missing_among(const Resources& resources) const;
  // Whether each value of the label is one vertex. If labels do not nest, a domain may be several.
  bool has_whole_domains(const std::string& key) const;
  Jobspec jobspec_for(const PodsWanted& wanted) const;
  RequestHandle request_for(const PodsWanted& wanted) const {
    return scheduler_.cluster().request(jobspec_for(wanted));
  }
  NodeNumber node_of(const SlotContents& slot) const;

 private:
  using Path = std::vector<std::optional<std::string>>;  // a value for each level
  struct Domain {
    std::int64_t id;
    VertexId vertex = no_vertex;
    std::size_t nodes = 0;
  };
  struct Seat {
    VertexId vertex = no_vertex;
    Path path;
  };

  Path path_of(const Node& node) const;
  void add_levels();
  void remove_changed_nodes();
  void add_changed_nodes();
  void apply(TopologyChange change);
  void adopt(JobId job, NodeNumber number, const Resources& resources, Time end,
             const std::string& name_space);
  void end(JobId job);

  Scheduler& scheduler_;
  NodeTable& nodes_;
  std::map<std::string, std::size_t, std::less<>> holders_;  // of each resource that was ever seen
  std::set<std::string> wanted_levels_;
  std::vector<std::string> levels_;
  std::set<std::string> split_levels_;
  std::map<Path, Domain> domains_;
  std::int64_t next_domain_ = 0;
  std::vector<Seat> seats_;  // by number
  std::set<NodeNumber> changed_;
  bool is_outdated_ = false;
};

}  // namespace canopy::kube
