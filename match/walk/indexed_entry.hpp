// The entries by which the search for a reservation's start counts, and the vertices that it
// counts.
#pragma once

#include <vector>

#include "match/request/node_mask.hpp"
#include "match/rules/candidate.hpp"
#include "match/walk/estimate.hpp"

namespace canopy {

// An entry of a request that is counted node by node, and the weight of it that the job needs.
struct IndexedEntry {
  const Entry* entry;
  Amount need;
  // A node counts only if it can give a task this many slots, or all that it has when idle.
  Amount level = 1;
};
FewOf<IndexedEntry> entries_to_index(const Variant& variant, const Ledger& ledger);

bool nodes_nest(const Ledger& ledger);
Amount node_count(const Ledger& ledger);

// The vertices that count for an entry are the topmost that it wants, or the nodes in which those
// lie.
inline bool counts_for(const Entry& entry, const SubtreeClass& subtree) {
  const Role role = entry.fit(subtree).role;
  return role == Role::wanted || (role == Role::ancestor && subtree.is_node);
}
// The most that a vertex of the class can give, or 0 if it does not count.
Amount vertex_weight(const Ledger& ledger, const Entry& entry, const SubtreeClass& subtree);

// Calls visit(block, group) for the vertices beneath the parent that count.
template <class Visit>
void for_each_counted(const Tree& tree, const Entry& entry, TreePosition parent, Visit&& visit) {
  const BlockRange blocks = tree.blocks(parent);
  for (std::uint32_t i = blocks.first; i < blocks.end; ++i) {
    const BlockId block{i};
    for (auto [id, members] : tree.groups(block)) {
      const SubtreeClass& subtree = tree.class_of(id);
      // An entry that is nested in others has no roles for the vertices above those.
      const bool is_above = entry.fit(subtree).role == Role::ancestor || subtree.has_nodes;
      if (counts_for(entry, subtree))
        visit(block, Group{id, members});
      else if (is_above)
        while (members != 0)
          for_each_counted(tree, entry, tree.member(block, pop_lowest(members)), visit);
    }
  }
}

// The members of the group that the job's constraint leaves to the entry.
inline Mask admitted_members(const Tree& tree, const Entry& entry, const NodeMask& node_mask,
                             BlockId block, Group group) {
  return group.members &
         (entry.fit(tree.class_of(group.subtree)).needs_node ? node_mask.admitted(block)
                                                             : ~Mask{0});
}

// What the search for a start has learnt about an entry, and the walk need not find out again.
class KnownVacancies {
 public:
  // The members of the block, less those that cannot serve the entry during the window.
  virtual Mask not_ruled_out(BlockId block, Window window) const = 0;

 protected:
  ~KnownVacancies() = default;
};

}  // namespace canopy
