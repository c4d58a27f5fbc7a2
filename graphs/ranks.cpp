#include "graphs/ranks.hpp"

#include "resource/text/json_writer.hpp"
#include "resource/text/number.hpp"
#include "resource/vertex_table.hpp"

namespace canopy {
namespace {

// What one slot has on one node.
struct OnNode {
  TreePosition node;
  std::vector<std::int64_t> cores{}, gpus{};
  Amount lfs = 0, memory = 0;  // in Tree::scale of their types
};

class RanksWriter {
 public:
  RanksWriter(const Listing& listing, JsonWriter& json)
      : listing_(listing), graph_(listing.graph), tree_(listing.tree), json_(json) {}

  void write_slot(std::span<const Claim> claims, Amount ranks) {
    nodes_.clear();
    for (const Claim& claim : claims) add(claim);
    for (const OnNode& node : nodes_) write(node, nodes_.size() == 1 ? ranks : 1);
  }

 private:
  TypeId type(std::string_view name) const { return graph_.type_or_none(name); }

  void add(const Claim& claim) {
    if (claim.hold == Hold::shared) return;
    const SubtreeClass& subtree = tree_.class_of(claim.place);
    const TreePosition node = subtree.type == node_ ? claim.place : tree_.node_above(claim.place);
    if (node != nowhere) {
      if (nodes_.empty() || nodes_.back().node != node) nodes_.push_back({node});
      const Amount amount = claim.hold == Hold::part ? claim.part : subtree.amount;
      if (subtree.type == core_)
        nodes_.back().cores.push_back(graph_.vertices().id(tree_.vertex(claim.place)));
      if (subtree.type == gpu_)
        nodes_.back().gpus.push_back(graph_.vertices().id(tree_.vertex(claim.place)));
      if (subtree.type == lfs_) nodes_.back().lfs += amount;
      if (subtree.type == memory_) nodes_.back().memory += amount;
    }
    if (claim.hold != Hold::whole) return;
    tree_.for_each_child(claim.place, [&](TreePosition child) {
      if (is_usable(tree_.vertex(child))) add({child, Hold::whole});
    });
  }

  bool is_usable(VertexId vertex) const {
    return graph_.status(vertex) == Status::up &&
           (!listing_.admits || !graph_.is_node_type(graph_.type(vertex)) ||
            listing_.admits(vertex));
  }

  // The ranks divide the cores among them, and share the GPUs.
  void write(const OnNode& node, Amount ranks) {
    const std::size_t each = node.cores.size() / ranks;
    json_.object([&] {
      json_.key("node").string(graph_.name(tree_.vertex(node.node)));
      json_.key("core_map").list([&] {
        for (Amount rank = 0; rank < ranks; ++rank)
          write_ids(std::span(node.cores).subspan(rank * each, each));
      });
      json_.key("gpu_map").list([&] {
        for (Amount rank = 0; rank < ranks; ++rank) write_ids(node.gpus);
      });
      write_amount(node.lfs, lfs_, json_.key("lfs").raw());
      write_amount(node.memory, memory_, json_.key("mem").raw());
    });
  }

  void write_ids(std::span<const std::int64_t> ids) {
    json_.list([&] {
      for (const std::int64_t id : ids) json_.integer(id);
    });
  }

  void write_amount(Amount amount, TypeId type, std::string& out) const {
    if (amount != 0 && tree_.scale(type) > 1)
      append_thousandths(amount, out);
    else
      append_integer(amount, out);
  }

  const Listing& listing_;
  const Graph& graph_;
  const Tree& tree_;
  const TypeId node_ = type("node"), core_ = type("core"), gpu_ = type("gpu"), lfs_ = type("lfs"),
               memory_ = type("memory");
  JsonWriter& json_;
  std::vector<OnNode> nodes_;
};

}  // namespace

// A set without slots has one rank on each of its nodes.
void write_ranks(const Listing& listing, std::string& out) {
  if (listing.claims.empty()) return;
  JsonWriter json(out, listing.is_compact);
  RanksWriter writer(listing, json);
  json.list([&] {
    if (listing.slots.empty()) writer.write_slot(listing.claims, 1);
    for (const SlotContents& slot : listing.slots) writer.write_slot(slot.claims, slot.ranks);
  });
  out += '\n';
}

}  // namespace canopy
