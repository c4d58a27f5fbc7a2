#include "graphs/slurm/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "resource/limits.hpp"
#include "resource/text/quote.hpp"
#include "resource/text/split.hpp"

namespace canopy::slurm {
namespace {

// What follows "NAME:" in the node's Topology key, which overrides the topology file.
std::optional<std::string_view> own_path(const ConfiguredNode& node,
                                         const NetworkLayout& topology) {
  std::optional<std::string_view> path;
  if (node.kind->topology)
    for_each_piece(node.kind->topology->value, ',', [&](std::string_view piece) {
      if (const auto [name, rest] = cut_at(piece, ':'); name == topology.name) path = rest;
    });
  return path;
}

}  // namespace

Network::Network(const NetworkLayout& topology, Nodes& nodes, NameLists& lists)
    : topology_(topology), nodes_(nodes), lists_(lists) {
  if (topology.unsupported)
    topology.unsupported->fail(
        fmt::format("{} must be a tree, block, ring or flat topology", quote(topology.name)));
  for (const GroupDefinition& each : topology.groups) define(each.name);
  for (const GroupDefinition& each : topology.groups) link(named(each.name.value, each.name), each);
  for (ConfiguredNode& node : nodes.all())
    if (const auto path = own_path(node, topology)) place_by_own_key(node, *path);

  for (Vertex& each : vertices_)
    if (!each.has_parent) place_top(each);
  // Only a loop, or what hangs from one, is out of reach of the top switches.
  for (Vertex& each : vertices_)
    if (each.progress == Vertex::waiting) place_top(each);
  for (const ConfiguredNode& node : nodes.all())
    if (!leaves_.contains(&node)) cluster_.nodes.push_back(&node);
  mark_islands();
}

Network::Vertex& Network::define(const Setting& name) {
  name.require_name();
  if (name.value.find_first_of("[],/") != std::string_view::npos)
    name.fail(fmt::format("must be one name, got {}", quote(name.value)));
  Vertex& vertex = vertices_.emplace_back(Vertex{name});
  if (!by_name_.emplace(name.value, &vertex).second)
    name.fail(fmt::format("{} is defined twice", quote(name.value)));
  return vertex;
}

Network::Vertex& Network::named(std::string_view name, const Setting& cause) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end())
    cause.fail(fmt::format("the topology has no {} {}", topology_.group_type, quote(name)));
  return *found->second;
}

void Network::link(Vertex& parent, const GroupDefinition& definition) {
  if (definition.nodes)
    parent.nodes = nodes_.members_of(*definition.nodes, [](auto) { return Members(); });
  std::erase_if(parent.nodes,
                [&](ConfiguredNode* node) { return own_path(*node, topology_).has_value(); });
  if (definition.switches)
    lists_.for_each(*definition.switches, [&](std::string_view name) {
      parent.children.push_back(&named(name, *definition.switches));
      parent.children.back()->has_parent = true;
    });
}

// "spine:leaf" makes the switches that are new. What follows the name of a ring is a position.
void Network::place_by_own_key(ConfiguredNode& node, std::string_view path) {
  const Setting& key = *node.kind->topology;
  if (topology_.group_type != "switch") path = cut_at(path, ':').before;
  const bool makes_switches = path.find(':') != path.npos;
  Vertex* above = nullptr;
  for_each_piece(path, ':', [&](std::string_view name) {
    lists_.spend(1, key);
    if (makes_switches && !by_name_.contains(name)) {
      Vertex& made = define({key.key, name, key.file, key.line});
      made.has_parent = above != nullptr;
      if (above) above->children.push_back(&made);
    }
    above = &named(name, key);
  });
  above->nodes.push_back(&node);
}

void Network::place_top(Vertex& top) {
  top_ = &top;
  met_.clear();
  const std::size_t before = cluster_.groups.size();
  place(top, cluster_, 1);
  std::erase(met_, &top);
  // A second spine that adds no node joins nothing, unless it reaches beneath several tops.
  if (cluster_.groups.size() > before) met_.push_back(&top);
  if (std::ranges::any_of(met_, [&](const Vertex* each) { return each != met_.front(); }))
    for (Vertex* each : met_) each->is_linked = true;
}

void Network::place(Vertex& vertex, NodeGroup& parent, std::size_t depth) {
  constexpr std::size_t other_levels = 4;  // cluster, node, socket and core
  const Setting& name = vertex.name;
  if (vertex.progress == Vertex::placed) {
    if (vertex.top) met_.push_back(vertex.top);
    return;
  }
  if (vertex.progress == Vertex::open)
    name.fail(fmt::format("{} lies beneath itself", quote(name.value)));
  if (depth + other_levels > limits::machine_depth)
    name.fail(
        fmt::format("the machine is too deep: the limit is {} levels", limits::machine_depth));

  vertex.progress = Vertex::open;
  vertex.top = top_;
  const std::size_t met_before = met_.size();
  NodeGroup group{topology_.group_type, name.value};
  for (Vertex* child : vertex.children) place(*child, group, depth + 1);
  for (const ConfiguredNode* node : vertex.nodes)
    if (const auto [leaf, is_new] = leaves_.emplace(node, &vertex); is_new)
      group.nodes.push_back(node);
    else
      met_.push_back(leaf->second->top);
  vertex.progress = Vertex::placed;
  if (!group.groups.empty() || !group.nodes.empty())
    parent.groups.push_back(std::move(group));
  else  // left out, so that it leads only to where its nodes are, if it has any
    vertex.top = met_.size() > met_before ? met_.back() : nullptr;
}

// Jobs may span blocks, which are never islands.
void Network::mark_islands() {
  if (topology_.group_type == "block" || (cluster_.groups.size() == 1 && cluster_.nodes.empty()))
    return;
  for (NodeGroup& top : cluster_.groups) top.is_island = !by_name_.at(top.name)->is_linked;
}

bool Network::has_islands() const {
  return std::ranges::any_of(cluster_.groups, &NodeGroup::is_island);
}

std::optional<Members> Network::members_of(std::string_view name, const Setting& cause) const {
  std::vector<const Vertex*> pending;
  if (const auto group = argument_of(topology_.group_type, name)) {
    pending.push_back(&named(*group, cause));
  } else if (const auto node = argument_of(std::string(topology_.group_type) + "with", name)) {
    const auto leaf = leaves_.find(nodes_.find(*node));
    if (leaf == leaves_.end())
      cause.fail(fmt::format("no {} holds a node {}", topology_.group_type, quote(*node)));
    pending.push_back(leaf->second);
  } else {
    return std::nullopt;
  }
  Members members;
  for (std::set<const Vertex*> seen; !pending.empty();) {
    const Vertex* vertex = pending.back();
    pending.pop_back();
    if (!seen.insert(vertex).second) continue;
    lists_.spend(vertex->children.size(), cause);
    members.insert(members.end(), vertex->nodes.begin(), vertex->nodes.end());
    pending.insert(pending.end(), vertex->children.begin(), vertex->children.end());
  }
  return members;
}

}  // namespace canopy::slurm
