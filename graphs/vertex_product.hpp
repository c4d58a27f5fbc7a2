// For counting the vertices that a description multiplies out to, without overflow.
#pragma once

#include <algorithm>
#include <cstddef>

#include "resource/limits.hpp"

namespace canopy {

// Any product past the limit on vertices comes out as just past it.
constexpr std::size_t vertex_product(std::size_t left, std::size_t right) {
  constexpr std::size_t cap = limits::vertices + 1;
  return std::min(std::min(left, cap) * std::min(right, cap), cap);
}

}  // namespace canopy
