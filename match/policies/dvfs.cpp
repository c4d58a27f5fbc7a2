#include "match/policies/dvfs.hpp"

#include <utility>

#include "match/policies/nodes.hpp"

namespace canopy {
namespace {

Amount mhz_property(const Ledger& ledger, TreePosition node, std::string_view key,
                    Amount otherwise = 0) {
  return std::max<Amount>(number_property(ledger, node, key).value_or(otherwise), 0);
}

}  // namespace

Amount Dvfs::request(const Ledger& ledger, TreePosition node, std::optional<Amount> target) {
  const Amount highest = mhz_property(ledger, node, "max_mhz");
  return std::min(std::max(target.value_or(highest), mhz_property(ledger, node, "min_mhz")),
                  highest);
}

Amount Dvfs::frequency(const Ledger& ledger, TreePosition node) const {
  return frequency_at(ledger, node, ledger.now());
}

// A reservation asks for nothing until it begins. Ends are read from the ledger, as they can move.
Amount Dvfs::frequency_at(const Ledger& ledger, TreePosition node, Time time) const {
  std::optional<Amount> mhz;
  if (const auto known = nodes_.find(node); known != nodes_.end()) {
    for (const auto& [job, request] : known->second.requests)
      if (const Booking* booking = ledger.find(job); booking && booking->plan.window.contains(time))
        mhz = std::max(mhz.value_or(0), request);
    if (!mhz) mhz = known->second.last_mhz;
  }
  return mhz ? *mhz
             : mhz_property(ledger, node, "start_mhz", mhz_property(ledger, node, "max_mhz"));
}

Key Dvfs::key(const RankContext& job, TreePosition node) const {
  const Ledger& ledger = job.ledger;
  const Amount highest = mhz_property(ledger, node, "max_mhz");
  // Without a target, the fastest node falls short the least.
  constexpr Amount beyond_any_node = Amount{1} << 31;
  const Amount shortfall =
      std::clamp<Amount>(job.options.mhz.value_or(beyond_any_node) - highest, 0, beyond_any_node);
  const Amount gap =
      std::abs(frequency_at(ledger, node, job.start) - request(ledger, node, job.options.mhz));
  return (Key{shortfall} << 63) + gap;
}

void Dvfs::note_booked(const Ledger& ledger, const BookedJob& job) {
  for (const TreePosition node : nodes_of(ledger, ledger.find(job.id)->plan)) {
    nodes_[node].requests[job.id] = request(ledger, node, job.options.mhz);
    uses_.emplace(job.id, node);
    rekeyed_.push_back(node);
  }
}

void Dvfs::note_released(const Ledger& ledger, JobId job, std::span<const TreePosition> tops) {
  const Tree& tree = ledger.tree();
  // Drops the job's requests from the nodes in this range of positions that it has left.
  const auto leave = [&](TreePosition first, TreePosition end) {
    for (auto use = uses_.lower_bound({job, first});
         use != uses_.end() && *use < std::pair(job, end);) {
      if (ledger.lists(job, use->second)) {
        ++use;
        continue;
      }
      Node& node = nodes_.at(use->second);
      node.last_mhz = node.requests.at(job);
      node.requests.erase(job);
      rekeyed_.push_back(use->second);
      use = uses_.erase(use);
    }
  };
  for (const TreePosition top : tops) {
    leave(top, tree.end(top));
    for (TreePosition node = tree.node_above(top); node != nowhere; node = tree.node_above(node))
      leave(node, tree.next(node));
  }
}

void Dvfs::note_machine(const Ledger& /*ledger*/, const Filters& /*filters*/,
                        std::span<const TreePosition> new_positions) {
  if (new_positions.empty()) return;
  uses_.clear();
  for (auto& [old_position, node] : std::exchange(nodes_, {})) {
    const TreePosition position = new_positions[index_of(old_position)];
    if (position == nowhere) continue;
    for (const auto& [job, request] : node.requests) uses_.emplace(job, position);
    nodes_[position] = std::move(node);
  }
}

void Dvfs::note_leaving(const Tree& tree, TreePosition top) {
  const auto first = nodes_.lower_bound(top), end = nodes_.lower_bound(tree.end(top));
  for (const auto& [position, node] : std::ranges::subrange(first, end))
    for (const auto& [job, request] : node.requests) uses_.erase({job, position});
  nodes_.erase(first, end);
}

PolicyState Dvfs::state(const Tree& tree) const {
  PolicyState state;
  for (const auto& [position, node] : nodes_) {
    const std::int64_t number = PolicyFact::number_for(position, tree);
    if (node.last_mhz) state.push_back({"last-mhz", {}, {number, *node.last_mhz}});
    for (const auto& [job, request] : node.requests)
      state.push_back({"requested-mhz", {}, {number, request, number_of(job)}});
  }
  return state;
}

void Dvfs::restore(const Tree& tree, const PolicyFact& fact) {
  const TreePosition position = fact.position(0, tree);
  const Amount mhz = fact.number(1);
  if (mhz < 0) throw fact.misfit();
  if (fact.kind == "last-mhz")
    nodes_[position].last_mhz = mhz;
  else if (fact.kind == "requested-mhz" &&
           nodes_[position].requests.emplace(JobId{fact.number(2)}, mhz).second)
    uses_.emplace(JobId{fact.number(2)}, position);
  else
    throw fact.misfit();
}

}  // namespace canopy
