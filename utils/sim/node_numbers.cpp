#include "utils/sim/node_numbers.hpp"

#include <map>

namespace canopy::sim {

NodeNumbers::NodeNumbers(const Cluster& cluster, bool by_id) : cluster_(cluster), by_id_(by_id) {
  const Tree& tree = cluster_.tree();
  for (TreePosition position = root_position; index_of(position) < tree.size();) {
    if (tree.type(position) == cluster_.graph().node_type()) nodes_.push_back(position);
    position = tree.class_of(position).has_nodes ? tree.next(position) : tree.after(position);
  }
}

std::uint32_t NodeNumbers::number_of(TreePosition node) const {
  if (by_id_) return cluster_.graph().id(cluster_.tree().vertex(node));
  return std::ranges::lower_bound(nodes_, node) - nodes_.begin();
}

void NodeNumbers::append_shares(JobId job, std::span<const SlotContents> slots,
                                std::vector<NodeRun>& shares) const {
  const Tree& tree = cluster_.tree();
  const auto append = [&, first = shares.size()](std::uint32_t node, std::uint32_t instances) {
    if (shares.size() > first && shares.back().instances == instances &&
        shares.back().first_node + shares.back().nodes == node)
      ++shares.back().nodes;
    else
      shares.push_back({node, 1, instances});
  };
  std::map<std::uint32_t, std::uint32_t> instances;
  for (const SlotContents& slot : slots)
    instances[number_of(tree.node_above(slot.claims.front().place))] += slot.ranks;
  for (const auto& [node, count] : instances) append(node, count);
  if (!slots.empty()) return;

  const TypeId node_type = cluster_.graph().node_type();
  std::uint32_t next = 0;
  const auto add = [&](const Claim& claim) {
    if (tree.type(claim.place) != node_type) return;
    if (next >= nodes_.size() || nodes_[next] != claim.place) next = number_of(claim.place);
    append(next++, 1);
  };
  for (const Claim& claim : cluster_.ledger().find(job)->plan.claims) {
    if (claim.hold == Hold::whole && tree.class_of(claim.place).has_nodes)
      for_each_in_whole(tree, claim.place, add);
    else
      add(claim);
  }
}

double holding(const Cluster& cluster, JobId job, TypeId type) {
  if (type == no_type) return 0;
  const Tree& tree = cluster.tree();
  return double(amount_held(tree, cluster.ledger().find(job)->plan, type)) /
         double(tree.scale(type));
}

}  // namespace canopy::sim
