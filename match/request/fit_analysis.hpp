// Where in the machine an entry looks, and what it needs there. Entries are analysed from the
// inside out, since an entry's needs include those of its list.
#pragma once

#include <functional>

#include "match/request/entry.hpp"
#include "resource/ledger.hpp"

namespace canopy {

class FitAnalysis {
 public:
  using ClassTest = std::function<bool(const SubtreeClass&)>;

  FitAnalysis(const Ledger& ledger, bool takes_whole_nodes);

  // The entry wants the direct children of its type.
  void among_children(Entry& entry) const;
  // It wants the topmost vertices that pass `is_wanted`, and passes through none that `is_barrier`.
  void among_topmost(Entry& entry, const ClassTest& is_wanted,
                     const ClassTest& is_barrier = {}) const;
  // The same for the vertices of its type.
  void among_topmost_of_type(Entry& entry, const ClassTest& is_barrier = {}) const;
  // And for those that lie outside any node beneath the scope.
  void among_topmost_outside_nodes(Entry& entry) const;

  bool has_child(const SubtreeClass& subtree, TypeId type) const;
  bool is_ever_child(TypeId child, TypeId parent) const;
  // Whether the type lies beneath the children, other than inside a node or its own type.
  bool has_deeper(const SubtreeClass& subtree, TypeId type) const;
  bool lies_in_nodes(TypeId type) const;
  // Whether a node, or else the machine, has several pools of the type whose amounts add up, as
  // those of memory do.
  bool has_pools_to_gather(TypeId type, bool spans_nodes) const;
  // Whether two entries of the list, once analysed, could want the same resources.
  bool competes(const EntryList& list) const;
  // Returns whether the machine's totals are large enough.
  bool set_root_limits(Variant& variant) const;

 private:
  void finish(Entry& entry) const;
  void set_needs(Entry& entry, const std::vector<Total>& inside) const;
  void measure_hosts(Entry& slot) const;
  bool needs_node(const Entry& entry, const SubtreeClass& subtree) const;
  bool needs_node_beneath(const Entry& entry, const SubtreeClass& subtree) const;

  const Tree& tree_;
  TypeId whole_type_;  // `node` under a node-exclusive policy
};

}  // namespace canopy
