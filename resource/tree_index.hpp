// Finds the positions of a tree by name, rank and property. Each table is made when it is first
// needed, so loading pays nothing for it. Copies of a tree share one index, and threads may use it
// at once.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "resource/text/hostlist.hpp"
#include "resource/text/idset.hpp"
#include "resource/tree.hpp"

namespace canopy {

// Every call takes the tree that owns the index, and the graph of that tree.
class TreeIndex {
 public:
  // In no particular order.
  std::vector<TreePosition> named(const Graph& graph, const Tree& tree, std::string_view name);
  // The same for nodes and storage nodes alone. A name that is listed twice is found twice.
  std::vector<TreePosition> nodes_named(const Graph& graph, const Tree& tree,
                                        const Hostlist& names);
  // In no particular order, all that have this property, written as KEY or KEY=VALUE, and maybe
  // some that do not.
  std::vector<TreePosition> maybe_with_property(const Graph& graph, const Tree& tree,
                                                std::string_view property);
  // All nodes and storage nodes, by rising VertexId.
  std::span<const VertexId> nodes(const Graph& graph, const Tree& tree);
  // Those of these ranks, by rising rank and then in tree order.
  std::vector<TreePosition> nodes_of_ranks(const Graph& graph, const Tree& tree,
                                           const Idset& ranks);
  // In the same order, the positions of any type whose parent has another rank.
  std::vector<TreePosition> tops_of_ranks(const Graph& graph, const Tree& tree, const Idset& ranks);

  // How many positions have been looked at to make the tables, or found in them in vain.
  std::size_t visits() const { return visits_; }

 private:
  using Table = std::vector<std::pair<std::int64_t, TreePosition>>;  // sorted
  // Members of a block whose keys count up by one, so that a rack of numbered nodes takes one row.
  struct NamedSiblings {
    std::uint64_t first_key;
    Mask members;
    BlockId block;
  };

  void add_named(const Graph& graph, const Tree& tree, std::span<const NamedSiblings> rows,
                 std::string_view name, std::vector<TreePosition>& found);
  std::set<TypeId> types_that_may_be_named(const Graph& graph, std::string_view name);
  std::span<const NamedSiblings> names_of(const Graph& graph, const Tree& tree, TypeId type);
  template <class Visit>
  void for_each_block_with(const Tree& tree, TypeId type, TreePosition parent, const Visit& visit);
  template <class Visit>
  void for_each_of_type(const Tree& tree, TypeId type, const Visit& visit);

  std::mutex mutex_;
  std::map<std::string, std::set<TypeId>, std::less<>> types_by_stem_;
  std::map<TypeId, std::vector<NamedSiblings>> by_name_;  // by rising key
  std::optional<std::vector<VertexId>> nodes_;
  std::optional<Table> nodes_by_rank_, tops_by_rank_, by_property_;
  std::size_t visits_ = 0;
};

}  // namespace canopy
