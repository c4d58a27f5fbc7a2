#include "utils/kube/inventory.hpp"

#include <fmt/core.h>

#include "resource/graft_builder.hpp"
#include "resource/limits.hpp"

namespace canopy::kube {
namespace {

// The match policies know these by their names in Canopy.
constexpr std::pair<std::string_view, std::string_view> standard_types[] = {
    {"cpu", "core"}, {"nvidia.com/gpu", "gpu"}};
constexpr std::string_view resource_prefix = "resource ", level_prefix = "level ";
constexpr SubsystemId only_subsystem{0};

std::string type_of_resource(std::string_view resource) {
  for (const auto& [name, type] : standard_types)
    if (name == resource) return std::string(type);
  return std::string(resource_prefix).append(resource);
}

std::string type_of_level(std::string_view key) { return std::string(level_prefix).append(key); }

// A pool has a whole number of units. What a node lacks of the last one is held by a job.
Amount units_for(Amount amount) { return (amount + parts_per_unit - 1) / parts_per_unit; }
JobId filler_of(NodeNumber number) { return JobId{-1 - std::int64_t(number)}; }

Resources filling_of(const Node& node) {
  Resources filling;
  for (const auto& [name, amount] : node.allocatable)
    if (amount % parts_per_unit != 0) filling[name] = units_for(amount) * parts_per_unit - amount;
  return filling;
}

VertexId add_child(GraphBuilder& builder, VertexId parent, const Kind& kind, std::int64_t id,
                   std::int64_t rank = -1) {
  const VertexId child = builder.add_vertex(builder.kind(kind), id, rank);
  builder.add_edge(only_subsystem, parent, child);
  return child;
}

}  // namespace

Graph empty_machine() {
  GraphBuilder builder;
  const VertexId root = builder.add_vertex(builder.kind({builder.type("cluster"), "cluster"}), 0);
  builder.set_root(builder.subsystem(containment), root);
  return std::move(builder).build();
}

std::string resource_of_type(std::string_view type) {
  for (const auto& [name, standard] : standard_types)
    if (standard == type) return std::string(name);
  return std::string(type.substr(type.starts_with(resource_prefix) ? resource_prefix.size() : 0));
}

void Inventory::set_node(const std::string& name, std::optional<Node> node) {
  const NodeNumber number = nodes_.number_of(name);
  const Node* const old = nodes_.node(number);
  if (old ? node == *old : !node) return;
  if (node) {
    const auto is_new = [&](const auto& resource) { return !holders_.contains(resource.first); };
    if (holders_.size() + std::ranges::count_if(node->allocatable, is_new) > limits::kube_resources)
      throw InputError(
          fmt::format("the nodes pass the limit of {} kinds of resource", limits::kube_resources));
    if (!old && nodes_.node_count() == limits::kube_nodes)
      throw InputError(fmt::format("the cluster passes the limit of {} nodes", limits::kube_nodes));
    for (const auto& [resource, amount] : node->allocatable) ++holders_[resource];
  }
  if (old)
    for (const auto& [resource, amount] : old->allocatable) --holders_[resource];
  if (!old || !node || old->allocatable != node->allocatable || path_of(*old) != path_of(*node))
    changed_.insert(number);
  nodes_.set(number, std::move(node));
  is_outdated_ = true;
}

void Inventory::want_level(const std::string& key) {
  if (!key.empty() && wanted_levels_.size() < 8 * limits::kube_levels)
    is_outdated_ |= wanted_levels_.insert(key).second;
}

Inventory::Path Inventory::path_of(const Node& node) const {
  Path path(levels_.size());
  for (std::size_t i = 0; i < path.size(); ++i)
    if (const std::string* value = node.domain(levels_[i])) path[i] = *value;
  return path;
}

void Inventory::catch_up() {
  is_outdated_ = false;
  seats_.resize(nodes_.size());
  add_levels();
  remove_changed_nodes();
  add_changed_nodes();
  changed_.clear();
  nodes_.recycle();

  split_levels_.clear();
  std::set<std::pair<std::size_t, std::string_view>> seen;
  for (const auto& [path, domain] : domains_)
    if (path.back() && !seen.emplace(path.size(), *path.back()).second)
      split_levels_.insert(levels_[path.size() - 1]);
}

void Inventory::add_levels() {
  const std::size_t known = levels_.size();
  for (const std::string& key : wanted_levels_)
    if (levels_.size() < limits::kube_levels && std::ranges::count(levels_, key) == 0 &&
        !nodes_.domains(key).empty())
      levels_.push_back(key);
  if (levels_.size() == known) return;
  std::ranges::stable_sort(levels_, {},
                           [&](const std::string& key) { return nodes_.domains(key).size(); });
  nodes_.for_each_node([&](NodeNumber number, const Node& /*node*/) { changed_.insert(number); });
}

void Inventory::remove_changed_nodes() {
  std::vector<VertexId> leaving;
  for (const NodeNumber number : changed_) {
    Seat seat = std::exchange(seats_[index_of(number)], {});
    if (seat.vertex == no_vertex) continue;
    end(filler_of(number));
    for (const TrackedPod* pod : nodes_.residents(number)) unbook(*pod);
    for (; !seat.path.empty(); seat.path.pop_back())
      if (--domains_.at(seat.path).nodes == 0)
        seat.vertex = domains_.extract(seat.path).mapped().vertex;
    leaving.push_back(seat.vertex);
  }
  if (!leaving.empty()) apply({.leaving = std::move(leaving)});
}

void Inventory::add_changed_nodes() {
  std::erase_if(changed_, [&](NodeNumber number) { return !nodes_.node(number); });
  if (changed_.empty()) return;
  const Graph& graph = scheduler_.cluster().graph();
  GraftBuilder builder(graph);
  std::map<std::int64_t, VertexId> new_domains;
  for (const NodeNumber number : changed_) {
    const Node& node = *nodes_.node(number);
    VertexId parent = builder.stand_in(graph.root(only_subsystem));
    Path& path = seats_[index_of(number)].path;
    for (const auto& value : path_of(node)) {
      path.push_back(value);
      Domain& domain = domains_.try_emplace(path, Domain{next_domain_}).first->second;
      if (domain.nodes++ == 0)
        new_domains[next_domain_++] =
            add_child(builder, parent,
                      {builder.type(type_of_level(levels_[path.size() - 1])), "domain"}, domain.id);
      parent =
          domain.vertex == no_vertex ? new_domains.at(domain.id) : builder.stand_in(domain.vertex);
    }
    parent = add_child(builder, parent, {builder.type("node"), "node"}, std::int64_t(number),
                       std::int64_t(number));
    for (const auto& [resource, amount] : node.allocatable) {
      const TypeId type = builder.type(type_of_resource(resource));
      add_child(builder, parent, {type, "pool", units_for(amount), "", true}, std::int64_t(type));
    }
  }
  apply({std::move(builder).build()});
  for (const NodeNumber number : changed_) {
    adopt(filler_of(number), number, filling_of(*nodes_.node(number)), horizon, {});
    for (const TrackedPod* pod : nodes_.residents(number)) book(*pod);
  }
}

// Vertices may get new ids.
void Inventory::apply(TopologyChange change) {
  scheduler_.handle(epoch, std::move(change));
  const Graph& graph = scheduler_.cluster().graph();
  std::unordered_map<std::int64_t, VertexId> of_domains;
  graph.for_each_vertex([&](VertexId vertex) {
    if (graph.type(vertex) == graph.node_type())
      seats_[graph.rank(vertex)].vertex = vertex;
    else if (graph.kind(vertex).basename == "domain")
      of_domains[graph.id(vertex)] = vertex;
  });
  for (auto& [path, domain] : domains_) domain.vertex = of_domains.at(domain.id);
}

// What the node does not have at all, nobody else can get there either.
void Inventory::adopt(JobId job, NodeNumber number, const Resources& resources, Time end,
                      const std::string& name_space) {
  if (index_of(number) >= seats_.size() || seats_[index_of(number)].vertex == no_vertex) return;
  const Cluster& cluster = scheduler_.cluster();
  const TreePosition node = cluster.tree().position_of(seats_[index_of(number)].vertex);
  event::Adopt event{.job = job, .end = end, .owner = {name_space}};
  for (const auto& [resource, amount] : resources)
    if (const TypeId type = cluster.graph().type_or_none(type_of_resource(resource));
        cluster.tree().class_of(node).total_index(type))
      event.portions.push_back({node, type, amount});
  if (!event.portions.empty()) scheduler_.handle(epoch, std::move(event));
}

void Inventory::end(JobId job) {
  if (scheduler_.cluster().ledger().is_live(job)) scheduler_.handle(epoch, event::Ended{job});
}

void Inventory::book(const TrackedPod& pod) {
  adopt(pod.job, pod.place, pod.footprint->requests, pod.end, pod.name_space);
}
void Inventory::unbook(const TrackedPod& pod) { end(pod.job); }

void Inventory::note_end(const TrackedPod& pod) {
  if (scheduler_.cluster().ledger().is_live(pod.job))
    scheduler_.handle(epoch, event::SetEnd{pod.job, pod.end});
}

bool Inventory::is_overfull(NodeNumber number) const {
  return scheduler_.cluster().graph().status(seats_[index_of(number)].vertex) == Status::down;
}

const std::string* Inventory::missing_among(const Resources& resources) const {
  for (const auto& [resource, amount] : resources)
    if (const auto known = holders_.find(resource); known == holders_.end() || known->second == 0)
      return &resource;
  return nullptr;
}

bool Inventory::has_whole_domains(const std::string& key) const {
  return std::ranges::count(levels_, key) > 0 && !split_levels_.contains(key);
}

Jobspec Inventory::jobspec_for(const PodsWanted& wanted) const {
  // Nodes cost less to rank than the slots that could be cut from them.
  JobspecEntry top{.type = wanted.count == 1 ? "node" : "slot"};
  top.with.reserve(wanted.each.size());
  for (const auto& [resource, amount] : wanted.each)
    top.with.emplace_back(JobspecEntry{.type = type_of_resource(resource), .exclusive = true})
        .set_thousandths(amount);
  if (wanted.one_to_a_node && wanted.count > 1) top = {.type = "node", .with = {std::move(top)}};
  top.count = Count(wanted.count);
  Jobspec jobspec{.file = std::string(object_source),
                  .resources = {std::move(top)},
                  .constraint = wanted.nodes};
  const auto& [key, is_required] = wanted.topology;
  if (wanted.count > 1 && std::ranges::count(levels_, key) > 0)
    jobspec.topology = {type_of_level(key), Topology::Preference::pack,
                        is_required ? 1 : unlimited};
  return jobspec;
}

NodeNumber Inventory::node_of(const SlotContents& slot) const {
  const Cluster& cluster = scheduler_.cluster();
  return NodeNumber(cluster.graph().rank(
      cluster.tree().vertex(cluster.tree().node_above(slot.claims.front().place))));
}

}  // namespace canopy::kube
