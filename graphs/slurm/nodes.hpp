// The nodes of a site, with what slurm.conf and gres.conf say about each.
#pragma once

#include <deque>
#include <unordered_map>

#include "graphs/slurm/node_kind.hpp"

namespace canopy::slurm {

struct ConfiguredNode {
  std::string name;
  const NodeKind* kind;
  NodeGres gres;
  std::vector<std::size_t> partitions;  // numbered in file order
  bool is_down = false;
};

using Members = std::vector<ConfiguredNode*>;

// Everything here throws InputError.
class Nodes {
 public:
  explicit Nodes(NameLists& lists) : lists_(lists) {}

  void read_slurm_conf(const ConfigLines& lines, NodeKindReader reader);
  void read_gres_conf(const ConfigLines& lines);
  // For a topology file alone: makes the nodes that are new, with Slurm's defaults.
  void add_plain(const Setting& list);

  bool empty() const { return nodes_.empty(); }
  // In the order defined.
  Members all(const Setting& cause);
  std::deque<ConfiguredNode>& all() { return nodes_; }
  // Null if there is none.
  ConfiguredNode* find(std::string_view name) const;
  // Those that have all of "a&b", or any of "a|b".
  Members with_features(std::string_view features, const Setting& cause);
  // The nodes of a list, in which "feature{NAME}" may stand. `other` is asked about any other name.
  Members members_of(const Setting& list, const std::function<Members(std::string_view)>& other);

 private:
  void add(const Setting& list, std::string_view name, const NodeKind& kind);

  NameLists& lists_;
  std::deque<NodeKind> kinds_{1};  // the first is Slurm's default
  std::deque<GresLine> gres_lines_;
  std::deque<ConfiguredNode> nodes_;
  std::unordered_map<std::string_view, ConfiguredNode*> by_name_;
};

// The ARGUMENT of a name that reads "function{ARGUMENT}".
std::optional<std::string_view> argument_of(std::string_view function, std::string_view name);

}  // namespace canopy::slurm
