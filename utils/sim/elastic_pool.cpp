#include "utils/sim/elastic_pool.hpp"

#include <cmath>

#include "match/request/entry.hpp"

namespace canopy::sim {
namespace {

constexpr Duration however_briefly{-1};

// Blocks join the root in the order of their ids.
VertexId node_of_block(const Cluster& cluster, std::uint32_t id) {
  const Graph& graph = cluster.graph();
  const Tree& tree = cluster.tree();
  const ChildRange nodes = graph.children(tree.subsystem(), tree.vertex(root_position));
  return *std::ranges::lower_bound(nodes, id, {}, [&](VertexId node) { return graph.id(node); });
}

}  // namespace

Time ElasticPool::next_event() const {
  const auto launching = live_.lower_bound(first_launching_);
  return launching == live_.end() ? next_decision_ : std::min(next_decision_, launching->second.up);
}

void ElasticPool::bring_up(Time now) {
  std::vector<std::uint32_t> ids;
  for (auto block = live_.lower_bound(first_launching_);
       block != live_.end() && block->second.up <= now; ++block)
    ids.push_back(block->first);
  if (ids.empty()) return;
  first_launching_ = ids.back() + 1;
  scheduler_.handle(now,
                    TopologyChange{graft_of_blocks(scheduler_.cluster().graph(), ids, options_)});
}

void ElasticPool::note_started(std::uint32_t id) {
  if (Block& block = live_.at(id); block.tasks++ == 0) idle_.erase({block.idle_since, id});
}

void ElasticPool::note_ended(std::uint32_t id, Time now) {
  if (Block& block = live_.at(id); --block.tasks == 0) idle_.emplace(block.idle_since = now, id);
}

void ElasticPool::decide(Time now, Amount tasks, bool are_more_due) {
  next_decision_ = first_decision_from(now);
  if (now != next_decision_) return;
  if (now == origin_) request(now, options_.init_blocks);
  const Amount before = count();
  scale(now, tasks);
  if (tasks == 0 && !are_more_due && count() <= options_.min_blocks) {
    release(now, count(), however_briefly);
    next_decision_ = Time::max();
    return;
  }
  // A decision that changes nothing stands until something happens or a timer runs out.
  const Time next = count() == before ? next_timeout(now) : now + Duration{1};
  next_decision_ = next == Time::max() ? next : first_decision_from(next);
}

Time ElasticPool::first_decision_from(Time time) const {
  const Amount period = options_.strategy_period;
  return origin_ + Duration{period * divide_up((time - origin_).count(), period)};
}

Time ElasticPool::next_timeout(Time now) const {
  Time first = Time::max();
  const auto consider = [&](Time since) {
    const Time timeout = since + Duration{options_.max_idletime + 1};
    if (timeout > now) first = std::min(first, timeout);
  };
  if (count() <= options_.min_blocks) return first;
  if (quiet_since_) consider(*quiet_since_);
  const auto patient = idle_.lower_bound({now - Duration{options_.max_idletime}, 0});
  if (patient != idle_.end()) consider(patient->first);
  return first;
}

void ElasticPool::scale(Time now, Amount tasks) {
  const Duration patience{options_.max_idletime};
  const Amount above_floor = count() - options_.min_blocks;
  if (tasks == 0) {
    if (above_floor <= 0) return;
    if (!quiet_since_) quiet_since_ = now;
    if (now - *quiet_since_ > patience) release(now, above_floor, however_briefly);
    return;
  }
  quiet_since_.reset();
  const Amount workers = count() * options_.workers_per_block;
  const double spare_blocks =
      (double(workers) - double(tasks) * options_.parallelism) / double(options_.workers_per_block);
  if (spare_blocks < 0)
    request(now, std::min(Amount(std::ceil(-spare_blocks)), options_.max_blocks - count()));
  else if (workers > tasks)
    release(now, std::min(Amount(spare_blocks), above_floor), patience);
}

void ElasticPool::request(Time now, Amount blocks) {
  const Time up = now + Duration{options_.launch_delay};
  for (; blocks > 0; --blocks) {
    idle_.emplace(up, requested_);
    live_[requested_++] = {up, up};
  }
}

// The longest idle go first, and a block that is not up yet has been idle for ever.
void ElasticPool::release(Time now, Amount blocks, Duration idle_beyond) {
  if (blocks <= 0) return;
  std::vector<std::uint32_t> ids;
  for (auto block = live_.lower_bound(first_launching_);
       block != live_.end() && std::ssize(ids) < blocks; ++block)
    if (block->second.up > now) ids.push_back(block->first);
  for (auto idle = idle_.begin();
       idle != idle_.end() && std::ssize(ids) < blocks && now - idle->first > idle_beyond; ++idle)
    ids.push_back(idle->second);

  std::vector<VertexId> nodes;
  for (const std::uint32_t id : ids) {
    const auto [up, idle_since, tasks] = live_.extract(id).mapped();
    idle_.erase({idle_since, id});
    if (up > now) continue;
    cost_ += now - up;
    nodes.push_back(node_of_block(scheduler_.cluster(), id));
  }
  if (!nodes.empty()) scheduler_.handle(now, TopologyChange{.leaving = std::move(nodes)});
}

std::vector<std::string> ElasticPool::names() const {
  std::vector<std::string> names(requested_);
  for (std::uint32_t id = 0; id < requested_; ++id)
    names[id] = 'b' + std::to_string(options_.first_block_id + id);
  return names;
}

}  // namespace canopy::sim
