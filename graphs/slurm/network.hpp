// The switches, blocks or rings of a topology, as a tree above the nodes.
#pragma once

#include <map>

#include "graphs/slurm/nodes.hpp"
#include "graphs/slurm/topology.hpp"

namespace canopy::slurm {

// A switch, a block, a ring or the cluster itself. None is empty, and every node is in exactly one.
struct NodeGroup {
  std::string_view type, name;
  std::vector<NodeGroup> groups;
  std::vector<const ConfiguredNode*> nodes;
  bool is_island = false;  // no link joins it to the other nodes of the cluster
};

// Slurm's tree is a network, where a node or a switch can have several uplinks. Each goes beneath
// the first that reaches it, and so a second spine over the same leaves is left out. Everything
// here throws InputError.
class Network {
 public:
  Network(const NetworkLayout& topology, Nodes& nodes, NameLists& lists);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  const NodeGroup& cluster() const { return cluster_; }
  bool has_islands() const;
  // The nodes that "switch{NAME}", "switchwith{NODE}" and the like stand for, or nothing if `name`
  // has no such form.
  std::optional<Members> members_of(std::string_view name, const Setting& cause) const;

 private:
  struct Vertex {
    Setting name;
    Members nodes;
    std::vector<Vertex*> children;
    bool has_parent = false;
    enum { waiting, open, placed } progress = waiting;
    Vertex* top = nullptr;   // that it was placed beneath
    bool is_linked = false;  // for a top: whether another that is in the tree reaches its nodes
  };

  Vertex& define(const Setting& name);
  Vertex& named(std::string_view name, const Setting& cause) const;
  void link(Vertex& parent, const GroupDefinition& definition);
  void place_by_own_key(ConfiguredNode& node, std::string_view path);
  void place_top(Vertex& top);
  void place(Vertex& vertex, NodeGroup& parent, std::size_t depth);
  void mark_islands();

  const NetworkLayout& topology_;
  Nodes& nodes_;
  NameLists& lists_;
  std::deque<Vertex> vertices_;
  std::map<std::string_view, Vertex*> by_name_;
  std::unordered_map<const ConfiguredNode*, Vertex*> leaves_;  // that each node was placed beneath
  Vertex* top_ = nullptr;                                      // that is being placed,
  std::vector<Vertex*> met_;  // and the other tops whose parts it reaches
  NodeGroup cluster_{"cluster"};
};

}  // namespace canopy::slurm
