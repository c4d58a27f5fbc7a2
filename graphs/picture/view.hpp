// The machine and its bookings, folded until a person can take them in. The picture and the
// outline show this one value. It holds its own text, and refers to no ledger.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphs/picture/state_map.hpp"

namespace canopy::picture {

// A type whose totals are shown.
struct Measure {
  TypeId type;
  std::string name, unit;
  Amount scale;
  bool is_node;
};

// Vertices of one type in one state, whose parents all lie in one box.
struct Box {
  std::string names;  // a hostlist
  std::size_t count;
  TypeId type;
  State state;
  Properties properties;  // those that all of them have
  Jobs jobs;
  TotalsByType totals_by_type;  // of all of them together, with what lies beneath
  std::vector<Box> inside;
};

// A few neighbours, on the map of a level that is too varied for a box each.
struct Tile {
  std::string names;
  TotalsByType totals_by_type;
};

struct View {
  Time now;
  std::vector<Measure> measures;  // nodes, then cores and leaves
  TotalsByType totals_by_type;
  std::vector<Box> tops;
  std::vector<Tile> map;
  bool is_summary = false;  // it leaves out something that the view of a subtree would show
};

// The view of the subtrees at these positions, which must be in tree order.
View fold(const Ledger& ledger, std::span<const TreePosition> tops);

}  // namespace canopy::picture
