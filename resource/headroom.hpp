// Arrays with an element for each vertex keep room for more, so that a node can join without all of
// them being copied. Room that is never used is never touched, and so takes no memory.
#pragma once

#include <vector>

namespace canopy {

template <class Value>
void reserve_with_headroom(std::vector<Value>& values, std::size_t size) {
  if (size > values.capacity()) values.reserve(size + size / 4);
}

template <class Value>
void grow_to(std::vector<Value>& values, std::size_t size, const auto&... blank) {
  reserve_with_headroom(values, size);
  if (size > values.size()) values.resize(size, blank...);
}

}  // namespace canopy
