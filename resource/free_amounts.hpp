// What a new job could get in the nodes of a machine, at one moment.
#pragma once

#include <vector>

#include "resource/ledger.hpp"

namespace canopy {

// Whether the vertex and all above it are up, and held by no job.
bool is_open_at(const Ledger& ledger, TreePosition position, Time time);

// What is up and unheld beneath a vertex, for each of its SubtreeClass::totals.
std::vector<Total> free_beneath(const Ledger& ledger, TreePosition top, Time time);

// Visits the nodes at and beneath a position, in tree order, but not those inside other nodes.
template <class Visit>
void for_each_node(const Ledger& ledger, TreePosition top, Visit visit) {
  const Tree& tree = ledger.tree();
  for (TreePosition position = top; position < tree.end(top);) {
    const SubtreeClass& subtree = tree.class_of(position);
    const bool is_node = subtree.type == ledger.graph().node_type();
    if (is_node) visit(position);
    position = subtree.has_nodes && !is_node ? tree.next(position) : tree.after(position);
  }
}

}  // namespace canopy
